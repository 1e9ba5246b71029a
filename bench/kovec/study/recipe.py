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
from kovec.running.pace import Timeline
from kovec.study.preview import likely_work

# A member of an ensemble, as a study gives it.
Member = dict[str, Any]

# Below this, a corpus is too small to show most words in enough contexts.
TINY_TOKENS = 300_000
_SMALL_TOKENS = 3_000_000
_TOKENS_FOR_FIVE_EPOCHS = 36_000_000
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
    """The count model comes first, and the one to go without comes last."""
    tokens, is_large = corpus.tokens, corpus.tokens > _SMALL_TOKENS
    min_count = 5 if is_large else 3 if tokens > TINY_TOKENS else 1
    size = 300 if is_large else 100
    axes = min(size, max(corpus.vocabulary_size(min_count) // 4, 1))
    trained = {
        "vector_size": max(size, math.ceil((least_size - axes) / 2)),
        "min_count": min_count,
        "engine": "native-shared",
        "window": 10,
        "sample": 1e-4 if is_large else 1e-3,
        "learning_rate": 0.05,
        "epochs": _most_epochs(tokens),
    }
    cbow = trained | {"position_weights": True, "negative": 23}
    counted = {"vector_size": axes, "min_count": min_count, "sample": 1e-5 if is_large else 1e-3}
    return [
        {"model": "ppmi-svd", "window": 10, **counted},
        {"model": "fasttext", "objective": "cbow", "min_n": 2, "max_n": 3, **cbow},
        {"model": "cbow", **cbow},
        {"model": "skipgram", **trained},
    ]


def _most_epochs(tokens: int) -> int:
    """More would fit the rare words' few contexts too closely, which lowers the scores."""
    return min(max(round(5 * math.sqrt(_TOKENS_FOR_FIVE_EPOCHS / tokens)), 5), 30)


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


def fit_to_time(
    recipe: CorpusRecipe, deadline: float, cores: int, size: int, steered: bool
) -> Recipe:
    """Each member is timed for a moment on this corpus, and gets the epochs that there is time for.

    `deadline` is by `time.monotonic`, and the members will have at least `size` dimensions in all.
    """
    statistics = recipe.prepare()
    corpus = EncodedCorpus.open(recipe.entry.path, recipe.settings)
    counted, *trained = members_for(statistics, size)
    # The count model has one thread. With a core for each member, that one is its own.
    spare = min(cores - (cores > len(trained)), statistics.tokens // _TOKENS_FOR_A_THREAD)
    for at, member in enumerate(trained):
        member["threads"] = max(math.ceil((spare - at) / len(trained)), 1)
    with ThreadPoolExecutor(min(cores, len(trained))) as pool:
        timings = list(pool.map(lambda member: _timed(model_of(member), corpus), trained))

    words = statistics.vocabulary_size(counted["min_count"])
    extent = CorpusSize(statistics.tokens, words, recipe.settings.unit)
    usual = model_of(trained[1] | {"epochs": 1}).cost(extent).seconds / trained[1]["threads"]
    counting = model_of(counted).cost(extent).seconds * min(
        timings[1].epoch / usual, _MOST_SLOWNESS
    )

    def planned(number: int, epochs: int) -> Recipe:
        members = [counted, *(member | {"epochs": epochs} for member in trained[:number])]
        times = [timing.start_up + epochs * timing.epoch for timing in timings[:number]]
        numbers = words * sum(member["vector_size"] for member in members)
        joins = 1 + steered * len(weighings(members))
        finishing = _FINISHING_SECONDS + joins * numbers * _FINISHING_SECONDS_FOR_A_NUMBER
        return Recipe(members, _side_by_side([counting, *times], cores) + finishing)

    # From the best to the quickest. The last member is worth more than the later epochs.
    most, left = trained[0]["epochs"], (deadline - time.monotonic()) * _PLANNED
    recipes = [planned(len(trained), epochs) for epochs in range(most, most // 2, -1)]
    recipes += [planned(len(trained) - 1, epochs) for epochs in range(most, 0, -1)]
    return next((one for one in recipes if one.seconds <= left), recipes[-1])


def _side_by_side(seconds: list[float], cores: int) -> float:
    """How long these jobs take, if the longest start first."""
    timeline = Timeline(cores)
    for job in sorted(seconds, reverse=True):
        timeline.add("", timeline.start(1) + job, 1)
    return timeline.end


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
