"""All that a report says about some results. Each part is worked out when first asked for."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kovec.analysis.across_sets import OverallPlace, Prediction, overall_standing, predictions
from kovec.analysis.claims import Judgement, judge_claims
from kovec.analysis.estimator import Difference
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import Reference
from kovec.analysis.naming import counted_notes
from kovec.analysis.ranking import (
    RankedVariant,
    Ranking,
    Recommendation,
    overall_ranks,
    rank,
    recommend,
)
from kovec.analysis.scores import score_frame, section_frame
from kovec.analysis.variants import TimingSetup, Variant, describe, varying
from kovec.evaluations.metrics import Blank
from kovec.store.results import Results, Run


@dataclass(frozen=True)
class UnfinishedRun:
    """A run that lacks some or all of its scores."""

    variant: Variant
    run: Run
    state: str
    # The cause of a failure, or the sets that are missing.
    detail: str


class Summary:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.evidence = Evidence(results)
        # What tells variants apart. A study of one variant still needs a name for it.
        named = ["model"] if self.evidence.baselines or not self.evidence.axes else []
        self.axes = list(dict.fromkeys([*named, *self.evidence.axes]))

    @property
    def run_count(self) -> int:
        return len(self.results.runs) + len(self.results.baselines)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return score_frame(self.results)

    @cached_property
    def sections(self) -> pd.DataFrame:
        return section_frame(self.results)

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [rank(self.evidence, evalset) for evalset in self.results.sets]

    @cached_property
    def best_first(self) -> list[Variant]:
        """The variants that have a score, by their mean rank. No floor is among them."""
        return list(overall_ranks(self.rankings))

    @cached_property
    def by_run(self) -> dict[str, Variant]:
        variants = [*self.evidence.variants, *self.evidence.baselines]
        return {run.cell.run: variant for variant in variants for run in variant.runs}

    @cached_property
    def columns(self) -> list[Ranking]:
        """Of the summary table: those that the study chose, or else every set."""
        ranked = {(one.evalset, one.metric): one for one in self.rankings}
        chosen = dict.fromkeys(
            (column.evalset, column.metric or self.evidence.headline(column.evalset))
            for column in self.evidence.report.columns
            if column.evalset in self.results.sets
        )
        return [ranked.get(key) or rank(self.evidence, *key) for key in chosen] or self.rankings

    @cached_property
    def overall(self) -> list[OverallPlace]:
        return overall_standing(self.rankings)

    @cached_property
    def recommendations(self) -> list[Recommendation]:
        return recommend(self.rankings)

    @cached_property
    def predictions(self) -> list[Prediction]:
        return predictions(self.rankings)

    @cached_property
    def judgements(self) -> list[Judgement]:
        return judge_claims(self.evidence)

    @cached_property
    def corpus_labels(self) -> dict[str, str]:
        """What tells each corpus from the others, by its key."""
        sources = {v.corpus: v.settings.get("sources", "") for v in self.evidence.variants}
        described = {
            key: {"sources": sources.get(key, ""), **corpus.settings}
            for key, corpus in self.results.corpora.items()
        }
        differing = varying(list(described.values()))
        labels = {key: describe(settings, differing) for key, settings in described.items()}
        if len(set(labels.values())) == len(labels):
            return labels
        return {key: f"{key[:8]} {label}".strip() for key, label in labels.items()}

    @cached_property
    def setups(self) -> list[TimingSetup]:
        variants = self.evidence.variants
        return list(dict.fromkeys(setup for variant in variants for setup in variant.timings))

    @cached_property
    def unfinished(self) -> list[UnfinishedRun]:
        unfinished = []
        for variant in [*self.evidence.variants, *self.evidence.baselines]:
            for run in variant.runs:
                wanted = run.cell.baseline_of or self.results.sets
                missing = [name for name in wanted if name not in run.outcomes]
                if run.failure is not None:
                    unfinished.append(UnfinishedRun(variant, run, "failed", run.failure))
                elif run.record is None:
                    unfinished.append(UnfinishedRun(variant, run, "not run", ""))
                elif missing:
                    unfinished.append(UnfinishedRun(variant, run, "not scored", ", ".join(missing)))
        return unfinished

    def shared_gap(self, ranking: Ranking, baseline: RankedVariant) -> Difference | Blank:
        """A baseline less the best, on the items that both cover."""
        pair, name = (baseline.variant, ranking.places[0].variant), ranking.evalset
        among = np.logical_and.reduce([one.covered for v in pair for one in v.outcomes(name)])
        return self.evidence.difference([pair], name, ranking.metric, among)

    def references(self, ranking: Ranking) -> list[Reference]:
        stated = [one for analysis in self.evidence.analyses for one in analysis.references]
        return [
            reference
            for number, reference in enumerate(stated)
            if (reference.evalset, reference.metric) == (ranking.evalset, ranking.metric)
            and reference not in stated[:number]
        ]

    def score_notes(self, ranking: Ranking) -> list[tuple[str, int]]:
        """What must stand beside a set's scores, each with the number of variants it is about."""
        reasons = Counter(reason for _, reason in ranking.unplaced)
        return [*counted_notes(self.evidence.variants, ranking.evalset).items(), *reasons.items()]
