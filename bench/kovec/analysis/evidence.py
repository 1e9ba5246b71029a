"""Stored results, arranged for comparing settings."""

from collections.abc import Sequence

import numpy as np
from pydantic import ValidationError

from kovec.analysis.estimator import Difference, Estimator, Score
from kovec.analysis.expectations import Expectations, Margins, Presentation
from kovec.analysis.naming import name_variants
from kovec.analysis.variants import Pair, Variant, axes_of, describe, gather_variants, levels_of
from kovec.errors import KovecError
from kovec.evaluations.metrics import Blank
from kovec.stats.best import Entry
from kovec.stats.bootstrap import Mask
from kovec.store.results import Results


def stored_expectations(results: Results) -> list[Expectations]:
    try:
        return [Expectations.model_validate(stored) for stored in results.analyses]
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        raise KovecError(f"study.json: analysis.{key}: {fault['msg']}") from error


class Evidence:
    """A study's variants, with each bootstrap made once however often it is asked for."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.variants = gather_variants(results.runs)
        self.axes = axes_of([variant.settings for variant in self.variants])
        self.baselines = gather_variants(results.baselines)
        for baseline in self.baselines:
            baseline.label = describe(baseline.settings, list(dict.fromkeys(["model", *self.axes])))
        self.analyses = stored_expectations(results)
        self.report = Presentation.merged([analysis.report for analysis in self.analyses])
        of_rows = {key: name for key, name in self.report.names.items() if key not in results.sets}
        name_variants([*self.variants, *self.baselines], self.axes, of_rows)
        # Of merged studies, the strictest.
        stated = [analysis.margins for analysis in self.analyses] or [Margins()]
        self.margins = Margins(
            **{name: min(getattr(one, name) for one in stated) for name in Margins.model_fields}
        )
        self._estimators: dict[tuple[str, str, bytes], Estimator] = {}

    def headline(self, evalset: str) -> str:
        """The metric that ranks a set."""
        return self.report.metric_for(self.results.sets[evalset])

    def title(self, evalset: str) -> str:
        return self.report.names.get(evalset, evalset)

    def margin(self, evalset: str, metric: str) -> float:
        return self.margins.of(self.results.sets[evalset].metrics[metric])

    def score(
        self, variant: Variant, evalset: str, metric: str, among: Mask | None = None
    ) -> Score | Blank:
        return self._estimator(evalset, metric, among).score(variant.outcomes(evalset))

    def entry(self, variant: Variant, leader: Variant, evalset: str, metric: str) -> Entry | Blank:
        estimator = self._estimator(evalset, metric, None)
        return estimator.entry(variant.outcomes(evalset), leader.outcomes(evalset))

    def difference(
        self,
        pairs: Sequence[Pair],
        evalset: str,
        metric: str,
        among: Mask | None = None,
        minus: Sequence[Pair] = (),
    ) -> Difference | Blank:
        here, there = (
            [(first.outcomes(evalset), second.outcomes(evalset)) for first, second in some]
            for some in (pairs, minus)
        )
        return self._estimator(evalset, metric, among).difference(here, there)

    def covered_in_every_form(self, variants: list[Variant], evalset: str) -> Mask | None:
        """Where `variants` differ in token form: the items that they cover in all the study's."""
        if len(levels_of(variants, "tokens")) < 2 or not self.results.sets[evalset].of_words:
            return None
        alike = [
            v for v in self.variants if any(v.differences(one) <= {"tokens"} for one in variants)
        ]
        covered = [outcome.covered for variant in alike for outcome in variant.answered(evalset)]
        return np.logical_and.reduce(covered) if covered else None

    def overlap(self, first: str, second: str, variant: Variant) -> float:
        """How much of two sets may be the same evidence, from 0 to 1.

        Their items are not stored. Those of words are told by their rarest word in the vocabulary
        of a variant that has scores on both, and equally many texts are taken to be the same texts.
        """
        sets = self.results.sets
        if not sets[first].of_words:
            return float(sets[first].items == sets[second].items)
        outcomes = (variant.outcomes(name)[0] for name in (first, second))
        ours, theirs = (outcome.rarest[outcome.covered] for outcome in outcomes)
        return float(np.sqrt(np.isin(ours, theirs).mean() * np.isin(theirs, ours).mean()))

    def _estimator(self, evalset: str, metric: str, among: Mask | None) -> Estimator:
        key = (evalset, metric, b"" if among is None else among.tobytes())
        if key not in self._estimators:
            pool = [variant.outcomes(evalset) for variant in self.variants]
            self._estimators[key] = Estimator(self.results.sets[evalset], metric, pool, among)
        return self._estimators[key]
