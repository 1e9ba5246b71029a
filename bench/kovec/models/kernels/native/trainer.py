"""Training from start to end: jobs, epochs, threads and progress."""

import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.embedding import Embedding
from kovec.errors import KovecError
from kovec.models.base import Workspace
from kovec.models.kernels.native import lanes, updates
from kovec.models.kernels.native.copies import Copies, uses_of_copied_rows
from kovec.models.kernels.native.ngrams import Composer, Ngrams
from kovec.models.kernels.native.sampling import (
    Steps,
    Text,
    Windows,
    alias_table,
    cut_steps,
    draw_negatives,
    keep_thresholds,
    plan_windows,
)
from kovec.models.kernels.native.weights import Checkpoint, Elapsed, Weights, padded_zeros
from kovec.models.word2vec import FINAL_LEARNING_RATE, NegativeSampling
from kovec.progress import Progress

# The most pairs that one draw of negatives serves in `native-shared`. A window with more context
# words is cut into several steps. More would shift scores at wide windows: see docs/engines.md.
MAX_PAIRS_PER_DRAW = 8

# The learning rate falls from job to job, so a job is at most as long as gensim's.
_MAX_JOB_TOKENS = 10_000
# Wider windows, more negatives and very long vectors shorten a job, which keeps its plan to a few
# megabytes and Ctrl-C prompt.
_MAX_JOB_OUTPUTS = 600_000
# Less training than this is cheaper to repeat than to save.
CHECKPOINT_SECONDS = 10.0
_PROGRESS_SECONDS = 0.2


class Schedule:
    """What all threads share: the jobs of an epoch, and the tables that they draw from."""

    def __init__(self, corpus: EncodedCorpus, settings: NegativeSampling) -> None:
        self.settings = settings
        self.tokens = len(corpus.ids)
        cost = settings.window * (1 + settings.negative) * -(-settings.vector_size // 1000)
        # Lanes need a long job, to lie in different sentences.
        most = _MAX_JOB_TOKENS if settings.in_lanes else max(_MAX_JOB_OUTPUTS // cost, 1)
        self.job_tokens = min(most, _MAX_JOB_TOKENS)
        self.job_starts = range(0, self.tokens, self.job_tokens)

        self.words = settings.words(corpus)
        counts = corpus.counts[: len(self.words)]
        self.ngrams = Ngrams(self.words, counts, settings.scheme)
        self.negatives = alias_table(counts)
        self._thresholds = keep_thresholds(counts, settings.sample)
        # Numba compiles afresh for each kind of array, so make them the kind that files give.
        self._ids = np.ascontiguousarray(corpus.ids, dtype=np.int32).view()
        self._offsets = np.ascontiguousarray(corpus.offsets, dtype=np.int64).view()
        self._ids.flags.writeable = self._offsets.flags.writeable = False

        in_job = min(self.job_tokens / corpus.counts.sum(), 1)
        centres = counts * in_job * (self._thresholds / 2**32)
        self.copied = uses_of_copied_rows(centres, self.ngrams.parts, settings)
        self.shared_rows = self.ngrams.input_rows, len(self.words), len(self.copied[2])

    def initial_weights(self) -> Weights:
        """The shared rows, and after them room for the threads' copies."""
        lengths = [
            shared + (self.settings.threads - 1) * len(copied)
            for shared, copied in zip(self.shared_rows, self.copied, strict=True)
        ]
        return Weights.initial(lengths, self.settings)

    def randomness(self, epoch: int) -> tuple[Text, np.uint64]:
        """The text as this epoch samples it, and the key of its negatives."""
        keys = np.random.SeedSequence([self.settings.seed, epoch]).generate_state(3, np.uint64)
        return Text(self._ids, self._offsets, self._thresholds, keys[0], keys[1]), keys[2]

    def learning_rate(self, epoch: int, position: int) -> np.float32:
        first = self.settings.learning_rate
        done = (epoch + position / self.tokens) / self.settings.epochs
        return np.float32(max(first - (first - FINAL_LEARNING_RATE) * done, FINAL_LEARNING_RATE))


class Worker:
    """One thread's buffers for one epoch. Threads share the weights without locks, as in gensim."""

    def __init__(self, schedule: Schedule, weights: Weights, epoch: int, thread: int = 0) -> None:
        settings, tokens = schedule.settings, schedule.job_tokens
        window, size = settings.window, settings.vector_size
        self.copies = [
            Copies(matrix, uses, thread, settings.threads)
            for matrix, uses in zip(weights, schedule.copied, strict=True)
        ]
        inputs, self._outputs, positions = self.copies
        parts = schedule.ngrams.parts._replace(rows=schedule.ngrams.parts.rows.copy())
        inputs.renumber(parts.rows)
        self._weights = weights._replace(positions=positions.rows)
        self._schedule, self._epoch = schedule, epoch
        self._text, self._negatives_key = schedule.randomness(epoch)
        self._windows = Windows.with_room_for(tokens, window)
        self.tokens_done = 0
        if settings.in_lanes:
            self._composer = Composer.of(parts, lanes.LANES, window, size, uncounted=0)
            self._round = lanes.Round.of(window, size)
            return
        if settings.objective == "cbow":
            self._update, self._pairs_per_step = updates.cbow, 2 * window
        elif settings.engine == "native-shared":
            self._update, self._pairs_per_step = updates.shared_skipgram, MAX_PAIRS_PER_DRAW
        else:
            self._update, self._pairs_per_step = updates.skipgram, 1
        self._composer = Composer.of(parts, 1, window, size, uncounted=1)
        self._steps = Steps.with_room_for(tokens, window, self._pairs_per_step, settings.negative)
        self._scratch = padded_zeros(updates.SCRATCH_ROWS, size)

    def run_job(self, start: int) -> None:
        schedule, settings = self._schedule, self._schedule.settings
        stop = min(start + schedule.job_tokens, schedule.tokens)
        unit = int(np.searchsorted(self._text.offsets, start, side="right")) - 1
        count, tokens = plan_windows(self._text, unit, start, stop, settings.window, self._windows)
        # Without n-grams, the inputs are numbered as the outputs are.
        self._outputs.renumber(self._windows.rows)
        rate = schedule.learning_rate(self._epoch, start)
        train = self._train_in_lanes if settings.in_lanes else self._train_in_steps
        train(self._windows.first(count), start, rate)
        for copies in self.copies:
            copies.after_job(rate)
        self.tokens_done += tokens

    def _train_in_lanes(self, windows: Windows, job: int, rate: np.float32) -> None:
        negative = self._schedule.settings.negative
        draws = lanes.draws_for(len(windows.spans), negative)
        draw_negatives(self._schedule.negatives, self._negatives_key, job, draws)
        self._outputs.renumber(draws)
        composer = self._composer.for_job(windows)
        lanes.cbow_in_lanes(self._weights, windows, draws, negative, rate, self._round, composer)

    def _train_in_steps(self, windows: Windows, job: int, rate: np.float32) -> None:
        composer, (inputs, outputs, _) = self._composer.for_job(windows), self._weights
        rows = windows.places & (composer.ring - 1) if len(composer.slots) else windows.rows
        steps = self._steps.first(cut_steps(windows, rows, self._pairs_per_step, self._steps))
        draw_negatives(self._schedule.negatives, self._negatives_key, job, steps.outputs)
        self._outputs.renumber(steps.outputs)
        if len(composer.slots):
            updates.subword_skipgram(inputs, outputs, steps, rate, self._scratch, windows, composer)
        else:
            self._update(inputs, outputs, steps, rate, self._scratch, composer.window)


def train(corpus: EncodedCorpus, settings: NegativeSampling, workspace: Workspace) -> Embedding:
    # The kernels check no bounds.
    if not corpus.vocabulary_size(settings.min_count):
        raise KovecError(f"no word occurs {settings.min_count} times or more: lower min_count")
    if corpus.offsets[0] != 0 or corpus.offsets[-1] != len(corpus.ids):
        raise KovecError("the prepared corpus is damaged: its offsets do not match its tokens")
    stopwatch = workspace.stopwatch
    with stopwatch.paused():
        _compile(settings)
    schedule = Schedule(corpus, settings)
    weights = schedule.initial_weights()

    saved = Checkpoint(workspace.checkpoint, corpus, settings) if workspace.checkpoint else None
    resumed = saved.restore(weights.first(schedule.shared_rows)) if saved else Elapsed()
    if resumed.epochs:
        stopwatch.add(resumed.seconds - stopwatch.seconds)
    last_saved = resumed.seconds
    for epoch in range(resumed.epochs, settings.epochs):
        _train_epoch(schedule, weights, epoch, workspace.progress)
        seconds = stopwatch.seconds
        if saved and epoch + 1 < settings.epochs and seconds - last_saved >= CHECKPOINT_SECONDS:
            with stopwatch.paused():
                saved.save(weights.first(schedule.shared_rows), Elapsed(epoch + 1, seconds))
            last_saved = seconds

    inputs = weights.inputs[: schedule.ngrams.input_rows, : settings.vector_size]
    del weights  # the unpadded copy takes the outputs' place in memory
    inputs = np.ascontiguousarray(inputs)
    return schedule.ngrams.embedding(inputs)


def _train_epoch(schedule: Schedule, weights: Weights, epoch: int, progress: Progress) -> None:
    """The calling thread only reports, so it is always free to take Ctrl-C."""
    settings = schedule.settings
    workers = [Worker(schedule, weights, epoch, thread) for thread in range(settings.threads)]
    starts, stopped = iter(schedule.job_starts), threading.Event()

    def work(worker: Worker) -> None:
        for start in starts:  # the GIL hands each start to one thread
            if stopped.is_set():
                return
            worker.run_job(start)

    with ThreadPoolExecutor(settings.threads) as pool:
        try:
            running = {pool.submit(work, worker) for worker in workers}
            while running:
                ended, running = wait(running, _PROGRESS_SECONDS, FIRST_EXCEPTION)
                for future in ended:
                    future.result()
                done = sum(worker.tokens_done for worker in workers)
                progress((epoch + done / schedule.tokens) / settings.epochs)
        finally:
            stopped.set()
    for worker in workers:
        for copies in worker.copies:
            copies.merge()
    if done != schedule.tokens:
        raise RuntimeError(f"an epoch trained {done:,} of {schedule.tokens:,} tokens")


def _compile(settings: NegativeSampling) -> None:
    """Run a job of one token, so that compiling, or loading the cache, is not timed."""
    bounds = np.arange(2)
    corpus = EncodedCorpus(np.zeros(1, np.int32), bounds, np.ones(1, np.int64), [""], bounds)
    schedule = Schedule(corpus, settings.model_copy(update={"min_count": 1}))
    Worker(schedule, schedule.initial_weights(), 0, settings.threads - 1).run_job(0)
