"""Error rates against known truths. `python -m tests.analysis.simulations` prints them all."""

import itertools
import math

import numpy as np
from scipy.stats import norm

from bench.analysis.comparer import Comparer
from bench.analysis.evidence import Evidence
from bench.analysis.ranking import rank
from bench.scoring.outcomes import SetLayout
from tests.analysis.synthetic import (
    analogy_layout,
    analogy_outcome,
    cross,
    make_results,
    rng_for,
    similarity_outcome,
)

ORDERINGS = list(itertools.permutations(range(12), 2))
# The number of sections, and one section's questions.
DESIGNS = {
    "31 sections, all orderings of 12 pairs": (31, ORDERINGS),
    "6 sections, all orderings of 12 pairs": (6, ORDERINGS),
    "1 section, all orderings of 12 pairs": (1, ORDERINGS),
    "4 sections, a fifth of the orderings": (4, ORDERINGS[::5]),
    "8 sections, each with one example pair": (8, [(0, n) for n in range(1, 21)]),
    "50 sections of 2 pairs": (50, [(0, 1), (1, 0)]),
    "100 questions, no pair repeats": (1, [(2 * n, 2 * n + 1) for n in range(100)]),
    "5 questions": (1, [(2 * n, 2 * n + 1) for n in range(5)]),
}


def analogy_rates(design, trials, accuracy=0.3):
    """How often the interval covers the truth, and how often equal models are called different."""
    sections, questions = DESIGNS[design]
    layout = analogy_layout(sections, design=questions)
    first, second = np.array(layout.first_pair), np.array(layout.second_pair)
    pairs = max(first.max(), second.max()) + 1
    ease = np.linspace(-0.8, 0.8, sections + 2)[1:-1][layout.section_of]
    spread = math.sqrt(0.3**2 + 0.7**2 + 0.3**2 + 0.4**2)
    threshold = norm.isf(accuracy) * spread
    truth = norm.sf((threshold - ease) / spread).mean().item()
    rng = rng_for(design, accuracy)

    def draw():
        # New pairs for the set; then each model is better at some pairs and some questions.
        effect = rng.normal(size=pairs)
        latent = ease + 0.3 * effect[first] + 0.7 * effect[second]
        own = 0.3 * rng.normal(size=(2, pairs))[:, second] + 0.4 * rng.normal(size=(2, len(first)))
        return layout, *map(analogy_outcome, latent + own > threshold)

    return _rates(draw, "accuracy", truth, trials)


def similarity_rates(metric, pairs, trials):
    rng = rng_for(metric, pairs)
    truth = 0.6 if metric == "pearson" else 6 / math.pi * math.asin(0.6 / 2)

    def draw():
        layout, models = _similarity_world(rng, pairs, [0.6, 0.6])
        return layout, *models

    return _rates(draw, metric, truth, trials)


def seed_false_positives(seeds, seed_sd, trials):
    """Equal settings, whose runs differ in quality from seed to seed."""
    rng = rng_for(seeds, seed_sd)
    different = 0
    for _ in range(trials):
        layout, runs = _similarity_world(rng, 200, rng.normal(0.6, seed_sd, 2 * seeds))
        sides = (runs[:seeds], runs[seeds:])
        gap = Comparer(layout, "pearson", sides).difference([sides])
        different += gap.estimate.p_value < 0.05
    return different / trials


def ranking_errors(qualities, trials):
    """How often any cell is put below the best, and how often any passes as its equivalent."""
    rng = rng_for(qualities)
    results = make_results(cross(window=range(1, len(qualities) + 1)))
    below = equivalent = 0
    for _ in range(trials):
        layout, outcomes = _similarity_world(rng, 353, qualities, own=0.15)
        results.sets = {"pairs": layout}
        for run, outcome in zip(results.runs, outcomes, strict=True):
            run.outcomes = {"pairs": outcome}
        others = rank(Evidence(results), "pairs").places[1:]
        below += any(place.standing == "below" for place in others)
        equivalent += any(place.equivalent for place in others)
    return below / trials, equivalent / trials


def _similarity_world(rng, pairs, correlations, own=0.3):
    ratings, shared = rng.normal(size=(2, pairs))
    errors = math.sqrt(1 - own**2) * shared + own * rng.normal(size=(len(correlations), pairs))
    outcomes = [
        similarity_outcome((r * ratings + math.sqrt(1 - r**2) * error) / 5)
        for r, error in zip(correlations, errors, strict=True)
    ]
    return SetLayout(key="pairs", kind="similarity", ratings=ratings.tolist()), outcomes


def _rates(draw, metric, truth, trials):
    covered = different = 0
    for _ in range(trials):
        layout, first, second = draw()
        comparer = Comparer(layout, metric)
        score = comparer.score([first])
        covered += score.low <= truth <= score.high
        different += comparer.difference([([first], [second])]).estimate.p_value < 0.05
    return covered / trials, different / trials


def main(trials=2000):
    print("coverage, and equal models called different")
    for design in DESIGNS:
        print(design, *(analogy_rates(design, trials, accuracy) for accuracy in (0.3, 0.05)))
    for metric, pairs in itertools.product(["pearson", "spearman"], [353, 30, 10]):
        print(metric, pairs, similarity_rates(metric, pairs, trials))
    for seeds, seed_sd in itertools.product([1, 2, 3], [0.01, 0.05]):
        print(f"{seeds} seeds, SD {seed_sd}", seed_false_positives(seeds, seed_sd, trials))
    print("28 equal cells, any below the best", ranking_errors([0.6] * 28, trials // 4)[0])
    for cells, gap in [(1, 0.03), (27, 0.03), (27, 0.04)]:
        rate = ranking_errors([0.63] + [0.63 - gap] * cells, trials // 4)[1]
        print(f"{cells} cells worse by {gap}, any equivalent within 0.03", rate)


if __name__ == "__main__":
    main()
