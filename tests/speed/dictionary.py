"""The figures of docs/dictionary.md.

python -m tests.speed.dictionary time [--words 300000]
python -m tests.speed.dictionary fairness MODEL
"""

import argparse
import resource
import time
from dataclasses import replace

import numpy as np

import kovec
from kovec.analysis.scores import score_rows
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.encoders.tokenized import TokenizedTexts
from kovec.evaluations.base import clusters_of
from kovec.evaluations.loading import load_set
from kovec.evaluations.outcome import Outcome

NAMES = ["krdict-synonyms", "krdict-categories", "krdict-definitions"]
_SAMPLES = 1000


def time_scoring(options):
    """The slowest case: a model that knows every headword, and every token of the definitions."""
    started = time.perf_counter()
    sets = list(map(load_set, NAMES))
    loading, settings = time.perf_counter() - started, CorpusSettings().for_texts()
    words = sorted({*sets[2].candidates, *TokenizedTexts.cached(sets[2].texts, settings).words})
    words += [f"w{number}" for number in range(options.words - len(words))]
    vectors = np.random.default_rng(0).standard_normal((len(words), 300), np.float32)
    encoder = StaticEncoder(Embedding(words, vectors), settings)
    print(f"reading the sets: {loading:.1f} s")
    for evaluation in sets:
        started = time.perf_counter()
        score_rows(evaluation, evaluation.outcome(encoder))
        print(f"{evaluation.name}, with its intervals: {time.perf_counter() - started:.1f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"the process's peak memory, with the vectors: {peak * 1024 / 1e6:.0f} MB")


def fairness(options):
    model, draw = kovec.load(options.model), np.random.default_rng(0)
    words, vectors = model.vocabulary.words, model.vocabulary.vectors
    places = np.arange(len(words))
    for evaluation in map(load_set, options.sets):
        asked = {word for item in evaluation.words for word in item}
        cuts = {f"first {share:.0%}": places < share * len(words) for share in (0.7, 0.4, 0.2, 0.1)}
        cuts |= {f"random {share:.0%}": draw.random(len(words)) < share for share in (0.9, 0.5)}
        cuts["only those asked"] = np.array([word in asked for word in words])
        for name, kept in ({"all": places >= 0} | cuts).items():
            cut = Embedding([words[at] for at in places[kept]], vectors[kept])
            outcome = evaluation.outcome(replace(model, embedding=cut))
            scores = outcome["score"]
            covered = scores.sum() / max(outcome.covered.sum(), 1)
            print(f"{evaluation.name}, {name}: {scores.mean():.4f}, on covered {covered:.4f}")
            if name == "all":
                for groups in (50, 500):
                    share = _coverage(evaluation, scores, groups, draw)
                    print(f"  intervals from {groups} groups cover it {share:.1%} of the time")


def _coverage(evaluation, scores, groups, draw):
    """The whole set is the population, and each sample draws groups from it."""
    clusters, inside = np.array(evaluation.clusters), []
    members = np.split(np.argsort(clusters, kind="stable"), np.cumsum(np.bincount(clusters))[:-1])
    for _ in range(_SAMPLES):
        drawn = [members[at] for at in draw.integers(len(members), size=groups)]
        numbers = [number for number, items in enumerate(drawn) for _ in items]
        sample = type(evaluation)(key="", items=len(numbers), clusters=clusters_of(numbers))
        outcome = Outcome.of([True] * len(numbers), score=scores[np.concatenate(drawn)])
        measured = sample.measure(outcome, sample.headline, outcome.covered)
        low, high = sample.metrics[sample.headline].interval(measured)
        inside.append(low <= scores.mean() <= high)
    return np.mean(inside)


def main():
    jobs = {"time": time_scoring, "fairness": fairness}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--sets", nargs="+", default=NAMES)
    parser.add_argument("--words", type=int, default=300_000)
    options = parser.parse_args()
    jobs[options.job](options)


if __name__ == "__main__":
    main()
