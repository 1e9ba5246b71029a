"""Stored results, arranged for comparing settings."""

from pydantic import ValidationError

from bench.analysis.comparer import Comparer, Difference, Score
from bench.analysis.metrics import HEADLINE, NoFigure
from bench.analysis.spec import Analysis, Margins
from bench.analysis.variants import Pair, Variant, gather_variants, varying
from bench.errors import KovecError
from bench.store.results import Results


class Evidence:
    """A study's variants, with each bootstrap made once however often it is asked for."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.variants = gather_variants(results.runs)
        self.axes = varying([variant.settings for variant in self.variants])
        try:
            self.analyses = [Analysis.model_validate(stored) for stored in results.analyses]
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            raise KovecError(f"study.json: analysis.{key}: {fault['msg']}") from error
        # Of merged studies, the strictest.
        stated = [analysis.margins for analysis in self.analyses] or [Margins()]
        self.margins = Margins(
            **{name: min(getattr(one, name) for one in stated) for name in Margins.model_fields}
        )
        self._comparers: dict[tuple[str, str], Comparer] = {}

    def headline(self, evalset: str) -> str:
        return HEADLINE[self.results.sets[evalset].kind]

    def score(self, variant: Variant, evalset: str, metric: str) -> Score | NoFigure:
        return self._comparer(evalset, metric).score(variant.outcomes(evalset))

    def difference(self, pairs: list[Pair], evalset: str, metric: str) -> Difference | NoFigure:
        outcomes = [(first.outcomes(evalset), second.outcomes(evalset)) for first, second in pairs]
        return self._comparer(evalset, metric).difference(outcomes)

    def _comparer(self, evalset: str, metric: str) -> Comparer:
        if (evalset, metric) not in self._comparers:
            pool = [variant.outcomes(evalset) for variant in self.variants]
            self._comparers[evalset, metric] = Comparer(self.results.sets[evalset], metric, pool)
        return self._comparers[evalset, metric]
