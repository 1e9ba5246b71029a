"""The part of a study that one command runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from kovec.analysis.selectors import Selector, is_level, wanted_settings
from kovec.analysis.variants import show_level
from kovec.errors import KovecError, did_you_mean
from kovec.running.job import Job

_MOST_SHARDS = 10_000


@dataclass(frozen=True)
class Share:
    """The cells that match any of `only`, and of those the Ith of N shards."""

    only: Sequence[Selector] = ()
    shard: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if self.shard and not 1 <= self.shard[0] <= self.shard[1] <= _MOST_SHARDS:
            raise KovecError(f"--shard: {self.shard[0]}/{self.shard[1]} is not one of 1/N to N/N")
        for selector in self.only:  # A mistyped one is refused before a corpus is prepared.
            wanted_settings(selector)

    def of(self, jobs: list[Job]) -> list[Job]:
        matched = {job.cell.run for selector in self.only for job in _matching(jobs, selector)}
        some = [job for job in jobs if job.cell.run in matched or not self.only]
        chosen = {job.cell.run for job in (_dealt(some, *self.shard) if self.shard else some)}
        # A function may have changed, so every share scores it rather than report its old scores.
        return [job for job in jobs if job.cell.run in chosen or job.cell.in_process]


def _matching(jobs: list[Job], selector: Selector) -> list[Job]:
    for name, level in wanted_settings(selector).items():
        settings = [job.cell.record.settings for job in jobs]
        known = dict.fromkeys(show_level(one[name]) for one in settings if name in one)
        if not known:
            names = {other for one in settings for other in one}
            hint = "; use min_count" if name == "vocab_size" else did_you_mean(name, names)
            raise KovecError(f"--only {selector}: these cells have no setting {name}{hint}")
        jobs = [job for job in jobs if is_level(job.cell.record.settings.get(name), level)]
        if not jobs:
            raise KovecError(
                f"--only {selector}: no cell matches; {name} can be {', '.join(known)}"
            )
    return jobs


def _dealt(jobs: list[Job], number: int, shards: int) -> list[Job]:
    # By the models' own costs and not this machine's pace, so that every machine deals alike.
    loads, dealt = [0.0] * shards, {}
    for job in sorted(jobs, key=lambda job: (-job.cost.seconds, job.cell.run)):
        if job.vectors.key not in dealt:
            dealt[job.vectors.key] = lightest = loads.index(min(loads))
            inputs = job.cell.ancestors().values()
            loads[lightest] += job.cost.seconds + sum(one.cost().seconds for one in inputs)
    return [job for job in jobs if dealt[job.vectors.key] == number - 1]
