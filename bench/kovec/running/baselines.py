"""The cells of the baselines that a study's sets bring with them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kovec.analysis.variants import Settings
from kovec.corpus.prepare import tokenizer_key
from kovec.corpus.settings import OF_TOKENS, CorpusSettings
from kovec.evaluations.base import Evaluation, Scoring
from kovec.evaluations.outcome import Outcome
from kovec.keys import make_key
from kovec.models.base import (
    Workspace,
)
from kovec.running.cells import Cell
from kovec.store.folder import OutputFolder
from kovec.store.records import CellRecord


@dataclass(kw_only=True)
class BaselineCell(Cell):
    """A baseline of some sets. It has no encoder."""

    # The cell whose counts it weighs words by.
    counted: Cell | None = None

    def prepare(self, out: OutputFolder) -> None:
        if self.counted:
            self.counted.prepare(out)

    def build(self, workspace: Workspace) -> None:
        return None

    def sets_among(self, sets: list[Evaluation]) -> list[Evaluation]:
        return [one for one in sets if one.name in self.record.baseline_of]

    def score(self, evaluation: Evaluation, encoder: None, scoring: Scoring) -> Outcome:
        settings, tokenizing = self.record.settings, self.tokenizing or CorpusSettings()
        if self.counted:
            scoring = scoring._replace(word_shares=self.counted.word_shares())
        return replace(
            evaluation.score_baseline(settings, tokenizing, scoring), seeded="seed" in settings
        )


def baseline_cells(cells: Sequence[Cell], sets: list[Evaluation]) -> list[Cell]:
    """The baselines that these sets bring with them, for each way that these cells tokenize."""
    by_tokenizing: dict[CorpusSettings, list[Settings]] = defaultdict(list)
    for cell in cells:
        by_tokenizing[cell.tokenizing or CorpusSettings().for_texts()].append(cell.record.settings)
    found: dict[str, Cell] = {}
    for tokenizing, models in by_tokenizing.items():
        tokens = {name: models[0][name] for name in OF_TOKENS if name in models[0]}
        alike = [cell for cell in cells if cell.tokenizing == tokenizing and not cell.in_process]
        widest = max(
            alike, key=lambda c: (bool(c.record.corpus), c.record.vocabulary), default=None
        )
        for evaluation in sets:
            for baseline in evaluation.baselines(models):
                own = tokenizing if baseline.tokenized else None
                run = make_key("baseline", baseline[:3], own and tokenizer_key(own))
                if counted := widest if baseline.weighted else None:
                    its = counted.record
                    run = make_key(run, its.corpus or its.vectors_key, its.vocabulary)
                if run not in found:
                    settings = (tokens if own else {}) | baseline.settings
                    record = CellRecord(run=run, corpus="", settings=settings, vocabulary=0)
                    found[run] = BaselineCell(record=record, tokenizing=own, counted=counted)
                if evaluation.name not in (names := found[run].record.baseline_of):
                    names.append(evaluation.name)
    return list(found.values())
