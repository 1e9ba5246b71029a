"""What sets of texts share: one way to score a model and the floors that stand under it."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import Encoder
from kovec.encoders.static import StaticEncoder
from kovec.encoders.tokenized import TokenizedTexts
from kovec.evaluations.base import Baseline, Evaluation, Scoring
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.texts import floors
from kovec.evaluations.texts.floors import Matcher


class TextEvaluation(Evaluation):
    """Its `texts` are those that search, and then those that are searched."""

    of_words = False

    # The catalogue's.
    remark: str = ""

    @property
    @abstractmethod
    def searched(self) -> slice:
        """The texts whose words a floor counts."""

    @abstractmethod
    def matched(self, matcher: Matcher, scoring: Scoring) -> Outcome: ...

    @property
    def note(self) -> str:
        return self.remark

    def noted(self, outcome: Outcome, encoder: Encoder) -> Outcome:
        notes = [outcome.note, *encoder.notes_on(self.texts)]
        return replace(outcome, note="; ".join(filter(None, notes)))

    def versions(self) -> dict[str, str]:
        return {"bm25s": version("bm25s")}

    def baselines(self, models: Sequence[Mapping[str, Any]]) -> list[Baseline]:
        return [
            Baseline(floor, f"floor {floors.VERSION}", tokenized=True, weighted="pooling" in floor)
            for floor in floors.under(models)
        ]

    def score_baseline(
        self, settings: Mapping[str, Any], tokenizing: CorpusSettings, scoring: Scoring
    ) -> Outcome:
        tokens = TokenizedTexts.cached(self.texts, tokenizing)
        if not len(tokens.tokens(self.searched)):
            return self.blank("the texts have no tokens")
        matcher = floors.matcher(settings, tokens, self.searched, scoring.word_shares)
        return self.matched(matcher, scoring)

    def floors(self, encoder: Encoder, scoring: Scoring) -> dict[str, Outcome]:
        settings, tokenizing = {}, CorpusSettings().for_texts()
        if isinstance(encoder, StaticEncoder):
            size = None if encoder.embedding.is_sparse else encoder.embedding.vectors.shape[1]
            settings = {"lookup": encoder.policy, "pooling": encoder.pooling, "vector_size": size}
            tokenizing = encoder.text_settings
            scoring = scoring._replace(word_shares=encoder.word_shares())
        return {
            floor.settings["model"]: self.score_baseline(floor.settings, tokenizing, scoring)
            for floor in self.baselines([settings])
        }
