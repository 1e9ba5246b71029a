"""Sentence similarity: how well the cosines of pairs of sentences follow people's ratings."""

from dataclasses import replace
from typing import Self

import numpy as np

from kovec.encoders.base import Encoder
from kovec.encoders.embedding import row_products
from kovec.evaluations.base import Record, Scoring, clusters_of
from kovec.evaluations.metrics import Correlation
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.similarity import RatedPairs
from kovec.evaluations.source import SetSource
from kovec.evaluations.texts.base import TextEvaluation
from kovec.evaluations.texts.floors import Matcher, unit
from kovec.evaluations.texts.pair_files import has_sentence_pairs, read_sentence_pairs
from kovec.models.base import Cost
from kovec.stats import correlation


class SentencePairs(RatedPairs, TextEvaluation):
    """Every pair counts. One with a vector of zeros has the cosine 0, and is not `covered`."""

    metrics = {
        "spearman": Correlation(correlation.spearman, covered_only=False),
        "pearson": Correlation(correlation.pearson, covered_only=False),
    }
    item_noun = "rated sentence pairs"
    turn = 7

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        return has_sentence_pairs(source)

    @classmethod
    def read(cls, source: SetSource) -> Self:
        pairs, ratings = read_sentence_pairs(source)
        clusters = clusters_of(list(map(frozenset, pairs)))
        return cls.of(pairs, ratings=ratings, clusters=clusters, quotable=not source.listed)

    @property
    def texts(self) -> list[str]:
        return list(dict.fromkeys(sentence for pair in self.words for sentence in pair))

    @property
    def searched(self) -> slice:
        return slice(0, len(self.texts))

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        rows = unit(encoder.encode(self.texts))
        return self.noted(
            self.matched(Matcher(rows.__getitem__, rows.__getitem__), scoring), encoder
        )

    def matched(self, matcher: Matcher, scoring: Scoring) -> Outcome:
        number = {text: at for at, text in enumerate(self.texts)}
        first, second = np.array([[number[text] for text in pair] for pair in self.words]).T
        asking, asked = matcher.queries(self.searched), matcher.passages(self.searched)
        own = row_products(asking, asked)
        covered = (own[first] > 0) & (own[second] > 0)
        # Of unit vectors this is the cosine. It makes BM25 symmetric, and 1 for equal sentences.
        across = row_products(asking[first], asked[second])
        across += row_products(asking[second], asked[first])
        cosines = across / np.where(covered, own[first] + own[second], 1)
        outcome = Outcome.of(covered, cosines=cosines.astype(np.float32))
        if covered.all():
            return outcome
        blank = f"{np.count_nonzero(~covered):,} of {self.items:,} pairs"
        return replace(outcome, note=f"empty vectors: {blank} have one, and so the cosine 0")

    def cost(self, vector_size: int) -> Cost:
        characters = sum(len(first) + len(second) for first, second in self.words)
        return Cost(0.2 + characters * 2e-6, 64 * vector_size * self.items)

    def describe(self, item: int) -> Record:
        return super().describe(item) | {
            "words": " | ".join(self.words[item]) if self.words else ""
        }

    def item_columns(self, outcome: Outcome) -> Record:
        shown = {"words": list(map(" | ".join, self.words))} if self.words else {}
        return shown | super().item_columns(outcome)
