"""Similarity: how well the cosines of pairs follow people's ratings."""

import csv
from collections.abc import Hashable, Iterable
from typing import Self

import numpy as np

from kovec.encoders.base import Encoder
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation, Item, Record, Scoring, clusters_of
from kovec.evaluations.likeness import WordEvaluation, pair_likeness
from kovec.evaluations.metrics import Correlation
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import SetSource
from kovec.evaluations.word_files import read_word_file
from kovec.keys import make_key
from kovec.locations import data_folder
from kovec.stats import correlation
from kovec.stats.bootstrap import Bootstrap, Floats, Mask, cluster_bootstrap

# A pair has flipped if one side places it nearer its rating by this share of the set.
FLIP = 0.1


class RatedPairs(Evaluation):
    """Pairs of words or of texts. Its outcome has their `cosines`."""

    ratings: list[float]

    def identities(self) -> Iterable[Hashable]:
        return map(frozenset, self.words)

    def bootstrap(self) -> Bootstrap:
        return cluster_bootstrap(tuple(self.clusters), self.items, grouped=False)

    def item_columns(self, outcome: Outcome) -> Record:
        return {"rating": self.ratings, "cosine": outcome["cosines"]}

    def flips(self, first: list[Outcome], second: list[Outcome]) -> tuple[Floats, Floats, Floats]:
        shared = np.logical_and.reduce([outcome.covered for outcome in [*first, *second]])
        ours, theirs = (
            np.mean([self._misplacement(outcome, shared) for outcome in side], axis=0)
            for side in (first, second)
        )
        return ours, theirs, np.where(np.abs(theirs - ours) >= FLIP, theirs - ours, 0)

    def errors(self, outcome: Outcome) -> list[Record]:
        distance, cosines = self._misplacement(outcome, outcome.covered), outcome["cosines"]
        return [
            self.describe(item) | {"rating": self.ratings[item], "cosine": float(cosines[item])}
            for item in np.argsort(-distance, kind="stable")
            if distance[item] > 0
        ]

    def _misplacement(self, outcome: Outcome, among: Mask) -> Floats:
        """How far each pair's place by its cosine is from its place by its rating."""
        by_cosine, by_rating = outcome["cosines"][among], np.asarray(self.ratings)[among]
        distance = np.zeros(self.items)
        distance[among] = np.abs(_places(by_cosine) - _places(by_rating))
        return distance


class Similarity(RatedPairs, WordEvaluation):
    metrics = {
        "pearson": Correlation(correlation.pearson),
        "spearman": Correlation(correlation.spearman),
    }
    item_noun = "rated pairs"
    metric_when_cut = "pearson"
    turn = 20

    @classmethod
    def of_pairs(cls, pairs: list[Item], ratings: list[float], quotable: bool = False) -> Self:
        return cls.of(
            pairs,
            key=make_key("similarity", cls.version, pairs, ratings, quotable),
            ratings=ratings,
            clusters=clusters_of([frozenset(pair) for pair in pairs]),
            quotable=quotable,
        )

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        return bool(read_word_file(source).ratings)

    @classmethod
    def read(cls, source: SetSource) -> Self:
        file, listed = read_word_file(source), source.listed
        if not file.ratings:
            raise KovecError(f"{source.path} has analogies, and no rated pairs")
        kept = _half(source.name, listed.part) if listed and listed.part else range(len(file.items))
        pairs, ratings = [file.items[at] for at in kept], [file.ratings[at] for at in kept]
        return cls.of_pairs(pairs, ratings, quotable=bool(listed and listed.file))

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        return pair_likeness(encoder, self.words)


def _places(values: Floats) -> Floats:
    """Mid-ranks, from 0 to 1."""
    ordered = np.sort(values)
    twice = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return twice / (2 * max(1, len(values)))


def _half(name: str, half: str) -> list[int]:
    with (data_folder("evalsets") / "wordsim-halves.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["half"] == half]
    return [int(number) - 1 for row in rows if (number := row[name.removesuffix(f"-{half}")])]
