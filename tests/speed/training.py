"""The native engines against gensim: `python -m tests.speed.training SOURCE...`.

Every measurement has a fresh process, and only its epochs are timed. gensim and Numba are
imported inside functions, so that neither counts in the other's memory.
"""

import argparse
import math
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from kovec.models.base import Workspace, model_of
from tests.corpus.prepared import prepare_corpus

TUNED = {"negative": 23, "sample": 1e-4, "learning_rate": 0.05}
CASES = {
    "skipgram": {"model": "skipgram"},
    "cbow": {"model": "cbow"} | TUNED,
    "cbow-positions": {"model": "cbow", "position_weights": True} | TUNED,
    "fasttext-cbow": {"model": "fasttext", "objective": "cbow"} | TUNED,
    "fasttext-skipgram": {"model": "fasttext"},
}
ENGINES = ["native", "native-shared"]
HEADINGS = [
    *("Case", "Engine", "gensim, s", "One thread, s", "Speed-up"),
    *("Two threads: median", "Worst", "Peak MB", "With two threads", "gensim's MB"),
]


class Run(NamedTuple):
    epochs: list[float]
    megabytes: float


def timed(owner, name, seconds):
    function = getattr(owner, name)

    def wrapper(*arguments, **options):
        started = time.perf_counter()
        result = function(*arguments, **options)
        seconds.append(time.perf_counter() - started)
        return result

    setattr(owner, name, wrapper)


def run_gensim(corpus, settings, seconds):
    from kovec.models.kernels.gensim_training import Sentences, untrained_model

    model, words = untrained_model(corpus, settings)
    model.syn1neg.fill(0)  # Page faults belong to the start, as they do for the native engines.
    timed(model, "_train_epoch", seconds)
    sentences = Sentences(corpus, words, lambda given: None)
    model.train(sentences, total_words=len(corpus.ids), epochs=settings.epochs)


def run_native(corpus, settings, seconds):
    from kovec.models.kernels.native import trainer

    timed(trainer, "_train_epoch", seconds)
    settings.train(corpus, Workspace())


def measure(options, settings):
    whole, seconds = prepare_corpus(options.sources), []
    offsets = whole.offsets[: max(round(len(whole.offsets) * options.share), 2)]
    corpus = replace(whole, ids=whole.ids[: offsets[-1]], offsets=offsets)
    run = run_gensim if settings["engine"] == "gensim" else run_native
    with threadpool_limits(1):
        run(corpus, model_of(settings), seconds)
    # On Linux, where getrusage would include the parent's peak.
    kilobytes = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    return Run(seconds, int(kilobytes) * 1024e-6)


def in_fresh_process(options, settings):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, options, settings).result()


def rows_of(case, options):
    settings = CASES[case] | {"vector_size": options.size, "window": options.window}
    plain = {"engine": "gensim", "position_weights": False, "epochs": 1}
    unmeasured = Run([math.nan], math.nan)
    gensim = unmeasured if options.without_gensim else in_fresh_process(options, settings | plain)
    for engine in options.engines if case in ("skipgram", "cbow") else ["native-shared"]:
        chosen = settings | {"engine": engine, "epochs": options.epochs}
        # Two threads go first, so that compiling is not in the peak that is shown.
        two, one = (in_fresh_process(options, chosen | {"threads": count}) for count in (2, 1))
        seconds = median(one.epochs)
        yield [
            *(case, engine, f"{gensim.epochs[0]:.2f}", f"{seconds:.2f}"),
            f"{gensim.epochs[0] / seconds:.1f}×",
            *(f"{seconds / pick(two.epochs):.2f}×" for pick in (median, max)),
            *(f"{run.megabytes:,.0f}" for run in (one, two, gensim)),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sources", nargs="+", type=Path)
    add("--cases", nargs="+", choices=CASES, default=list(CASES))
    add("--engines", nargs="+", choices=ENGINES, default=ENGINES, help="for plain word2vec")
    add("--window", type=int, default=10)
    add("--size", type=int, default=300)
    add("--epochs", type=int, default=5, help="timings of each native engine; gensim has one")
    add("--share", type=float, default=1.0, help="of the text; the vocabulary stays whole")
    add("--without-gensim", action="store_true", help="which takes most of the time")
    options = parser.parse_args()
    prepare_corpus(options.sources)
    print(*HEADINGS, sep=" | ")
    for case in options.cases:
        for cells in rows_of(case, options):
            print(*cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
