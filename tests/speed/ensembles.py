"""The time and memory of joining three members: python -m tests.speed.ensembles"""

import time
import tracemalloc

import numpy as np
from threadpoolctl import threadpool_limits

from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.models.base import Given, Workspace
from kovec.models.ensemble import Ensemble
from tests.models.corpora import corpus_from_text

WORDS, SIZE = 250_000, 300


def main():
    words = [chr(0xAC00 + n // 500) + chr(0xC000 + n % 500) for n in range(WORDS)]
    tables = [np.random.default_rng(seed).random((WORDS, SIZE), np.float32) for seed in range(3)]
    for size in (3 * SIZE, SIZE):
        members = [Given(StaticEncoder(Embedding(words, one), CorpusSettings())) for one in tables]
        workspace = Workspace(inputs={"members": members})
        tracemalloc.start()
        started = time.process_time()
        Ensemble(vector_size=size).build(corpus_from_text("눈 비"), workspace)
        seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"To {size} dimensions: {seconds:.1f} s, and {peak / 1e6:,.0f} MB beside the members")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
