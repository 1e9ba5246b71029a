"""Analogies: whether d is the word nearest to b - a + c, for "a is to b as c is to d"."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import permutations
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from kovec.encoders.base import UNKNOWN, Encoder
from kovec.errors import KovecError
from kovec.evaluations.base import Item, Record, Scoring, Section
from kovec.evaluations.candidates import NAMED_LISTS, candidate_words
from kovec.evaluations.likeness import WordEvaluation
from kovec.evaluations.metrics import Mean
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import SetSource
from kovec.evaluations.word_files import read_word_file
from kovec.keys import make_key
from kovec.stats.bootstrap import Bootstrap, Mask, PairBootstrap

# "nearest" ignores the offset and answers with the neighbours of the third word.
METHODS = ("3cosadd", "3cosmul", "euclidean", "nearest")

_GROUPS = {
    "semantic": re.compile(r"^sem|의미|섹션 S\d", re.IGNORECASE),
    "grammatical": re.compile(r"^(syn\d|syntac|gram)|문법|통사|섹션 G\d", re.IGNORECASE),
}


def right(outcome: Outcome, method: str = "3cosadd", top: int = 1) -> Mask:
    ranks = outcome["ranks"][METHODS.index(method)]
    return (ranks >= 1) & (ranks <= top) & outcome.covered


def _accuracy(method: str = "3cosadd", top: int = 1, **about: Any) -> Mean:
    return Mean(lambda _, outcome: right(outcome, method, top), **about)


class Analogy(WordEvaluation):
    """Its outcome has three values.

    `ranks` has a row for each of METHODS, with the right answer's place among all candidates. 1 is
    right, and 0 means that it has no place: a word is unknown, or it is one of the inputs.
    `first_rival` is the lowest vocabulary index that beats the right answer under 3CosAdd, and
    `wrong_answers` has the 3CosAdd answer to each covered question that was answered wrongly.
    """

    metrics = {
        "accuracy": _accuracy(),
        "accuracy_covered": _accuracy(covered_only=True),
        "accuracy_3cosmul": _accuracy("3cosmul"),
        "accuracy_euclidean": _accuracy("euclidean"),
        "accuracy_nearest": _accuracy("nearest"),
        "accuracy_top5": _accuracy(top=5),
        "accuracy_top10": _accuracy(top=10),
        "accuracy_semantic": _accuracy(group="semantic"),
        "accuracy_grammatical": _accuracy(group="grammatical"),
    }
    item_noun = "analogy questions"
    metric_when_cut = "accuracy_covered"
    options = ("candidates",)
    modes = NAMED_LISTS
    turn = 21

    # Each question's two word pairs. They are numbered through the whole set, and no number
    # stands in two sections.
    first_pair: list[int]
    second_pair: list[int]
    # The words that answers are searched among. Without them, it is a model's whole vocabulary.
    candidates: list[str] = Field(default=[], exclude=True)
    among: str = ""

    @classmethod
    def of_sections(
        cls, sections: Sequence[tuple[Section, list[Item]]], quotable: bool = False
    ) -> Self:
        numbered = [(number, item) for number, (_, items) in enumerate(sections) for item in items]
        pairs: dict[tuple[int, Item], int] = {}

        def pair_numbers(side: slice) -> list[int]:
            # A pair that is also asked backwards is still one pair's worth of evidence.
            return [
                pairs.setdefault((number, tuple(sorted(item[side]))), len(pairs))
                for number, item in numbered
            ]

        described = [section.model_dump() for section, _ in sections]
        return cls.of(
            [item for _, item in numbered],
            key=make_key("analogy", cls.version, described, numbered, quotable),
            sections=[section for section, _ in sections],
            section_of=[number for number, _ in numbered],
            first_pair=pair_numbers(slice(0, 2)),
            second_pair=pair_numbers(slice(2, 4)),
            quotable=quotable,
        )

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        return not read_word_file(source).ratings

    @classmethod
    def read(cls, source: SetSource) -> Self:
        questions = cls._questions(source)
        if source.mode and source.options:
            raise KovecError(f"give candidates or :{source.mode}, and not both")
        if not (given := source.options.get("candidates", source.mode)):
            return questions
        own = (word for item in questions.words for word in item)
        words = candidate_words(given, own, source.base, source.encoding)
        among = f"{len(words):,} words ({Path(given).name})"
        stated = {"key": make_key(questions.key, words), "candidates": words, "among": among}
        return questions.model_copy(update=stated)

    @classmethod
    def _questions(cls, source: SetSource) -> Self:
        listed = source.listed
        if listed and listed.file:
            return cls.of_sections(_from_word_pairs(source.text), quotable=True)
        if (file := read_word_file(source)).ratings:
            raise KovecError(f"{source.path} has rated pairs, and no analogies")
        sections: dict[Section, list[Item]] = {}
        for item, name in zip(file.items, file.headings, strict=True):
            groups = (group for group, pattern in _GROUPS.items() if pattern.search(name))
            group = (listed and listed.group) or next(groups, None)
            sections.setdefault(Section(name=name, group=group), []).append(item)
        return cls.of_sections(list(sections.items()))

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        from kovec.evaluations.analogy.ranks import rank_among, rank_answers

        if not self.candidates:
            encoder.vocabulary  # noqa: B018  Among the set's own words alone, it would be easier.
        found = encoder.look_up([*self.words, *((word,) for word in self.candidates)])
        rows = found.rows_of(self.words)
        answerable = (rows != UNKNOWN).all(axis=1) & (rows[:, :3] != rows[:, 3:]).all(axis=1)
        ranks = np.zeros((len(METHODS), len(rows)), np.int32)
        first_rival, best_rival = np.zeros(len(rows), np.int32), np.full(len(rows), -1)
        answers = (rank_among if self.candidates else rank_answers)(found, rows[answerable])
        ranks[:, answerable], first_rival[answerable], best_rival[answerable] = answers
        wrong = np.array([found.word(row) if row >= 0 else "" for row in best_rival], str)
        if unknown := sum(found.rows[word] == UNKNOWN for word in self.candidates):
            fewer = f"fewer candidates: it lacks {unknown:,} of the {len(self.candidates):,}"
            found = replace(found, notes=[fewer, *found.notes])
        return Outcome.of_words(
            found, rows, ranks=ranks, first_rival=first_rival, wrong_answers=wrong
        )

    @property
    def note(self) -> str:
        return self.among and (
            f"answers were searched among {self.among}, so these scores cannot be set against "
            "those on a whole vocabulary"
        )

    def compared_metrics(self, uneven: bool) -> list[str]:
        # The second tells knowing more words from answering better.
        return ["accuracy", "accuracy_covered"] if uneven else ["accuracy"]

    def bootstrap(self) -> Bootstrap:
        return _bootstrap_of(self._design)

    @cached_property
    def _design(self) -> bytes:
        """Unlike a tuple, bytes are hashed only once."""
        clusters = self.clusters or range(self.items)
        design = self.section_of, self.first_pair, self.second_pair, clusters
        return np.array(design, np.intp).tobytes()

    def cut_to(self, outcome: Outcome, words: int) -> Outcome:
        ranks = np.zeros_like(outcome["ranks"])
        ranks[0] = outcome["first_rival"] >= words
        return replace(outcome, values=outcome.values | {"ranks": ranks})

    def item_columns(self, outcome: Outcome) -> Record:
        columns: Record = {"right": pd.array(right(outcome), dtype="boolean")}
        for method, ranks in zip(METHODS, outcome["ranks"], strict=True):
            columns[f"rank_{method}"] = pd.arrays.IntegerArray(ranks, mask=ranks == 0)
        return columns | {"wrong_answer": outcome["wrong_answers"]}

    def errors(self, outcome: Outcome) -> list[Record]:
        answers = outcome["wrong_answers"]
        wrong = np.flatnonzero(answers != "")
        mistakes = [(self.second_pair[item], str(answers[item])) for item in wrong]
        example = dict(zip(reversed(mistakes), reversed(wrong), strict=True))
        # One for each section, or a single hard section would fill the list.
        by_section: dict[int, Record] = {}
        for mistake, times in Counter(mistakes).most_common():
            row = self.describe(example[mistake]) | {"answer": mistake[1], "times": times}
            by_section.setdefault(self.section_of[example[mistake]], {"section": ""} | row)
        return list(by_section.values())


@lru_cache(maxsize=8)
def _bootstrap_of(design: bytes) -> Bootstrap:
    section, first, second, clusters = np.frombuffer(design, np.intp).reshape(4, -1)
    return PairBootstrap(section, first, second, clusters.tolist())


def _from_word_pairs(text: str) -> list[tuple[Section, list[Item]]]:
    """Every ordering of two pairs of a section, unless its answer is among its inputs."""
    sections = []
    for section in tomllib.loads(text)["section"]:
        pairs = [tuple(pair.split()) for pair in section["pairs"]]
        questions = [first + second for first, second in permutations(pairs, 2)]
        heading = Section(name=section["name"], group=section["group"])
        sections.append((heading, [words for words in questions if words[3] not in words[:3]]))
    return sections
