"""What every evaluation is. An instance is one test set, and its class is how that is scored."""

import math
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_jsonable_python

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import Encoder, Unsupported
from kovec.evaluations.metrics import Blank, Mean, Metric
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import SetSource
from kovec.keys import make_key
from kovec.models.base import Cost
from kovec.plugins import Registry
from kovec.progress import Progress
from kovec.stats.bootstrap import (
    Bootstrap,
    Floats,
    Mask,
    Weights,
    cluster_bootstrap,
    cluster_numbers,
    count_distinct,
)
from kovec.stats.intervals import Resampled

Item = tuple[str, ...]
# A row of a table, by its columns' names.
Record = dict[str, Any]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    group: str | None = None


class Scoring(NamedTuple):
    """What an evaluation is given to work with, besides the encoder."""

    seed: int = 1
    progress: Progress = lambda share: None
    # For a `weighted` baseline: each word's share of running text, as the models have it.
    word_shares: Mapping[str, float] = {}


class Baseline(NamedTuple):
    """A way to answer a set without the study's models. It stands under them in every table."""

    # They name it, as {"model": "tf-idf"}.
    settings: dict[str, Any]
    # Its method's name and version. Sets that give the same baseline share one cell for it.
    method: str
    # Whether it is computed for each way in which the study tokenizes texts.
    tokenized: bool = False
    # Whether it weighs words by the counts of the models' corpus.
    weighted: bool = False


class Evaluation(BaseModel):
    """A new one needs `metrics`, `read` and `score`. Its fields are stored with the results."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    # The first is the headline, by which settings are ranked.
    metrics: ClassVar[Mapping[str, Metric]]
    # Raise it when a change gives other outcomes from the same encoder and set.
    version: ClassVar[int] = 1
    item_noun: ClassVar[str] = "items"
    # Whether its items are made of words. A report asks how well such sets predict the others.
    of_words: ClassVar[bool] = True
    # Whether it has `words` once it is read.
    lists_items: ClassVar[bool] = True
    # The metrics and figures that a ranking shows beside the headline, in place of the coverage.
    shown_beside: ClassVar[tuple[str, ...]] = ()
    # A baseline that is so far below the rest that a figure only names its score.
    lowest_baseline: ClassVar[str] = ""
    # Where items are not just right or wrong: the difference in `merits` that counts as a flip.
    least_flip: ClassVar[float] = 0
    # The metric that `cut_to` keeps, if any.
    metric_when_cut: ClassVar[str] = ""
    # The keys that an entry of `evalsets` may give it, and what may follow a colon in its name.
    options: ClassVar[tuple[str, ...]] = ()
    modes: ClassVar[tuple[str, ...]] = ()
    # Whether a set of this kind may be a folder of files.
    reads_folders: ClassVar[bool] = False
    # Evaluations are asked whether they recognise a file in this order.
    turn: ClassVar[int] = 0

    name: str = Field(default="", exclude=True)
    key: str
    items: int
    # Each item's words or texts. They are stored only where the set is `quotable`: kovec's own
    # sets and a user's are, and those that are downloaded are not.
    words: list[Item] = []
    quotable: bool = Field(default=False, exclude=True)
    # Where items are not independent: each item's cluster, numbered in order from 0.
    clusters: list[int] = []
    sections: list[Section] = []
    section_of: list[int] = []

    @classmethod
    def of(cls, words: Sequence[Item], **fields: Any) -> Self:
        """A set of these items, with a key from its content. An item's copies are one cluster."""
        content = to_jsonable_python(fields, fallback=_plain)
        key = make_key(cls.__name__, cls.version, words, content)
        usual: Record = {"key": key, "items": len(words), "clusters": clusters_of(words)}
        return cls(words=list(words), **usual | fields)

    @classmethod
    def recognises(cls, source: SetSource) -> bool:
        """Whether a file is of this kind. Otherwise a study has to name its `kind`."""
        return False

    @classmethod
    @abstractmethod
    def read(cls, source: SetSource) -> Self: ...

    @abstractmethod
    def score(self, encoder: Encoder, scoring: Scoring) -> Outcome: ...

    def outcome(self, encoder: Encoder, scoring: Scoring = Scoring()) -> Outcome:  # noqa: B008
        """`score`, or a blank where the encoder cannot do what that needs."""
        try:
            return self.score(encoder, scoring)
        except Unsupported as reason:
            return self.blank(str(reason))

    def blank(self, reason: str) -> Outcome:
        return replace(Outcome.of(np.zeros(self.items, bool)), blank=reason)

    # What running a study asks.

    @property
    def texts(self) -> Sequence[str]:
        """Those that `score` will encode. They are tokenized beforehand, on all cores."""
        return ()

    @property
    def has_chance(self) -> bool:
        """Whether the seed of the scoring itself matters."""
        return False

    def cost(self, vector_size: int) -> Cost:
        return Cost(seconds=0.2)

    def versions(self) -> dict[str, str]:
        """Of the packages that only this evaluation uses."""
        return {}

    def baselines(self, models: Sequence[Mapping[str, Any]]) -> list[Baseline]:
        """For a study whose models have these settings."""
        return []

    def score_baseline(
        self, settings: Mapping[str, Any], tokenizing: CorpusSettings, scoring: Scoring
    ) -> Outcome:
        raise NotImplementedError

    def floors(self, encoder: Encoder, scoring: Scoring) -> dict[str, Outcome]:
        """The baselines that must stand beside the score of a lone model, by their names."""
        return {}

    # What a search asks.

    def identities(self) -> Iterable[Hashable]:
        """Something for each item that is equal for the same item in another set of this kind."""
        return self.words

    def shared_items(self, other: "Evaluation") -> int:
        """How many of its items the other set has too."""
        if self.key == other.key:
            return self.items
        theirs = set(other.identities()) if type(other) is type(self) else set()
        return sum(item in theirs for item in self.identities())

    # What statistics ask.

    @property
    def headline(self) -> str:
        return next(iter(self.metrics))

    @property
    def metric_names(self) -> list[str]:
        """Those that are about some of this set's items."""
        return [name for name in self.metrics if self.scope(name).any()]

    def compared_metrics(self, uneven: bool) -> list[str]:
        """Those of a comparison. `uneven` says that its sides cover different items."""
        return self.metric_names

    def bootstrap(self) -> Bootstrap:
        return cluster_bootstrap(tuple(self.clusters), self.items)

    def scope(self, metric: str) -> Mask:
        """The items that a metric is about, covered or not."""
        if (group := self.metrics[metric].group) is None:
            return np.ones(self.items, dtype=bool)
        scope = np.zeros(self.items, dtype=bool)
        for number, section in enumerate(self.sections):
            if group in (section.group, section.name):
                scope |= self.in_section(number)
        return scope

    def in_section(self, number: int) -> Mask:
        """A section's items. A set whose sections overlap has more than `section_of` tells."""
        return np.equal(self.section_of, number)

    def measure(self, outcome: Outcome, name: str, scope: Mask) -> Resampled | Blank:
        """A metric on these items, and on each resample of them."""
        if outcome.blank:
            return Blank(outcome.blank)
        metric, covered = self.metrics[name], outcome.covered & scope
        cluster = cluster_numbers(self.clusters, self.items)
        items, found = (count_distinct(cluster[chosen]) for chosen in (scope, covered))
        if found < (needed := max(metric.least_items, min(10, math.ceil(items / 10)))):
            what = "different items" if items < scope.sum() else "items"
            return Blank(f"only {found} of {items} {what} are covered, and {needed} are needed")
        weights = Weights(self.bootstrap(), covered if metric.covered_only else scope)
        scores = metric.score(self, outcome, weights)
        return scores if isinstance(scores, Blank) else weights.resampled(scores, metric.parameters)

    def cut_to(self, outcome: Outcome, words: int) -> Outcome:
        """As if only the first `words` words of the vocabulary had been candidates."""
        return outcome

    # What a report asks.

    @property
    def note(self) -> str:
        """What must stand beside every score on this set."""
        return ""

    def describe(self, item: int) -> Record:
        return {
            "item": int(item) + 1,
            "section": self.sections[self.section_of[item]].name if self.sections else "",
            "words": " ".join(self.words[item]) if self.words else "",
        }

    def item_columns(self, outcome: Outcome) -> Record:
        """What `kovec.items` shows of each item."""
        return {name: values for name, values in outcome.values.items() if values.ndim == 1}

    def merits(self, outcome: Outcome) -> Floats:
        """How well each item went, from 0 to 1."""
        metric = self.metrics[self.headline]
        return metric.values(self, outcome) if isinstance(metric, Mean) else np.zeros(self.items)

    def flips(self, first: list[Outcome], second: list[Outcome]) -> tuple[Floats, Floats, Floats]:
        """A figure for each item on either side, and the first's gain where the item flipped."""
        ours, theirs = (np.mean(list(map(self.merits, side)), axis=0) for side in (first, second))
        gains, crossed = ours - theirs, (ours - 0.5) * (theirs - 0.5) < 0
        flipped = np.abs(gains) >= self.least_flip if self.least_flip else crossed
        return ours, theirs, np.where(flipped, gains, 0)

    def errors(self, outcome: Outcome) -> list[Record]:
        """Typical errors, the worst first."""
        merits = self.merits(outcome)
        wrong = np.flatnonzero(outcome.covered & (merits < merits.max())).tolist()
        return [self.describe(item) for item in sorted(wrong, key=merits.__getitem__)]


EVALUATIONS: Registry[type[Evaluation]] = Registry("evaluation")


def _plain(value: object) -> object:
    # The repr of a large array leaves out most of it.
    return value.tolist() if isinstance(value, np.ndarray) else repr(value)


def clusters_of(items: Sequence[Hashable]) -> list[int]:
    """Equal items share a cluster."""
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return [numbers[item] for item in items] if len(numbers) < len(items) else []
