"""Tasks: how well a classifier does on labelled texts, given their vectors. See docs/tasks.md."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, InstanceOf

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import Encoder, Unsupported
from kovec.encoders.static import PROJECTED_SIZE
from kovec.encoders.tokenized import TokenizedTexts, TokenVectors
from kovec.errors import KovecError
from kovec.evaluations.base import Baseline, Evaluation, Record, Scoring, clusters_of
from kovec.evaluations.classification import linear
from kovec.evaluations.classification.files import is_task, read_task
from kovec.evaluations.classification.splits import Task
from kovec.evaluations.metrics import Mean, Metric
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import SetSource
from kovec.keys import make_key
from kovec.models.base import Cost
from kovec.stats.bootstrap import Floats, Mask, Weights

# Each probe's microseconds for a character of the task, at 300 dimensions. "" is the linear one.
_PROBES = {"": 1.2, "dan": 10, "rnn": 20, "lstm": 80, "gru": 60, "cnn": 60}
_TORCH_BYTES = 600_000_000


@dataclass(frozen=True, kw_only=True)
class MacroF1(Metric):
    """The mean over the classes that some test text has."""

    def score(self, evaluation: Any, outcome: Outcome, weights: Weights) -> Floats:
        labels, predicted = np.array(evaluation.labels), outcome["predicted"]
        classes = len(evaluation.classes)
        hits = weights.tally(np.where(predicted == labels, predicted, classes), classes + 1)
        said_or_true = weights.tally(predicted, classes) + weights.tally(labels, classes)
        present = np.unique(labels)
        return (2 * hits[present] / said_or_true[present]).mean(axis=0)


class Classification(Evaluation):
    """Every test text is `predicted` a class. It counts as covered if a word of it is known."""

    metrics = {
        "accuracy": Mean(lambda task, outcome: outcome["predicted"] == task.labels, margin="task"),
        "macro_f1": MacroF1(margin="task"),
    }
    version = 3
    item_noun = "labelled test texts"
    of_words = False
    lists_items = False
    shown_beside = ("macro_f1", "token_coverage")
    lowest_baseline = "majority"
    options = ("test", "text_column", "label_column", "sample")
    modes = tuple(f"{name}{tuned}" for name in _PROBES if name for tuned in ("", "-tuned"))
    turn = 10

    # Each test text's class, the names of the classes, and which texts were trained on.
    labels: list[int]
    classes: list[str]
    split: str = ""
    # A neural probe, or "" for the linear one. Neither it nor the texts are stored.
    probe: str = Field(default="", exclude=True)
    loaded: InstanceOf[Task] | None = Field(default=None, exclude=True)

    @classmethod
    def of_task(cls, task: Task, probe: str = "") -> Self:
        tested = task.texts[task.test]
        return cls(
            key=make_key("task", cls.version, task.key, probe),
            items=len(tested),
            clusters=clusters_of(tested),
            labels=task.labels[task.test].tolist(),
            classes=task.classes,
            split=task.split,
            probe=probe,
            loaded=task,
        )

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        return is_task(source)

    @classmethod
    def read(cls, source: SetSource) -> Self:
        if source.mode and not find_spec("torch"):
            name = f"{source.name or source.path.name}:{source.mode}"
            raise KovecError(f"{name} needs PyTorch, the neural extra: pip install '.[neural]'")
        return cls.of_task(read_task(source), source.mode)

    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome:
        if self.probe:
            return self._by_network(encoder.token_vectors(self.texts), scoring)
        vectors, tokens = encoder.text_vectors(self.texts)
        covered = vectors[self.task.test].any(axis=1)
        predicted = linear.classify_vectors(vectors, self.task)
        if tokens is None:
            return Outcome.of(covered, predicted=predicted)
        return self._outcome(predicted, tokens)

    @property
    def task(self) -> Task:
        assert self.loaded
        return self.loaded

    @property
    def texts(self) -> list[str]:
        return self.task.texts

    def identities(self) -> list[str]:
        return self.texts[self.task.test]

    @property
    def has_chance(self) -> bool:
        return bool(self.probe)

    def cost(self, vector_size: int) -> Cost:
        each = _PROBES[self.probe.partition("-")[0]] * (0.3 + vector_size / 430)
        # A probe holds a row for each text, a few times over.
        memory = len(self.texts) * 16 * vector_size + _TORCH_BYTES * bool(self.probe)
        return Cost(0.2 + self.task.characters * each / 1e6, memory)

    def versions(self) -> dict[str, str]:
        if not self.probe:
            return {}
        from kovec.evaluations.classification.training import torch_version

        return {"torch": torch_version()}

    def baselines(self, models: Sequence[Mapping[str, Any]]) -> list[Baseline]:
        method = f"classifier {linear.BASELINES_VERSION}"
        found = [Baseline({"model": name}, method, name != "majority") for name in linear.BASELINES]
        for model in models if self.probe else ():
            size, seed = model.get("vector_size", PROJECTED_SIZE), model.get("seed", 1)
            twin = {"model": "random-init", "vector_size": size, "seed": seed}
            found.append(Baseline(twin, method, tokenized=True))
        return found

    def score_baseline(
        self, settings: Mapping[str, Any], tokenizing: CorpusSettings, scoring: Scoring
    ) -> Outcome:
        texts, name = TokenizedTexts.cached(self.texts, tokenizing), settings["model"]
        known: Mask = np.zeros(len(texts.words), bool)
        # A network gives a random vector to each word that has none.
        nothing = np.zeros((len(known), settings.get("vector_size", 0)), np.float32)
        if name not in linear.BASELINES:
            outcome = self._by_network(TokenVectors(texts, nothing, known), scoring)
        else:
            known[texts.tokens(self.task.train)] = name != "majority"
            predicted = linear.baseline_answers(name, self.task, texts, tokenizing)
            outcome = self._outcome(predicted, TokenVectors(texts, nothing, known))
        # It needs no vectors, so it lacks none.
        return replace(outcome, rarest=np.zeros_like(outcome.rarest))

    @property
    def note(self) -> str:
        return self.split and f"trained on {self.split}"

    def item_columns(self, outcome: Outcome) -> Record:
        classes, predicted = np.array(self.classes, object), outcome["predicted"]
        right = pd.array(predicted == self.labels, dtype="boolean")
        return {"label": classes[self.labels], "predicted": classes[predicted], "right": right}

    def errors(self, outcome: Outcome) -> list[Record]:
        answers = zip(self.labels, outcome["predicted"].tolist(), strict=True)
        confusions = Counter(pair for pair in answers if pair[0] != pair[1])
        return [
            {"label": self.classes[label], "answer": self.classes[answer], "times": times}
            for (label, answer), times in confusions.most_common()
        ]

    def _by_network(self, tokens: TokenVectors, scoring: Scoring) -> Outcome:
        from kovec.evaluations.classification.training import train_and_predict

        if tokens.in_context is not None and self.probe.endswith("-tuned"):
            raise Unsupported(
                "this tunes a vector for each word, and the model's follow the context"
            )
        predicted = train_and_predict(
            self.probe,
            tokens.vectors,
            self.task,
            tokens.texts,
            scoring.seed,
            scoring.progress,
            tokens.in_context,
        )
        return self._outcome(predicted, tokens)

    def _outcome(self, predicted: NDArray[np.int16], tokens: TokenVectors) -> Outcome:
        known = tokens.known[tokens.texts.tokens(self.task.test)]
        covered = tokens.texts.counts[self.task.test] @ tokens.known.astype(np.float32) > 0
        return replace(
            Outcome.of(covered, predicted=predicted.astype(np.int16)),
            figures={"token_coverage": float(known.mean()) if len(known) else 0.0},
            lookup=tokens.lookup,
            note="; ".join(tokens.notes),
        )
