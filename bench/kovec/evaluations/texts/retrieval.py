"""Retrieval: how high a query's relevant passages rank among all, by their cosines."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, InstanceOf

from kovec.encoders.base import Encoder
from kovec.evaluations.base import Item, Record, Scoring, clusters_of
from kovec.evaluations.metrics import Blank, MeanScore
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import SetSource
from kovec.evaluations.texts.base import TextEvaluation
from kovec.evaluations.texts.collection import Collection
from kovec.evaluations.texts.floors import Matcher, unit
from kovec.evaluations.texts.ranks import PASSAGES_AT_ONCE, Judgements, rank_relevant
from kovec.evaluations.texts.search_files import is_collection, read_collection
from kovec.keys import make_key, texts_key
from kovec.models.base import Cost
from kovec.stats.bootstrap import Floats, Mask, cluster_numbers
from kovec.stats.intervals import Resampled

_TOP = 10
_RECALLED = (1, 10, 100)


class Retrieval(TextEvaluation):
    """Its outcome has each query's metrics, and the `rank` of its first relevant passage."""

    metrics = {
        name: MeanScore(of=name)
        for name in ("ndcg_at_10", *(f"recall_at_{top}" for top in _RECALLED), "mrr")
    }
    item_noun = "queries"
    shown_beside = ("recall_at_10", "mrr")
    least_flip = 0.3
    reads_folders = True
    turn = 6

    # The relevant ones come first. Neither they nor the judgements are stored.
    passages: InstanceOf[list[str]] = Field(default=[], exclude=True, repr=False)
    judged: InstanceOf[Judgements] | None = Field(default=None, exclude=True)

    @classmethod
    def of_collection(cls, collection: Collection, quotable: bool = True, remark: str = "") -> Self:
        queries = collection.queries
        relevant = dict.fromkeys(passage for query in queries for passage in query.grades)
        order = [*relevant, *(at for at in range(len(collection.passages)) if at not in relevant)]
        place = {passage: at for at, passage in enumerate(relevant)}
        judged = [
            (at, place[passage], grade)
            for at, query in enumerate(queries)
            for passage, grade in query.grades.items()
        ]
        passages = [collection.passages[at] for at in order]
        words: list[Item] = [(query.text,) for query in queries]
        clusters = clusters_of([query.article for query in queries])
        content = words, texts_key(passages), judged, clusters, quotable, remark
        return cls(
            key=make_key("retrieval", cls.version, content),
            items=len(queries),
            words=words,
            clusters=clusters,
            passages=passages,
            judged=Judgements(*map(np.array, zip(*judged, strict=True))),
            remark=remark,
        )

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        return is_collection(source)

    @classmethod
    def read(cls, source: SetSource) -> Self:
        listed = source.listed
        return cls.of_collection(read_collection(source), not listed, listed.note if listed else "")

    @property
    def texts(self) -> list[str]:
        return [query for (query,) in self.words] + self.passages

    @property
    def searched(self) -> slice:
        return slice(self.items, self.items + len(self.passages))

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        texts = self.texts
        matcher = Matcher(
            lambda part: unit(encoder.encode_queries(texts[part])),
            lambda part: unit(encoder.encode_passages(texts[part])),
        )
        return self.noted(self.matched(matcher, scoring), encoder)

    def matched(self, matcher: Matcher, scoring: Scoring) -> Outcome:
        assert self.judged
        ranks, asked, empty = rank_relevant(matcher, self.judged, self.searched, scoring.progress)
        values = _of_ranks(self.judged, ranks)
        outcome = Outcome.of(asked, **{name: values[name].astype(np.float32) for name in values})
        if asked.all() and not empty:
            return outcome
        return replace(
            outcome,
            note=f"empty vectors: {np.count_nonzero(~asked):,} of {self.items:,} queries, which "
            f"score 0, and {empty:,} of {len(self.passages):,} passages, which have the cosine 0",
        )

    def cost(self, vector_size: int) -> Cost:
        characters, passages = sum(map(len, self.texts)), len(self.passages)
        seconds = 0.3 + characters * 2e-6 + self.items * passages * (vector_size + 30) / 2e10
        held = 2 * self.items + 2 * min(passages, PASSAGES_AT_ONCE)
        return Cost(seconds, 16 * vector_size * held + 8 * characters + 100_000_000)

    def measure(self, outcome: Outcome, name: str, scope: Mask) -> Resampled | Blank:
        measured = super().measure(outcome, name, scope)
        if isinstance(measured, Blank):
            return measured
        # Kish's count, since a few long articles carry most of the variance. An article's own grows
        # with its length if its queries are independent, and with the square if they go together.
        variances = np.bincount(cluster_numbers(self.clusters, self.items)[scope]) ** 1.5
        articles = round(variances.sum() ** 2 / np.square(variances).sum())
        # What the set may happen to lack is a kind of query, and not a whole article of misses.
        return replace(measured, units=measured.items, dof=max(1, min(measured.dof, articles - 1)))

    def item_columns(self, outcome: Outcome) -> Record:
        ranks = pd.array(np.where(outcome["mrr"] > 0, outcome["rank"], np.nan), dtype="Int64")
        return super().item_columns(outcome) | {"rank": ranks}

    def errors(self, outcome: Outcome) -> list[Record]:
        scores, ranks = outcome[self.headline], outcome["rank"]
        return [
            self.describe(item) | {"value": float(scores[item])}
            for item in np.lexsort((-ranks, scores))
            if scores[item] < 1 and outcome.covered[item]
        ]


def _of_ranks(judged: Judgements, ranks: Floats) -> dict[str, Floats]:
    """Each query's figures, as trec_eval defines them."""
    starts = np.flatnonzero(judged.places == 1)

    def gain(grades: Floats, places: Floats) -> Floats:
        return np.add.reduceat(grades * (places <= _TOP) / np.log2(places + 1), starts)

    best_first = judged.grade[np.lexsort((-judged.grade, judged.query))]
    relevant, first = np.bincount(judged.query), np.minimum.reduceat(ranks, starts)
    return {
        "rank": first,
        "ndcg_at_10": gain(judged.grade, ranks) / gain(best_first, judged.places.astype(float)),
        **{f"recall_at_{k}": np.bincount(judged.query, ranks <= k) / relevant for k in _RECALLED},
        "mrr": 1 / first,
    }
