"""Retrieval at scale, and how often its intervals hold the truth.

python -m tests.speed.searching [PASSAGES]    time and memory, with a model that costs nothing
python -m tests.speed.searching coverage      simulated on the lengths of KorQuAD's articles
"""

import json
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import kovec
from kovec.analysis.scores import score_rows
from kovec.evaluations.loading import load_set
from kovec.evaluations.outcome import Outcome
from kovec.stats.intervals import difference_estimate, weighted_sum

QUERIES, SIZE, LETTERS, REPEATS = 1000, 300, 200, 2000


def write_collection(folder: Path, passages: int) -> None:
    draw = np.random.default_rng(0)
    stock = draw.integers(0xAC00, 0xD7A4, 100_000)
    stock[::4] = ord(" ")
    text = "".join(map(chr, stock))
    for name, count, length in (("corpus", passages, LETTERS), ("queries", QUERIES, 30)):
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for number, start in enumerate(draw.integers(len(text) - length, size=count)):
                record = {"_id": number, "text": text[start : start + length]}
                print(json.dumps(record, ensure_ascii=False), file=file)
    judged = enumerate(draw.integers(passages, size=QUERIES))
    (folder / "qrels.tsv").write_text("".join(f"{query}\t{at}\t1\n" for query, at in judged))


def at_scale(passages: int) -> None:
    table = np.random.default_rng(0).standard_normal((10_000, SIZE), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        write_collection(Path(folder), passages)
        started = time.process_time()
        kovec.score(
            lambda texts: table[[hash(t) % len(table) for t in texts]], folder, floors=False
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{passages:,} passages: {time.process_time() - started:.0f} s of CPU, {peak:.2f} GB")


def coverage() -> None:
    """An article has its own rate of hits under each of two equally good models."""
    draw = np.random.default_rng(0)
    for name in ("korquad", "korquad-dev"):
        by_article = load_set(name)
        article, everything = np.array(by_article.clusters), np.ones(by_article.items, bool)
        by_query = by_article.model_copy(update={"clusters": []})
        held = []
        for _ in range(REPEATS):
            hits = (
                draw.random((2, len(article))) < draw.beta(12, 3, (2, article[-1] + 1))[:, article]
            )
            sides = [Outcome.of(everything, **dict.fromkeys(by_article.metrics, h)) for h in hits]
            rows = [score_rows(one, sides[0])[0] for one in (by_article, by_query)]
            scores = [by_article.measure(side, "mrr", everything) for side in sides]
            low, high = difference_estimate(weighted_sum(scores, [1, -1])).interval()
            held.append([*(row["low"] <= 0.8 <= row["high"] for row in rows), low <= 0 <= high])
        score, naive, difference = np.mean(held, axis=0)
        print(f"{name}: a score {score:.1%} (by query {naive:.1%}), a difference {difference:.1%}")


if __name__ == "__main__":
    wanted = sys.argv[1] if sys.argv[1:] else "1000000"
    coverage() if wanted == "coverage" else at_scale(int(wanted))
