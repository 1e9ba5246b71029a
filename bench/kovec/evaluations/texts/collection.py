"""Queries with their passages, as every reader of them gives them."""

import math
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from kovec.corpus.formats.tables import is_number
from kovec.errors import KovecError
from kovec.progress import notice

TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Query(NamedTuple):
    text: str
    # Of each relevant passage, by its number.
    grades: dict[int, float]
    # Queries about one article are resampled together.
    article: Hashable


class Collection(NamedTuple):
    queries: list[Query]
    passages: list[str]


class Judgement(NamedTuple):
    line: int
    # An id, or the query itself.
    query: str
    passage: int
    grade: float


def read_grade(path: Path, line: int, cell: str) -> float:
    grade = float(cell.replace(",", ".")) if is_number(cell) else TRUTH.get(cell.lower(), math.nan)
    if not math.isfinite(grade):
        raise KovecError(
            f"{path}, line {line}: the relevance must be a number, such as 0 or 1, not {cell!r:.40}"
        )
    return grade


def collect(
    path: Path,
    judgements: Iterable[Judgement],
    passages: list[str],
    articles: Mapping[int, str],
    queries: Mapping[str, str],
) -> Collection:
    """`articles` are by the passages' numbers, and `queries` has the text of each that is an id."""
    judged: dict[str, dict[int, float]] = {}
    for line, query, passage, grade in judgements:
        if judged.setdefault(query, {}).setdefault(passage, grade) != grade:
            raise KovecError(
                f"{path}, line {line}: an earlier line gives this query and passage another "
                "relevance"
            )
    if len(set(articles.values())) < 2:  # One title above them all tells no articles apart.
        articles = {}
    asked = []
    for query, grades in judged.items():
        if relevant := {passage: grade for passage, grade in grades.items() if grade > 0}:
            best = max(sorted(relevant), key=relevant.__getitem__)
            asked.append(Query(queries.get(query, query), relevant, articles.get(best) or best))
    if 0 < len(asked) < len(judged):
        notice(
            f"{path}: {len(judged) - len(asked):,} of {len(judged):,} queries have no relevant "
            "passage, and are not asked"
        )
    return Collection(asked, passages)
