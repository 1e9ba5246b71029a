"""The time and memory of every command and public function, at three sizes of input.

python -m tests.speed.commands inputs FOLDER --text SOURCE    # once; SOURCE has 20 MB of prose
python -m tests.speed.commands all FOLDER [--only PATTERN]    # for_mteb needs MTEB
python -m tests.speed.commands targets FOLDER
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import chdir, redirect_stderr, suppress
from functools import partial
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import psutil

import kovec
from kovec.encoders.embedding import Embedding


class Size(NamedTuple):
    paragraphs: int
    words: int
    runs: int


SIZES = {
    "small": Size(100, 1_000, 2),
    "usual": Size(4_000, 20_000, 4),
    "tenfold": Size(40_000, 200_000, 40),
}
DIMENSIONS = 100
STUDY = """
evalsets = ["wordsim-ko", "analogy-ko"]
[corpus]
sources = "{text}"
[[grid]]
{grid}
"""
SEARCH = """
evalsets = ["wordsim-ko-dev"]
[corpus]
sources = "text.txt"
[[grid]]
engine = "native"
min_count = 1
[search]
trials = 4
shares = []
ranges = {window = {low = 2, high = 10}}
"""

# Each runs in a size's folder. NEW is an empty folder and RUN is a run. Those that prepare or
# train on text.txt start with an empty cache. KorSTS and KorQuAD are downloaded on first use.
COMMANDS = [
    "--help",
    "init NEW/study.toml",
    "sets",
    "fetch demo-wiki",
    "cache",
    "clean text.txt",
    "tokenize",
    "prepare study.toml",
    "run study.toml --out NEW",
    "run runs.toml --out out --dry-run",
    "train text.txt --minutes 1 --out NEW/model",
    "search search.toml --out NEW",
    "status out",
    "report out --out NEW",
    "compare vector_size=8 vector_size=16 --in out",
    "compare vectors.bin saved",
    "score vectors.bin",
    "score saved --set korsts-dev",
    "score saved --set korquad-dev",
    "export saved NEW/vectors.bin",
    "neighbors vectors.bin 서울",
    "neighbors saved 서울",
    "neighbors RUN 년",
    "neighbors out 년",
    "analogy saved 왕 여왕 남자",
    "map saved 왕:여왕 남자:여자 --out NEW/map.png",
]
_OF_A_FOLDER = (
    "status scores sections items shared_scores ranking overall recommendations effects claims "
    "predictions summary figures load"
)
FUNCTIONS = [
    "init(NEW / 'study.toml')",
    "sets()",
    "fetch('demo-wiki')",
    "cache_usage()",
    "prune_cache(['unfinished'])",
    "list(clean('text.txt'))",
    "list(tokenize(texts))",
    "[list(tokenize(text)) for text in texts[::10]]",
    "prepare('study.toml')",
    "run('study.toml', NEW)",
    "dry_run('runs.toml', 'out')",
    *(f"{name}('out')" for name in _OF_A_FOLDER.split()),
    "train('text.txt', NEW / 'model', minutes=1)",
    "search('search.toml', NEW)",
    "heat_map('grid', 'vector_size', 'window')",
    "report('out', NEW)",
    "compare('out', 'vector_size=8', 'vector_size=16')",
    "load('vectors.txt')",
    "load('vectors.bin')",
    "load('saved')",
    "load_vectors('saved')",
    "model.encode(texts)",
    "[model.encode(text) for text in texts[::10]]",
    "model.save(NEW)",
    "export(model, NEW / 'vectors.txt')",
    "score(model)",
    "score(model, 'korsts-dev')",
    "score(model, 'korquad-dev')",
    "for_mteb(model)",
    "compare_vectors(model, model)",
    "neighbors(model, '서울')",
    "analogy(model, '왕', '여왕', '남자')",
    "word_map(model, section='capital')",
]
_NEEDS_EMPTY_CACHE = re.compile("^(prepare|run).*study.toml|^train|^search")


def write_inputs(folder, size, source):
    from kovec.evaluations.loading import OWN_SETS, load_set

    paragraphs = list(islice(kovec.clean(source), size.paragraphs))
    (folder / "text.txt").write_text("\n".join(paragraphs), "utf-8")
    (folder / "short.txt").write_text("\n".join(paragraphs[:300]), "utf-8")
    seeds = list(range(1, size.runs // 2 + 1))
    windows = [*seeds, len(seeds) + 1]
    for name, text, grid in [
        ("study.toml", "text.txt", 'engine = "native"'),
        ("grid.toml", "short.txt", f"vector_size = [8, 16]\nmin_count = 1\nwindow = {windows}"),
        ("runs.toml", "short.txt", f"vector_size = [8, 16]\nmin_count = 1\nseed = {seeds}"),
    ]:
        (folder / name).write_text(STUDY.format(text=text, grid=grid), "utf-8")
    (folder / "search.toml").write_text(SEARCH, "utf-8")
    kovec.run(folder / "runs.toml", folder / "out")
    kovec.run(folder / "grid.toml", folder / "grid")

    tested = [word for name in OWN_SETS for item in load_set(name).words for word in item]
    met = [token for sentence in kovec.tokenize(paragraphs) for token in sentence]
    invented = [f"말{number}" for number in range(size.words)]
    words = list(dict.fromkeys(["서울", "왕", "여왕", "남자", "여자", *tested, *met, *invented]))
    vectors = np.random.default_rng(0).normal(0, 0.3, (size.words, DIMENSIONS))
    model = kovec.load(Embedding(words[: size.words], vectors.astype(np.float32)))
    model.save(folder / "saved")
    for name in ("vectors.txt", "vectors.bin"):
        kovec.export(model, folder / name)


def first_run():
    return min(Path("out/runs").iterdir())


def command(line, new=None):
    arguments = line.replace("NEW", str(new)).replace("RUN", str(first_run())).split()
    with Path("text.txt").open("rb") as text:
        program = [sys.executable, "-m", "kovec", *arguments]
        done = subprocess.run(program, stdin=text, capture_output=True)
    if done.returncode:
        raise SystemExit(f"kovec {line}: {done.stderr.decode()}")


def function(code, names, new):
    with redirect_stderr(StringIO()):
        eval(code, names | {"NEW": new})


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measured(case, work):
    """Seconds, and the most megabytes that this process and its children held beyond its own."""
    own, ended, held = psutil.Process(), threading.Event(), []

    def sample():
        while not held or not ended.wait(0.05):
            with suppress(psutil.Error):
                held.append(sum(one.memory_info().rss for one in [own, *own.children(True)]))

    with tempfile.TemporaryDirectory() as new, tempfile.TemporaryDirectory() as cache:
        sampler = threading.Thread(target=sample)
        sampler.start()
        with mock.patch.dict(
            os.environ, {"KOVEC_CACHE": cache} if _NEEDS_EMPTY_CACHE.match(case) else {}
        ):
            try:
                taken = seconds(partial(work, Path(new)))
            finally:
                ended.set()
    sampler.join()
    return taken, (max(held) - held[0]) / 1e6


def time_all(folder, only):
    names = {}
    for size in SIZES:
        names[size] = {name: getattr(kovec, name) for name in kovec.__all__} | {
            "model": kovec.load(folder / size / "saved"),
            "texts": (folder / size / "text.txt").read_text("utf-8").split("\n"),
        }
    print(f"| | {' | '.join(SIZES)} | Growth |")
    for case in filter(re.compile(only).search, [*(f"kovec {c}" for c in COMMANDS), *FUNCTIONS]):
        line, figures = case.removeprefix("kovec "), []
        # A function's first call imports and compiles, so it is not counted.
        for size in SIZES if line != case else ["small", *SIZES]:
            work = partial(command, line) if line != case else partial(function, case, names[size])
            with chdir(folder / size):
                figures.append(measured(line, work))
        cells = " | ".join(f"{taken:.2f} s, {memory:.0f} MB" for taken, memory in figures[-3:])
        print(f"| `{case}` | {cells} | {figures[-1][0] / figures[-2][0]:.1f} |", flush=True)


def time_targets(folder):
    from gensim.models import KeyedVectors

    def medians(works, rounds):
        """In turns, so that a drift in the machine's speed reaches all alike."""
        times = [[seconds(work) for work in works.values()] for _ in range(rounds)]
        return dict(zip(works, map(statistics.median, zip(*times, strict=True)), strict=True))

    lines = ["--help", "neighbors vectors.txt 서울", "neighbors RUN 년", "neighbors saved 서울"]
    works = {f"kovec {line}": partial(command, line) for line in lines}
    importing = partial(subprocess.check_call, [sys.executable, "-c", "import gensim"])
    with chdir(folder / "small"):
        times = medians({"import gensim": importing, **works}, 5)
    for name, taken in times.items():
        print(f"{name}: {taken:.2f} s, {taken / times['import gensim']:.2f} of importing gensim")
    path = str(folder / "usual" / "vectors.txt")
    readers = {"kovec": kovec.load, "gensim": KeyedVectors.load_word2vec_format}
    ours, theirs = medians(
        {name: partial(read, path) for name, read in readers.items()}, 3
    ).values()
    print(f"reading text vectors: {ours:.2f} s, {theirs / ours:.1f} times as fast as gensim")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["inputs", "all", "targets"])
    parser.add_argument("folder", type=Path, help="holds the inputs and a cache of their own")
    parser.add_argument("--text", help="any source of Korean prose")
    parser.add_argument("--only", default="", help="a regular expression for the cases")
    options = parser.parse_args()
    folder = options.folder.absolute()
    os.environ["KOVEC_CACHE"] = str(folder / "cache")
    if options.what == "all":
        time_all(folder, options.only)
    elif options.what == "targets":
        time_targets(folder)
    elif not options.text:
        parser.error("inputs needs --text")
    else:
        for name, size in SIZES.items():
            if not (folder / name / "vectors.bin").exists():
                (folder / name).mkdir(parents=True, exist_ok=True)
                write_inputs(folder / name, size, options.text)


if __name__ == "__main__":
    main()
