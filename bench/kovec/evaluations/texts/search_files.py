"""Queries with their passages: from one table, from SQuAD's JSON, or in BEIR's layout."""

from collections.abc import Hashable
from typing import NamedTuple

from kovec.evaluations.source import SetSource, parsed_json
from kovec.text import normalise


class Query(NamedTuple):
    text: str
    # Of each relevant passage, by its number.
    grades: dict[int, float]
    # Queries about one article are resampled together.
    article: Hashable


class Collection(NamedTuple):
    queries: list[Query]
    passages: list[str]


def is_collection(source: SetSource) -> bool:
    return False


def read_collection(source: SetSource) -> Collection:
    return _from_squad(source)


def _from_squad(source: SetSource) -> Collection:
    passages: dict[str, int] = {}
    articles: list[list[Query]] = []
    for number, article in enumerate(parsed_json(source.path, source.text)["data"]):
        articles.append([])
        for paragraph in article["paragraphs"]:
            at = passages.setdefault(normalise(paragraph["context"]), len(passages))
            asked = [one["question"] for one in paragraph["qas"] if not one.get("is_impossible")]
            articles[-1] += [Query(normalise(text), {at: 1.0}, number) for text in asked]
    if source.listed:
        # Every fifth by length, so that long and short articles are shared out alike.
        dev = sorted(range(len(articles)), key=lambda at: len(articles[at]))[2::5]
        wanted = source.listed.part == "dev"
        articles = [one for at, one in enumerate(articles) if (at in dev) == wanted]
    return Collection([query for article in articles for query in article], list(passages))
