"""A task in memory, split into the texts to train on, to choose by, and to test on."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kovec.errors import KovecError
from kovec.keys import make_key

TEST_SHARE, VALIDATION_SHARE = 0.2, 0.1
LEAST_TEXTS, MOST_CLASSES = 5, 1000


class Example(NamedTuple):
    text: str
    label: str


@dataclass(frozen=True, eq=False)
class Task:
    """The three parts stand one after another in `texts` and `labels`."""

    texts: list[str]
    labels: NDArray[np.int16]
    classes: list[str]
    train: slice
    validation: slice
    test: slice
    # Which texts these are, for every result to say.
    split: str

    @cached_property
    def characters(self) -> int:
        return sum(map(len, self.texts))

    @cached_property
    def key(self) -> str:
        bounds = (self.train.stop, self.validation.stop)
        return make_key(self.texts, self.labels.tolist(), self.classes, bounds)


def split_task(
    name: str, examples: list[Example], test: list[Example] | None, origin: str, sample: int = 0
) -> Task:
    """Without a `test` of its own, a part of `examples` is held out.

    A `sample` of about so many texts takes the same share of each part and each label.
    """
    classes = _classes(name, examples, test or [])
    if test is None:
        examples, test = _hold_out(examples, TEST_SHARE)
        origin += f", with {TEST_SHARE:.0%} held out to test on"
    tested = {example.text for example in test}
    unseen = [example for example in examples if example.text not in tested]
    _classes(name, unseen, test, least=LEAST_TEXTS - 1)
    parts = [*_hold_out(unseen, VALIDATION_SHARE), test]
    if 0 < sample < (total := sum(map(len, parts))):
        parts = [_hold_out(part, sample / total)[1] for part in parts]
        origin = f"a sample of {origin}"
    split = f"{origin}: {len(parts[0]):,} texts to train on and {len(parts[1]):,} to choose by"
    if repeats := len(examples) - len(unseen):
        split += f", leaving out {repeats:,} that are also test texts"
    ends = list(accumulate(map(len, parts)))
    number = {label: number for number, label in enumerate(classes)}
    ordered = [example for part in parts for example in part]
    labels = np.array([number[example.label] for example in ordered], np.int16)
    train, validation, tests = map(slice, [0, *ends], ends)
    return Task([one.text for one in ordered], labels, classes, train, validation, tests, split)


def _classes(
    name: str, examples: list[Example], test: list[Example], least: int = LEAST_TEXTS
) -> list[str]:
    texts = Counter(dict(sorted(examples, reverse=True)).values())
    classes = sorted({example.label for example in [*examples, *test]})
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise KovecError(
            f"{name} has {len(classes):,} labels, and a task has 2 to {MOST_CLASSES:,}"
        )
    for label in filter(lambda label: texts[label] < least, classes):
        raise KovecError(
            f"{name}: the label {label[:40]} has {texts[label]} different texts outside the test "
            f"split, and each needs {LEAST_TEXTS}. Is it misspelt?"
        )
    return classes


def _hold_out(examples: list[Example], share: float) -> tuple[list[Example], list[Example]]:
    """A share of each label's texts. A text that repeats goes to one side with all its copies.

    The order comes from a digest of each text, so the order of the file's rows does not matter.
    """
    # The share is in the digest, so that the two splits are unrelated.
    shuffled = sorted(examples, key=lambda example: (make_key(share, example.text), example.label))
    by_label: dict[str, list[str]] = {}
    for text, label in dict(reversed(shuffled)).items():
        by_label.setdefault(label, []).append(text)
    held = {t for texts in by_label.values() for t in texts[: max(1, round(share * len(texts)))]}
    kept = [example for example in shuffled if example.text not in held]
    return kept, [example for example in shuffled if example.text in held]
