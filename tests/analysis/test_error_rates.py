import pytest

from tests.analysis import simulations


@pytest.mark.parametrize(
    ("design", "trials", "most"),
    [
        ("6 sections, all orderings of 12 pairs", 400, 0.98),
        ("100 questions, no pair repeats", 400, 0.99),
        ("1 section, all orderings of 12 pairs", 150, 1),
        ("4 sections, a fifth of the orderings", 150, 1),
        ("8 sections, each with one example pair", 150, 1),
        ("50 sections of 2 pairs", 100, 1),
        ("5 questions", 100, 1),
    ],
)
def test_accuracy_intervals_cover_and_equal_models_rarely_differ(design, trials, most):
    coverage, false_positives = simulations.analogy_rates(design, trials)
    assert 0.92 <= coverage <= most
    assert false_positives <= 0.07


@pytest.mark.parametrize(
    ("metric", "pairs", "most"),
    [("pearson", 353, 0.98), ("spearman", 60, 0.99), ("pearson", 10, 1), ("spearman", 5, 1)],
)
def test_correlation_intervals_cover_and_equal_models_rarely_differ(metric, pairs, most):
    coverage, false_positives = simulations.similarity_rates(metric, pairs, 300)
    assert 0.92 <= coverage <= most
    assert false_positives <= 0.08


def test_the_spread_across_seeds_keeps_equal_settings_equal():
    assert simulations.seed_false_positives(seeds=1, seed_sd=0.05, trials=60) > 0.3
    assert simulations.seed_false_positives(seeds=2, seed_sd=0.05, trials=250) <= 0.07


def test_the_winner_among_equal_cells_is_rarely_told_from_the_rest():
    assert simulations.ranking_errors([0.6] * 12, trials=100)[0] <= 0.08


def test_a_cell_worse_by_the_margin_rarely_passes_as_equivalent_and_is_seen_to_be_worse():
    below, equivalent = simulations.ranking_errors([0.63, 0.6], trials=150)
    assert equivalent <= 0.06
    assert below > 0.7
