from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kovec.analysis.effects import effect_frame
from kovec.analysis.evidence import Evidence
from kovec.analysis.naming import counted_notes
from kovec.analysis.ranking import costs, rank, recommend
from kovec.store.results import load_results
from tests.analysis.synthetic import (
    cross,
    fail,
    make_results,
    similarity_outcome,
    similarity_set,
)

MANY_PAIRS = {"pairs": similarity_set(1500)}


def by_window(qualities, grid=None, sets=MANY_PAIRS):
    """Wider windows take longer."""
    return make_results(grid or cross(window=qualities), sets, lambda s: qualities[s["window"]])


def standings(results):
    places = rank(Evidence(results), "pairs").places
    return {place.variant.settings["window"]: place.standing for place in places}


def test_equal_cells_tie_and_a_worse_one_does_not():
    found = standings(by_window({2: 0.4, 5: 0.6, 10: 0.6}))
    assert found[2] == "below"
    assert {found[5], found[10]} == {"best", "tied"}


def with_correlations(correlations, pairs):
    """Cells that score exactly so, with errors that are unrelated."""
    results = by_window(correlations, sets={"pairs": similarity_set(pairs)})
    errors = np.random.default_rng(0).normal(size=(len(correlations), pairs))
    columns = np.column_stack([np.ones(pairs), results.sets["pairs"].ratings, *errors])
    _, ratings, *errors = np.linalg.qr(columns)[0].T
    ratings *= np.sign(ratings @ columns[:, 1])
    for run, r, error in zip(results.runs, correlations.values(), errors, strict=True):
        run.outcomes["pairs"] = similarity_outcome(r * ratings + (1 - r**2) ** 0.5 * error)
    return results


@pytest.mark.parametrize("pairs", [6, 8, 12, 19, 20, 30, 100])
def test_a_wide_gap_on_a_small_set_is_no_tie(pairs):
    found = standings(with_correlations({2: 0.913, 5: 0.465, 10: 0.9, 30: 0.7}, pairs))
    assert found[5] in (["below"] if pairs >= 30 else ["below", "undecided"])
    assert pairs >= 20 or "tied" not in found.values()


@pytest.mark.parametrize(("behind", "standing"), [(0.45, "tied"), (0.25, "undecided")])
def test_a_small_set_that_cannot_rule_out_a_wide_gap_is_too_small(behind, standing):
    found = standings(with_correlations({2: 0.5, 5: 0.49, 10: behind}, 25))
    assert found == {2: "best", 5: standing, 10: standing}


def test_the_published_families_tell_ppmi_svd_from_skipgram():
    results = load_results([Path(__file__).parents[2] / "results" / "families"])
    results.runs[:] = [run for run in results.runs if run.cell.settings["model"] != "ensemble"]
    found = {
        p.variant.settings["model"]: p.standing for p in rank(Evidence(results), "kats").places
    }
    assert (found["ppmi-svd"], found["skipgram"]) == ("best", "below")


def test_a_model_that_knows_only_the_easy_pairs_is_not_the_best():
    results = by_window({2: 0.6, 5: 0.6, 10: 0.6})
    rng = np.random.default_rng(0)
    ratings, easy = np.array(MANY_PAIRS["pairs"].ratings) / 20, np.arange(1500) < 700
    narrow, wide, apart = (run.outcomes for run in results.runs)
    narrow["pairs"] = similarity_outcome(
        np.where(easy, ratings + rng.normal(0, 0.05, 1500), np.nan)
    )
    wide["pairs"] = similarity_outcome(np.where(easy, ratings, rng.random(1500)))
    apart["pairs"] = similarity_outcome(np.where(easy, np.nan, rng.random(1500)))
    ranking = rank(Evidence(results), "pairs")
    assert ranking.places[1].score.value > ranking.places[0].score.value
    assert standings(results) == {5: "best", 2: "low coverage", 10: "low coverage"}
    assert ranking.places[1].gap.estimate.interval()[1] < 0
    (timed,) = costs(ranking).values()
    assert [cost.place for cost in timed if cost.on_front] == ranking.places[:1]


def test_seeds_are_averaged_and_their_spread_widens_the_interval():
    def score(qualities):
        results = make_results(cross(seed=[0, 1, 2]), MANY_PAIRS, lambda s: qualities[s["seed"]])
        return rank(Evidence(results), "pairs").places[0].score

    steady, unsteady = score([0.6, 0.6, 0.6]), score([0.5, 0.6, 0.7])
    assert unsteady.value == pytest.approx(steady.value, abs=0.01)
    assert (unsteady.seeds, unsteady.seed_sd) == (3, pytest.approx(0.1, abs=0.02))
    assert unsteady.high - unsteady.low > 4 * (steady.high - steady.low)


def test_a_seed_that_was_trained_twice_counts_once():
    results = make_results([{}, {}])
    assert rank(Evidence(results), "pairs").places[0].score.seeds == 1


def test_different_texts_under_one_file_name_are_not_seeds_of_one_setting():
    evidence = Evidence(make_results([{"seed": 1}, {"seed": 2, "corpus": "edited"}]))
    assert (len(evidence.variants), evidence.axes) == (2, ["corpus"])


def recommended(results):
    found = recommend([rank(Evidence(results), name) for name in results.sets])
    return [(one.evalset, one.variant.settings["window"]) for one in found]


def test_the_cheapest_equivalent_cell_is_recommended():
    results = by_window({2: 0.5, 5: 0.6, 10: 0.6, 30: 0.607})
    assert recommended(results) == [("pairs", 5)]
    assert recommend([rank(Evidence(results), "pairs")])[0].one_seed


def test_random_vectors_are_never_recommended():
    grid = [{"window": 2, "model": "random"}, {"window": 5}, {"window": 30}]
    assert recommended(by_window({2: 0.6, 5: 0.6, 30: 0.607}, grid)) == [("pairs", 5)]


def test_a_tie_with_a_wide_interval_is_not_equivalent():
    results = by_window({5: 0.61, 30: 0.63}, sets={"pairs": similarity_set(25)})
    assert standings(results) == {30: "best", 5: "tied"}
    assert recommended(results) == [("pairs", 30)]


def test_a_cell_that_covers_fewer_pairs_is_no_stand_in():
    results = by_window({5: 0.6, 30: 0.6})
    cheap, dear = results.runs
    cosines, common = dear.outcomes["pairs"]["cosines"], np.arange(1500) < 1000
    cheap.outcomes["pairs"] = similarity_outcome(np.where(common, cosines, np.nan))
    perfect = (np.array(MANY_PAIRS["pairs"].ratings) - 5) / 10
    dear.outcomes["pairs"] = similarity_outcome(np.where(common, cosines, perfect))
    best, other = rank(Evidence(results), "pairs").places
    assert best.variant.settings["window"] == 30
    assert other.gap.within(0.03)
    assert not other.equivalent


def test_times_are_compared_only_on_one_engine_thread_count_and_machine():
    grid = [{"window": 2}, {"window": 5}, {"window": 10}]
    grid += [{"window": 30, "machine": "B"}, {"window": 40, "threads": 2}]
    grid += [{"window": 50, "engine": "native"}]
    results = by_window({2: 0.5, 5: 0.4, 10: 0.6, 30: 0.3, 40: 0.3, 50: 0.3}, grid)
    fronts = costs(rank(Evidence(results), "pairs")).values()
    assert [[cost.on_front for cost in setup] for setup in fronts] == [[1, 0, 1], [1], [1], [1]]
    ratios = effect_frame(Evidence(results)).set_index("level")["time_ratio"]
    assert ratios.notna().to_dict() == {"5": True, "10": True, "30": False}


def test_an_effect_is_not_confounded_by_an_unbalanced_grid():
    # Window 30 was tried only with the better model, and is in truth the worse window.
    grid = [*cross(model=["skipgram", "cbow"], window=[5]), {"model": "skipgram", "window": 30}]

    def quality(settings):
        return 0.7 - 0.4 * (settings["model"] == "cbow") - 0.1 * (settings["window"] == 30)

    row = effect_frame(Evidence(make_results(grid, MANY_PAIRS, quality))).iloc[-1]
    assert (row["level"], row["against"], row["held"]) == ("30", "5", "model=skipgram")
    assert (row["verdict"], row["difference"]) == ("lower", pytest.approx(-0.1, abs=0.02))


def test_a_failed_cell_takes_its_partner_out_of_an_effect():
    results = make_results(cross(model=["skipgram", "cbow"], window=[5, 10, 30]))
    fail(results.runs[0])
    evidence = Evidence(results)
    query = "setting == 'model' and evalset == 'pairs'"
    mean, each = effect_frame(evidence).query(query), effect_frame(evidence, True).query(query)
    assert each["held"].tolist() == ["window=10", "window=30"]
    assert mean["difference"].item() == pytest.approx(each["difference"].mean())


def test_eojeol_count_against_no_tokenizer():
    mecab = cross(tokenizer=["mecab-ko"], tokens=["lemma", "eojeol"])
    results = make_results([*mecab, {"tokenizer": "sentencepiece", "tokens": None}])
    pairs = effect_frame(Evidence(results)).groupby("setting").pairs.max()
    assert dict(pairs) == {"tokenizer": 1, "tokens": 1}


def test_a_model_without_a_window_is_matched_with_every_window():
    results = make_results([*cross(window=[5, 10]), {"model": "glove", "window": None}])
    row = effect_frame(Evidence(results)).iloc[0]
    assert (row["level"], row["against"], row["pairs"]) == ("glove", "skipgram", 2)


@pytest.mark.parametrize(
    ("other", "told"),
    [
        ("spelling: 1,200 of 5,000 (24.0%)", "spelling: 90 to 1,200 of 5,000 (1.8% to 24.0%)"),
        ("spelling: 90 of 5,000 (1.8%)", "spelling: 90 of 5,000 (1.8%)"),
        ("spelling: 9.25 of 5,000 (1%)", "spelling: 9.25 to 90 of 5,000 (1% to 1.8%)"),
        ("spelling: odd", "spelling: odd (the details vary with the setting)"),
    ],
)
def test_notes_of_one_kind_are_told_once_with_the_range_of_their_numbers(other, told):
    results = by_window({2: 0.6, 5: 0.6, 10: 0.6})
    for run, note in zip(results.runs, [other, "", "spelling: 90 of 5,000 (1.8%)"], strict=True):
        run.outcomes["pairs"] = replace(run.outcomes["pairs"], note=note)
    assert counted_notes(Evidence(results).variants, "pairs") == {told: 2}
