"""Progress and notices, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# Takes the share done, from 0 to 1.
Progress = Callable[[float], None]

_SECONDS_BETWEEN_LOG_LINES = 20


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """For a stage of some work, which takes its progress from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


class Stages:
    """The progress of work that has an unknown number of stages. It never falls."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._done = progress, 0.0

    def __call__(self, share: float) -> None:
        self._done = max(self._done, share)
        self._progress(self._done)

    def next(self) -> Progress:
        """A stage takes two thirds of what is left."""
        return part_of(self, self._done, (self._done + 2) / 3)


def notice(message: str) -> None:
    _console().print(message)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def file_size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[..., None]]:
    """Yield `advance(share, detail="")`. A log file gets a line now and then, not a bar."""
    started = logged = time.monotonic()

    def advance(share: float, detail: str = "") -> None:
        nonlocal logged
        now = time.monotonic()
        left = f"{duration((now - started) * (1 - share) / share)} left" if share > 0.002 else ""
        detail = ", ".join(filter(None, [detail, left]))
        if update:
            update(completed=share, detail=detail)
        elif now - logged > _SECONDS_BETWEEN_LOG_LINES:
            logged = now
            notice(f"{title}: {share:.0%} {detail}")

    with _bar(title) if shown and _console().is_terminal else nullcontext() as update:
        yield advance


@contextmanager
def _bar(title: str) -> Iterator[Callable[..., None]]:
    from rich import progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
        console=_console(),
        transient=True,
        # Only output that goes to the terminal too has to be printed above the bar.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield partial(bar.update, bar.add_task(title, total=1, detail=""))


@cache
def _console() -> "Console":
    from rich.console import Console  # Here, so that `kovec --help` does without it.

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
