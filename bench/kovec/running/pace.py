"""This machine's pace: how long each step of earlier runs took, and so how long the next will."""

import math
import platform
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from pydantic import BaseModel, PositiveFloat, ValidationError

from kovec.evaluations.base import Evaluation
from kovec.keys import make_key
from kovec.models.base import CorpusSize
from kovec.running.costs import scoring_seconds, vector_size
from kovec.store.records import Setting

# The latest timings of each kind of work that count.
_REMEMBERED = 200
# On fewer, as in the demo, a token takes up to three times less than on a real corpus.
_TINY_TOKENS = 500_000
# Added to both times of a ratio, so that a brief step's fixed part is not taken for a rate.
_BRIEF_SECONDS = 0.25
# The logarithm of the time taken over the time expected is a Gaussian process. These are the
# standard deviations of its level, of the part that depends on the traits, and of one timing.
_LEVEL, _BY_TRAITS, _NOISE = 2.0, 1.0, 0.12
# How far a number's logarithm has to move to matter, and how much it matters if a choice differs.
_REACH, _CHOICE = 3.5, 0.5


class Step(BaseModel):
    """A piece of work that is timed."""

    # Steps of the same work predict each other.
    work: str
    expected: PositiveFloat
    # What else its time may depend on.
    traits: dict[str, Setting] = {}
    taken: float = 0.0

    def took(self, seconds: float) -> "Step":
        return self.model_copy(update={"taken": round(max(seconds, 0), 3)})

    def position(self) -> dict[str, float]:
        """Steps that are close together run at about the same pace."""
        place = {"": math.log(self.expected + _BRIEF_SECONDS) / _REACH}
        for name, value in self.traits.items():
            if isinstance(value, bool | str) or value <= 0:
                place[f"{name}={value}"] = _CHOICE
            else:
                place[name] = math.log(value) / _REACH
        return place


def training_step(settings: Mapping[str, Any], corpus: CorpusSize, seconds: float) -> Step:
    """`settings` are a model's, and `seconds` is its cost on one thread."""
    traits = {name: value for name, value in settings.items() if name != "seed"}
    expected = max(seconds / settings.get("threads", 1), 0.01)
    work = f"train {settings['model']}" + " tiny" * (corpus.tokens < _TINY_TOKENS)
    return Step(work=work, expected=expected, traits=traits | {"words": corpus.vocabulary})


def scoring_step(
    settings: Mapping[str, Any], vocabulary: int, evaluation: Evaluation, first: bool
) -> Step:
    """`first` says that this is its worker's first cell, which has to import what it needs."""
    traits = {"model": settings["model"], "size": vector_size(settings), "words": vocabulary}
    traits |= {"set": evaluation.key, "items": evaluation.items}
    work = f"score {type(evaluation).__name__}" + " first" * first
    return Step(work=work, expected=scoring_seconds(settings, [evaluation]), traits=traits)


def handling_step(settings: Mapping[str, Any], vocabulary: int, first: bool) -> Step:
    """All else that a cell takes: starting its worker, imports, and storing or loading vectors."""
    expected = 0.1 + vocabulary * vector_size(settings) * 1e-8 + 3 * first
    traits = {name: settings[name] for name in ("model", "engine") if name in settings}
    return Step(work="handle" + " first" * first, expected=expected, traits=traits)


def report_step(cells: int, sets: int) -> Step:
    return Step(work="report", expected=3 + sets * (1 + 0.05 * cells), traits={"sets": sets})


def record_steps(root: Path, steps: Iterable[Step]) -> None:
    """`root` is the cache's folder."""
    with suppress(OSError):  # Not worth failing a cell for.
        (path := _file(root)).parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write("".join(step.model_dump_json() + "\n" for step in steps))


class Pace:
    def __init__(self, root: Path) -> None:
        timed: dict[str, deque[Step]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        path = _file(root)
        for line in path.read_bytes().splitlines() if path.is_file() else []:
            with suppress(ValidationError):  # A kill may cut a line short.
                step = Step.model_validate_json(line)
                timed[step.work].append(step)
        self._fits = {work: _Fit(list(steps)) for work, steps in timed.items()}

    def has_timed(self, step: Step) -> bool:
        return step.work in self._fits

    def seconds(self, step: Step) -> float:
        ratio = self._fits[step.work].ratio(step) if self.has_timed(step) else 1
        return max((step.expected + _BRIEF_SECONDS) * ratio - _BRIEF_SECONDS, 0.01)


def current_pace(root: Path) -> Pace:
    """It is fitted again only once more has been timed."""
    return _pace_at(root, _file(root).stat().st_size if _file(root).is_file() else 0)


@lru_cache(maxsize=1)
def _pace_at(root: Path, size: int) -> Pace:
    return Pace(root)


class Timeline:
    """When some jobs would end on a machine, where each takes the cores that are free first."""

    def __init__(self, cores: int) -> None:
        self._free_at = [0.0] * cores
        self._ends: dict[str, float] = {}

    @property
    def end(self) -> float:
        return self._free_at[-1]

    def start(self, threads: int, after: Iterable[str] = ()) -> float:
        """When the next job could start."""
        return max(self._free_at[:threads] + [self._ends.get(name, 0) for name in after])

    def add(self, name: str, end: float, threads: int) -> None:
        self._ends[name] = end
        self._free_at = sorted(self._free_at[threads:] + [end] * len(self._free_at[:threads]))


class _Fit:
    """It follows the trends among similar steps, and returns to their level far from them all."""

    def __init__(self, steps: list[Step]) -> None:
        places = [step.position() for step in steps]
        self._names = list({name for place in places for name in place})
        self._places = np.array([[place.get(name, 0) for name in self._names] for place in places])
        ratios = [(one.taken + _BRIEF_SECONDS) / (one.expected + _BRIEF_SECONDS) for one in steps]
        covariance = np.array([self._covariance(place) for place in places])
        self._weights = np.linalg.solve(covariance + _NOISE**2 * np.eye(len(steps)), np.log(ratios))

    def ratio(self, step: Step) -> float:
        return math.exp(self._covariance(step.position()) @ self._weights)

    def _covariance(self, place: dict[str, float]) -> NDArray[np.float64]:
        known = [place.get(name, 0) for name in self._names]
        new = sum(value**2 for name, value in place.items() if name not in self._names)
        distances = np.square(self._places - known).sum(axis=1) + new
        return _LEVEL**2 + _BY_TRAITS**2 * np.exp(-distances / 2)


@cache
def machine_name() -> str:
    from llvmlite.binding import get_host_cpu_name

    return f"{platform.machine()} {get_host_cpu_name()}, {psutil.cpu_count()} cores"


@cache
def _file(root: Path) -> Path:
    """Machines that share a cache each have their own, and an upgrade starts afresh."""
    return root / "pace" / f"{make_key(machine_name(), version('kovec'))}.jsonl"
