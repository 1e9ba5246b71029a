"""The recipe of `kovec train`: an ensemble that suits a corpus, and fits a time on this machine."""

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from kovec.corpus.encoded import EncodedCorpus
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.statistics import CorpusStatistics
from kovec.models.base import CorpusSize, Model, Workspace, model_of
from kovec.study.preview import likely_work

# A member of an ensemble, as a study gives it.
Member = dict[str, Any]

# Below this, a corpus is too small to show most words in enough contexts.
TINY_TOKENS = 300_000
_SMALL_TOKENS = 3_000_000
# A thread with less text than this only gets in the way of the others.
_TOKENS_FOR_A_THREAD = 500_000
_SECONDS_TO_TIME = 2.5
# On a tiny corpus, what each epoch takes to start would pass for a very slow machine.
_MOST_SLOWNESS = 10
_SAMPLE_CHARACTERS = 1_000_000
# The share of the time that is planned. The rest allows for a machine that slows down.
_PLANNED = 0.92
# Joining, scoring and saving take a fixed time, and a time for each number of the result.
_FINISHING_SECONDS, _FINISHING_SECONDS_FOR_A_NUMBER = 15, 2.5e-7
# One epoch of every member takes about this share of the time that preparing their text does.
_TRAINING_FOR_PREPARING = 0.6


class Recipe(NamedTuple):
    members: list[Member]
    # Expected, from now until the model is saved.
    seconds: float


class _Timing(NamedTuple):
    start_up: float
    epoch: float


def members_for(corpus: CorpusStatistics, least_size: int = 1) -> list[Member]:
    """The trained members come first, each with the most epochs that still help."""
    tokens = corpus.tokens
    min_count = 5 if tokens > _SMALL_TOKENS else 3 if tokens > TINY_TOKENS else 1
    size = 300 if tokens > _SMALL_TOKENS else 100
    axes = min(size, max(corpus.vocabulary_size(min_count) // 4, 1))
    size = max(size, math.ceil((least_size - axes) / 2))
    shared = {"vector_size": size, "min_count": min_count}
    cbow = shared | {
        "engine": "native-shared",
        "position_weights": True,
        "window": 10,
        "negative": 23,
        "sample": 1e-4 if tokens > _SMALL_TOKENS else 1e-3,
        "learning_rate": 0.05,
        "epochs": 30,
    }
    return [
        {"model": "fasttext", "objective": "cbow", "min_n": 2, "max_n": 3, **cbow},
        {"model": "cbow", **cbow},
        {"model": "ppmi-svd", **shared, "vector_size": axes, "sample": _count_sample(tokens)},
    ]


def weighings(members: list[Member]) -> list[list[Member]]:
    """The members as they are, and with each in turn given much more or much less weight."""
    return [members] + [
        [member | {"weight": weight} if member is chosen else member for member in members]
        for chosen in members
        for weight in (4, 0.25)
    ]


def least_seconds(recipe: CorpusRecipe, cores: int) -> float:
    """For the quickest recipe, judged from the beginning of the text."""
    paths = [source.path for source in recipe.sources]
    if prepared := recipe.cached_statistics():
        return _FINISHING_SECONDS + prepared.seconds * _TRAINING_FOR_PREPARING
    preparing = likely_work(paths, recipe.settings, _SAMPLE_CHARACTERS).seconds / cores
    return _FINISHING_SECONDS + preparing * (1 + _TRAINING_FOR_PREPARING)


def _count_sample(tokens: int) -> float:
    return 1e-5 if tokens > _SMALL_TOKENS else 1e-3


def fit_to_time(
    recipe: CorpusRecipe, deadline: float, cores: int, size: int, steered: bool
) -> Recipe:
    """Each member is timed for a moment on this corpus, and gets the epochs that there is time for.

    `deadline` is by `time.monotonic`, and the members will have at least `size` dimensions in all.
    """
    statistics = recipe.prepare()
    corpus = EncodedCorpus.open(recipe.entry.path, recipe.settings)
    *trained, counted = members = members_for(statistics, size)
    # The count model has one thread. With a third core, that one is its own.
    spare = min(cores - (cores > len(trained)), statistics.tokens // _TOKENS_FOR_A_THREAD)
    for at, member in enumerate(trained):
        member["threads"] = max(math.ceil((spare - at) / len(trained)), 1)
    with ThreadPoolExecutor(min(cores, len(trained))) as pool:
        timings = list(pool.map(lambda member: _timed(model_of(member), corpus), trained))

    words = statistics.vocabulary_size(counted["min_count"])
    extent = CorpusSize(statistics.tokens, words, recipe.settings.unit)
    usual = model_of(trained[-1] | {"epochs": 1}).cost(extent).seconds / trained[-1]["threads"]
    slowness = min(timings[-1].epoch / usual, _MOST_SLOWNESS)
    counting = model_of(counted).cost(extent).seconds * slowness
    numbers = words * sum(member["vector_size"] for member in members)
    joins = 1 + steered * len(weighings(members))
    finishing = _FINISHING_SECONDS + joins * numbers * _FINISHING_SECONDS_FOR_A_NUMBER
    left = (deadline - time.monotonic()) * _PLANNED - finishing

    # Each queue is a list of the members that run one after another, and the seconds of any other.
    pairs = list(zip(trained, timings, strict=True))
    if cores == 1:
        queues = [(pairs, counting)]
    elif cores > len(trained):
        queues = [*(([pair], 0.0) for pair in pairs), ([], counting)]
    else:
        queues = [(pairs[:-1], 0.0), (pairs[-1:], counting)]
    return Recipe(members, max(_filled(*queue, left) for queue in queues) + finishing)


def _filled(queue: list[tuple[Member, _Timing]], fixed: float, seconds: float) -> float:
    """Lower the members' epochs to what fits in these seconds, and give the time that they take."""
    fixed += sum(timing.start_up for _, timing in queue)
    for member, _ in queue:
        affordable = int((seconds - fixed) / sum(timing.epoch for _, timing in queue))
        member["epochs"] = max(min(member["epochs"], affordable), 1)
    return fixed + sum(member["epochs"] * timing.epoch for member, timing in queue)


class _SeenEnough(Exception):
    pass


def _timed(model: Model, corpus: EncodedCorpus) -> _Timing:
    """Start to train it, and stop as soon as its pace is known."""
    epochs, seen = model.settings()["epochs"], []

    def watch(share: float) -> None:
        seen.append((workspace.stopwatch.seconds, share * epochs))
        if seen[-1][0] - seen[0][0] > _SECONDS_TO_TIME and seen[-1][1] > seen[len(seen) // 3][1]:
            raise _SeenEnough

    workspace = Workspace(watch)
    with suppress(_SeenEnough):
        model.build(corpus, workspace)
    # At first it is slower, while its memory is being mapped.
    (then, before), (now, done) = seen[len(seen) // 3], seen[-1]
    # Making the vectors at the end takes about as long as making the tables at the start.
    return _Timing(2 * seen[0][0], (now - then) / (done - before))
