"""What the three tests share: fixed questions, fixed candidates, and no gain from knowing fewer."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kovec.errors import KovecError
from kovec.evaluations.base import (
    EVALUATIONS,
    Item,
    Record,
    Scoring,
    Section,
    clusters_of,
)
from kovec.evaluations.dictionary import files, krdict
from kovec.evaluations.dictionary.entries import BANDS, Entry, is_dev, word_groups
from kovec.evaluations.likeness import Likeness, Similarities, WordEvaluation
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import SetSource
from kovec.progress import notice
from kovec.stats.bootstrap import Floats, Mask


class Question(NamedTuple):
    # The first is the headword that it is about.
    words: Item
    # Its section in each group of sections. An empty name is none.
    sections: dict[str, str]
    # The candidates that are right: its answer, and then the others that must not count against it.
    right: Sequence[str]
    # Where the headword's group is not what the intervals should resample.
    cluster: Hashable = None


class DictionaryEvaluation(WordEvaluation):
    """Its outcome has each question's `score`, and for a user's own set the `wrong_answers`."""

    # The name of its entry point, and of the column that it asks for.
    kind: ClassVar[str]
    least_candidates: ClassVar[int] = 3
    own_baselines = ("spelling",)
    least_flip = 0.3
    turn = 5

    # As `section_of`, for each further group of sections.
    also_in: list[list[int]] = []
    # Every word that a model must choose among. Each question's `right` ones are numbers into it.
    candidates: list[str] = Field(default=[], exclude=True)
    right: list[list[int]] = Field(default=[], exclude=True)

    @classmethod
    @abstractmethod
    def questions(cls, entries: Sequence[Entry], groups: dict[str, str]) -> list[Question]: ...

    @classmethod
    def candidates_of(cls, entries: Sequence[Entry]) -> set[str]:
        return {word for one in entries for word in (one.word, *one.synonyms, *one.antonyms)}

    @classmethod
    def further_fields(cls, entries: Sequence[Entry], asked: list[Question]) -> Record:
        return {}

    @classmethod
    def of_entries(cls, entries: Sequence[Entry], dev: bool | None = None, **fields: Any) -> Self:
        """`dev` keeps one side of the questions. The candidates are the same on both."""
        groups, candidates = word_groups(entries), sorted(cls.candidates_of(entries))
        number = {word: at for at, word in enumerate(candidates)}
        asked = sorted(cls.questions(entries, groups), key=lambda question: question.words)
        if dev is not None:
            asked = [one for one in asked if is_dev(groups[one.words[0]]) == dev]
        if not asked or len(candidates) < cls.least_candidates:
            raise KovecError(
                f"a set of {cls.kind} needs a question and at least {cls.least_candidates} "
                f"different words, and this has {len(asked)} and {len(candidates)}"
            )
        return cls.of(
            [one.words for one in asked],
            clusters=clusters_of([one.cluster or groups[one.words[0]] for one in asked]),
            candidates=candidates,
            right=[[number[word] for word in one.right] for one in asked],
            **_section_fields(asked),
            **cls.further_fields(entries, asked),
            **fields,
        )

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        header = None if source.is_json else files.find_header(source.head)
        if not header or cls.kind not in header.kinds or source.options:
            return False
        if other := _kind_that_reads(source, header):
            notice(
                f"{source.path} is read as {other}. For a test of {cls.kind}, name it as "
                f"{source.path}:{cls.kind}"
            )
        elif len(header.kinds) > 1:
            raise KovecError(
                f"{source.path} has {' and '.join(header.kinds)}: choose one, as in "
                f"{source.path}:{header.kinds[0]}"
            )
        return not other

    @classmethod
    def read(cls, source: SetSource) -> Self:
        if source.listed:
            return cls.of_entries(krdict.read_entries(source.path), source.listed.part == "dev")
        entries = files.read_entries(source, cls.kind)
        try:
            return cls.of_entries(entries, quotable=True)
        except KovecError as error:
            raise KovecError(f"{source.path}: {error}") from error

    def in_section(self, number: int) -> Mask:
        return np.logical_or.reduce(np.equal([self.section_of, *self.also_in], number))

    def compared_metrics(self, uneven: bool) -> list[str]:
        return [name for name in self.metric_names if uneven or not self.metrics[name].covered_only]

    def errors(self, outcome: Outcome) -> list[Record]:
        scores, answers = outcome["score"], outcome.values.get("wrong_answers")
        wrong = outcome.covered & (scores < scores.max() if answers is None else answers != "")
        return [
            self.describe(item)
            | {"value": float(scores[item])}
            | ({} if answers is None else {"answer": str(answers[item])})
            for item in sorted(np.flatnonzero(wrong).tolist(), key=scores.__getitem__)
        ]

    def answered(
        self, likeness: Likeness, queries: NDArray[np.intp], covered: Mask, scoring: Scoring
    ) -> Iterator[tuple[int, Similarities]]:
        """Each covered question, with its query's similarity to the known candidates."""
        items = np.flatnonzero(covered)
        for item, row in zip(items.tolist(), likeness.rows(queries[items]), strict=True):
            if item % 1000 == 0:
                scoring.progress(item / self.items)
            yield item, row

    def outcome_of(
        self, likeness: Likeness, covered: Mask, scores: Floats, rivals: NDArray[np.intp]
    ) -> Outcome:
        """`rivals` has the column of each question's nearest wrong answer, or -1."""
        values: Record = {"score": scores.astype(np.float32)}
        if self.quotable:
            known = np.array(self.candidates, object)[likeness.known]
            values["wrong_answers"] = np.append(known, "")[rivals].astype(str)
        return replace(
            Outcome.of(covered, **values),
            figures={"candidate_coverage": float(likeness.known.mean())},
            lookup=likeness.lookup,
            note="; ".join(likeness.notes),
        )

    @property
    def headwords(self) -> NDArray[np.intp]:
        """Each question's, as its number among the candidates."""
        number = {word: at for at, word in enumerate(self.candidates)}
        return np.array([number[words[0]] for words in self.words])


def _section_fields(asked: list[Question]) -> Record:
    sections: list[Section] = []
    partitions = []
    for group in asked[0].sections:
        if any(names := [one.sections[group] for one in asked]):
            names = [name or "others" for name in names]
            ordered = sorted(set(names), key=lambda name: ([*BANDS, name].index(name), name))
            number = {name: at for at, name in enumerate(ordered, len(sections))}
            sections += [Section(name=name, group=group) for name in ordered]
            partitions.append([number[name] for name in names])
    return {
        "sections": sections,
        "section_of": next(iter(partitions), []),
        "also_in": partitions[1:],
    }


def _kind_that_reads(source: SetSource, header: files.Header) -> str:
    """Words beside their categories also make a task, and a column of synonyms may be rated."""
    others = ["task", "similarity", "analogy"] if header.has_other_columns else ["task"]
    for kind in map(EVALUATIONS.named, others):
        with suppress(KovecError):
            if kind.recognises(source):
                return kind.read(source).item_noun
    return ""
