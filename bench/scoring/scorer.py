"""Scoring one model's vectors on any kind of set."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.corpus.settings import CorpusSettings, TokenForm
from bench.embedding import Embedding
from bench.locations import cache_folder
from bench.scoring.evalset import EvalSet
from bench.scoring.lookup import Lookup
from bench.scoring.outcomes import Outcome
from bench.scoring.score import score_set
from bench.scoring.spelling import likely_form
from bench.scoring.tasks.probe import score_task
from bench.scoring.tasks.texts import TextRecipe


@dataclass(frozen=True)
class Scorer:
    embedding: Embedding
    # How the vectors' text was tokenized. Left out, the form is judged from their words.
    tokenizing: CorpusSettings | None = None
    lookup: Lookup = "exact"
    # Of a neural probe.
    seed: int = 1
    cache: Path = field(default_factory=cache_folder)

    @property
    def tokens(self) -> TokenForm | None:
        if not self.tokenizing or self.tokenizing.tokenizer == "pretokenized":
            return None
        return self.tokenizing.tokens

    def score(
        self, evalset: EvalSet, progress: Callable[[float], None] = lambda share: None
    ) -> Outcome:
        if not (task := evalset.task):
            return score_set(self.embedding, evalset, self.tokens, self.lookup)
        form = self.tokens or likely_form(self.embedding.index)
        texts = TextRecipe(
            task, self.tokenizing or CorpusSettings(tokens=form), self.cache
        ).encoded()
        outcome = score_task(
            self.embedding, task, texts, evalset.probe, form, self.lookup, self.seed, progress
        )
        if self.tokenizing:
            return outcome
        guess = f"token form: the texts were made {form} tokens, which these vectors look like"
        return replace(outcome, note="; ".join(filter(None, [outcome.note, guess])))
