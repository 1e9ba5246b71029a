"""A search in rounds. Optuna proposes and prunes the trials, and a Runner runs each round."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from kovec.analysis.estimator import Estimator
from kovec.errors import KovecError
from kovec.evaluations.metrics import Blank
from kovec.keys import make_key
from kovec.progress import counted, duration, notice
from kovec.running.cells import Cell
from kovec.running.runner import Runner
from kovec.store.records import SearchRecord, Setting
from kovec.store.results import Run

try:
    import optuna
except ImportError as error:
    raise KovecError("kovec search needs the search extra: pip install '.[search]'") from error

Chosen = dict[str, Setting]

# One trial in so many goes on to the next share.
_HALVING = 3
_RANDOM_AT_FIRST = 8
_FEWEST_IN_A_ROUND = 4
# So many proposals in a row that repeat a trial, or cannot run, show that the ranges are used up.
_MOST_REPEATS, _REPEATS_BEFORE_RANDOM = 200, 3
_MOST_TOO_SLOW = 5


class _OutOfTime(Exception):
    pass


@dataclass
class Trial:
    """The first is the starting setting, which has chosen nothing and is never dropped."""

    number: int
    chosen: Chosen
    asked: optuna.Trial | None = None
    # On each share so far: its run, and its mean lead over the starting setting.
    runs: list[Run] = field(default_factory=list)
    gains: list[float] = field(default_factory=list)
    state: str = "waiting"
    # By the number of their share.
    cells: dict[int, Cell] = field(default_factory=dict)


@dataclass
class Search:
    runner: Runner
    # The metric of each of its sets, by name.
    metrics: Mapping[str, str]
    # A list of choices, or something with `low`, `high` and `log`.
    ranges: Mapping[str, Any]
    # Rising, to 1.
    shares: list[float]
    cell_of: Callable[[Chosen, float], Cell]
    # All that was decided so far. A search resumes by going through its rounds again.
    record: SearchRecord
    # It is called with each round's cells, before they run.
    on_cells: Callable[[list[Cell]], None]
    trials: list[Trial] = field(default_factory=list)

    def __post_init__(self) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        pruner = optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=_HALVING)
        self._study = optuna.create_study(direction="maximize", pruner=pruner)
        self._distributions = {name: _distribution(one) for name, one in self.ranges.items()}
        # The last round's time, over what this machine's pace says of it.
        self._slowness = 1.0
        self.trials = [Trial(0, {})]

    def run(self, trials: int | None, seconds: float | None, started: float) -> None:
        """Within a budget of trials, of seconds, or both. `started` is by time.monotonic."""
        record, self._origin = self.record, started - self.record.seconds
        self._budget = math.inf if seconds is None else seconds
        alone = self.runner.seconds([self._cell(self.trials[0], len(self.shares) - 1)])
        if alone > self._budget and not record.rounds:
            notice(f"The budget is too small: the start alone may take {duration(alone)}.")
        for numbers in record.rounds:
            self._play(numbers)
        self._restore_trials(len(record.trials))
        while True:
            self.save()
            numbers = self._plan(trials, self._budget - record.seconds)
            record.rounds += [numbers] * bool(numbers)
            self.save()
            if not numbers:
                return
            spent = f"{duration(record.seconds)} spent"
            notice(f"Round {len(record.rounds)}: {counted(len(record.trials), 'trial')}, {spent}")
            self._play(numbers)

    def save(self) -> None:
        self.record.seconds = time.monotonic() - self._origin
        self.runner.out.write_search(self.record)

    @property
    def winner(self) -> Trial:
        """The best on the whole corpus. Of equals it is the earliest, so the start keeps a tie."""
        finished = [trial for trial in self.trials if trial.state == "finished"]
        return max(finished, key=lambda trial: trial.gains[-1])

    def _plan(self, most: int | None, seconds: float) -> list[int]:
        """The next round: the trials that go on to a larger share, and then new ones."""
        start, *others = self.trials
        taken = [start] if start.state == "waiting" else []
        waiting = [trial for trial in others if trial.state == "waiting"]
        for trial in sorted(waiting, key=lambda t: (len(t.gains), t.gains[-1:]), reverse=True):
            taken += [trial] * self._fits([*taken, trial], seconds)
        room = max(_FEWEST_IN_A_ROUND, 3 * self.runner.cores // self._cell(start, 0).threads)
        room = room if most is None else min(room, most - len(others))
        proposals, too_slow = self._proposals(), 0
        while room > 0 and too_slow < _MOST_TOO_SLOW and (new := next(proposals, None)):
            if self._fits([*taken, new], seconds):
                taken.append(new)
                self.trials.append(new)
                self.record.trials.append(new.chosen)
                room -= 1
            else:
                self._end(new, "failed")
                too_slow += 1
        return [trial.number for trial in taken]

    def _proposals(self) -> Iterator[Trial]:
        known, repeats = {self._cell(trial, 0).run for trial in self.trials}, 0
        while repeats < _MOST_REPEATS:
            # A sampler that is seeded only once would repeat its first trials on resuming.
            seed = int(make_key(self.record.key, len(self.trials), len(known), repeats)[:7], 16)
            self._study.sampler = (
                optuna.samplers.TPESampler(n_startup_trials=_RANDOM_AT_FIRST, seed=seed)
                if repeats < _REPEATS_BEFORE_RANDOM
                else optuna.samplers.RandomSampler(seed)
            )
            asked = self._study.ask(self._distributions)
            chosen = {name: self._rounded(name, value) for name, value in asked.params.items()}
            trial = Trial(len(self.trials), chosen, asked)
            try:
                run = self._cell(trial, 0).run
            except KovecError:  # Values that are each allowed may not go together.
                run = ""
            if run and run not in known:
                known.add(run)
                repeats = 0
                yield trial
            else:
                self._end(trial, "failed")
                repeats += 1

    def _rounded(self, name: str, value: Setting) -> Setting:
        """Three digits are enough to tell settings apart, and can be read in a table."""
        span = self.ranges[name]
        if isinstance(span, list) or not isinstance(value, float):
            return value
        return min(max(float(f"{value:.3g}"), span.low), span.high)

    def _fits(self, trials: list[Trial], seconds: float) -> bool:
        """Whether there is time for these, and then to take the last to the whole corpus."""
        if seconds == math.inf:
            return True
        start, last = self.trials[0], trials[-1]
        rounds = [[self._cell(trial, len(trial.gains)) for trial in trials]]
        for step in range(1, len(self.shares)):
            going_on = [t for t in (start, last) if len(t.gains) + step < len(self.shares)]
            rounds.append([self._cell(trial, len(trial.gains) + step) for trial in going_on])
        return self._slowness * sum(map(self.runner.seconds, rounds)) <= seconds

    def _restore_trials(self, last: int) -> None:
        for chosen in self.record.trials[len(self.trials) - 1 : last]:
            self._study.enqueue_trial(chosen)
            asked = self._study.ask(self._distributions)
            self.trials.append(Trial(len(self.trials), chosen, asked))

    def _play(self, numbers: list[int]) -> None:
        """If the time runs out on the way, the round keeps only the trials that are done."""
        self._restore_trials(max(numbers, default=0))
        trials = [self.trials[n] for n in numbers if self.trials[n].state == "waiting"]
        if not trials:
            return
        cells = [self._cell(trial, len(trial.gains)) for trial in trials]
        by_run = {job.cell.run: job for job in self.runner.jobs(cells)}
        jobs = {trial.number: by_run[cell.run] for trial, cell in zip(trials, cells, strict=True)}

        def on_cell() -> None:
            self.save()
            if self.record.seconds > self._budget and (0 not in jobs or jobs[0].is_done()):
                raise _OutOfTime

        started, expected = time.monotonic(), self.runner.seconds(cells)
        try:
            runs = self.runner.run(cells, lambda: self.on_cells(cells), on_cell)
        except _OutOfTime:
            numbers[:] = [number for number, job in jobs.items() if job.is_done()]
            self._play(numbers)
            return
        if expected and self.runner.scheduler:  # Its workers' pace is not known here.
            self._slowness = (time.monotonic() - started) / expected
        for trial, run in zip(trials, runs, strict=True):
            trial.runs.append(run)
            self._score(trial, run)
        scored = [trial for trial in trials if trial.state == "waiting"]
        # The pruner sets a trial against those before it, so the best of a round comes first.
        for trial in sorted(scored, key=lambda trial: -trial.gains[-1]):
            if len(trial.gains) == len(self.shares):
                self._end(trial, "finished")
            elif trial.asked:
                trial.asked.report(trial.gains[-1], _HALVING ** (len(trial.gains) - 1))
                if trial.asked.should_prune():
                    self._end(trial, "dropped")

    def _score(self, trial: Trial, run: Run) -> None:
        """Its lead is on the items that both can be given, so leaving out words gains nothing."""
        share, start = self.shares[len(trial.gains)], self.trials[0].runs[len(trial.gains)]
        leads, problem = [], run.failure
        for one in self.runner.sets if not problem else ():
            pair = [run.outcomes[one.name]], [start.outcomes[one.name]]
            gap = Estimator(one, self.metrics[one.name]).difference([pair])
            if isinstance(gap, Blank):
                problem = f"it has no score on {one.name}: {gap.reason}"
            else:
                leads.append(gap.first - gap.second)
        if not problem:
            trial.gains.append(fmean(leads))
        elif trial.number:
            self._end(trial, "failed")
        else:
            advice = ". That is on a part of the corpus: give larger search.shares, or []"
            raise KovecError(f"the starting setting failed: {problem}{advice * (share < 1)}")

    def _end(self, trial: Trial, state: str) -> None:
        trial.state, states = state, optuna.trial.TrialState
        if trial.asked and state == "finished":
            self._study.tell(trial.asked, trial.gains[-1])
        elif trial.asked:
            self._study.tell(
                trial.asked, state=states.PRUNED if state == "dropped" else states.FAIL
            )

    def _cell(self, trial: Trial, step: int) -> Cell:
        if step not in trial.cells:
            trial.cells[step] = self.cell_of(trial.chosen, self.shares[step])
        return trial.cells[step]


def _distribution(given: Any) -> optuna.distributions.BaseDistribution:
    kinds = optuna.distributions
    if isinstance(given, list):
        return kinds.CategoricalDistribution(given)
    kind = kinds.FloatDistribution if isinstance(given.low, float) else kinds.IntDistribution
    return kind(given.low, given.high, log=given.log)
