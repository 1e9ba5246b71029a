import math
from dataclasses import replace

import pytest
from pydantic import ValidationError

from kovec.analysis.claims import judge_claims
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import Expectations, check_expectations
from kovec.errors import KovecError
from kovec.reporting.sentences import finding_sentence
from kovec.reporting.wording import Wording
from tests.analysis.synthetic import (
    analogy_set,
    cross,
    fail,
    make_results,
    paper_grid,
    similarity_set,
    task_set,
)

ENGLISH = Wording("en")
MANY_PAIRS = {"pairs": similarity_set(1500)}
ON_PAIRS = {"text": "", "evalset": "pairs", "metric": "pearson", "setting": "window"}
ON_TIME = {"text": "", "metric": "train_seconds"}
MODELS = ON_TIME | {"setting": "model", "levels": "skipgram", "against": "cbow"}
HIGHER = ON_PAIRS | {"levels": 10, "against": 5, "expect": "higher"}


def judge(results, claim):
    results.analyses = [{"claims": [claim]}]
    return judge_claims(Evidence(results))[0]


def by_window(qualities, sets=MANY_PAIRS):
    return make_results(cross(window=qualities), sets, lambda s: qualities[s["window"]])


@pytest.mark.parametrize(
    ("expect", "gain", "verdict"),
    [
        ("higher", 0.1, "supported"),
        ("higher", 0, "undecided"),
        ("higher", -0.1, "contradicted"),
        ("lower", -0.1, "supported"),
        ("lower", 0.1, "contradicted"),
        ("flat", 0, "supported"),
        ("flat", 0.06, "undecided"),
        ("flat", -0.15, "contradicted"),
        ("slightly-higher", 0.03, "supported"),
        ("slightly-higher", 0.15, "contradicted"),
        ("slightly-lower", -0.03, "supported"),
        ("much-higher", 0.15, "supported"),
        ("much-higher", 0.03, "contradicted"),
        ("much-lower", -0.15, "supported"),
        ("much-lower", -0.06, "undecided"),
    ],
)
def test_a_verdict_needs_the_whole_interval(expect, gain, verdict):
    judgement = judge(
        by_window({5: 0.6, 10: 0.6 + gain}), HIGHER | {"expect": expect, "margin": 0.06}
    )
    assert (judgement.verdict, judgement.one_seed) == (verdict, True)


def test_an_undecided_claim_gives_the_difference_that_it_would_detect():
    judgement = judge(by_window({5: 0.6, 10: 0.6}), HIGHER)
    (finding,) = judgement.findings
    error = (finding.high - finding.low) / 2 / 1.96
    assert finding.detectable == pytest.approx((1.96 + 0.84) * error, rel=0.01)
    assert f"would detect {finding.detectable:.3f}" in finding_sentence(judgement, finding, ENGLISH)
    decided = judge(by_window({5: 0.6, 10: 0.7}), HIGHER)
    assert "detect" not in finding_sentence(decided, decided.findings[0], ENGLISH)


@pytest.mark.parametrize("seeded", [True, False])
def test_the_one_seed_mark_goes_by_the_outcomes(seeded):
    # A network has chance in it even on vectors that have none.
    results = make_results(cross(window=[5, 10], seed=[None if seeded else 1]))
    for run in results.runs:
        run.outcomes["pairs"] = replace(run.outcomes["pairs"], seeded=seeded)
    assert judge(results, HIGHER).one_seed == seeded


def test_cells_that_minus_names_are_marked_by_its_set():
    results = make_results(cross(window=[5, 10], model=["skipgram", "cbow"]))
    for run in results.runs[1::2]:
        del run.outcomes["pairs"]
    there = {"evalset": "more", "where": {"model": "cbow"}}
    results.sets["more"] = results.sets["pairs"]
    for run, other in zip(results.runs[1::2], results.runs[::2], strict=True):
        run.outcomes["more"] = other.outcomes["pairs"]
        other.outcomes["pairs"] = replace(other.outcomes["pairs"], seeded=False)
    judgement = judge(results, HIGHER | {"where": {"model": "skipgram"}, "minus": there})
    assert (judgement.findings[0].effect, judgement.one_seed) == (0, True)


def test_flat_is_undecided_where_the_interval_is_merely_wide():
    results = by_window({5: 0.6, 10: 0.6}, {"pairs": similarity_set(25)})
    assert judge(results, HIGHER | {"expect": "flat"}).verdict == "undecided"


@pytest.mark.parametrize(
    ("qualities", "verdict"),
    [
        ([0.5, 0.5, 0.6, 0.4], "supported"),
        ([0.4, 0.6, 0.6, 0.5], "undecided"),
        ([0.4, 0.7, 0.6, 0.5], "contradicted"),
    ],
)
def test_a_peak_needs_one_claimed_level_to_beat_all_others(qualities, verdict):
    results = by_window(dict(zip([5, 10, 30, 50], qualities, strict=True)))
    assert judge(results, ON_PAIRS | {"levels": [30, 50], "expect": "peak"}).verdict == verdict


@pytest.mark.parametrize(
    ("expect", "gain", "confidence", "errors"),
    [
        ("higher", 0.1, 0.95, 1.96),
        ("flat", 0, 0.9, 1.722),
        ("higher", -0.1, 1 - 0.05 / 3, 2.394),
        ("flat", 0.1, 1 - 0.05 / 3, 2.394),
        ("peak", 0.1, 1 - 0.05 / 3, 2.394),
    ],
)
def test_several_comparisons_widen_an_interval_only_against_a_claim_or_for_a_peak(
    expect, gain, confidence, errors
):
    results = by_window({5: 0.6, 10: 0.6 + gain, 30: 0.6, 50: 0.6})
    alone = judge(results, HIGHER).findings[0]
    among = judge(results, HIGHER | {"against": [5, 30, 50], "expect": expect}).findings[0]
    assert among.confidence == pytest.approx(confidence)
    assert (among.high - among.low) / (alone.high - alone.low) == pytest.approx(errors / 1.96, 0.01)


def test_pooled_sets_count_by_their_items_and_a_copy_adds_no_evidence():
    sets = {"pairs": similarity_set(900), "more": similarity_set(300, "more")}
    results = by_window({5: 0.6, 10: 0.62}, sets)
    results.sets["copy"] = sets["pairs"]
    for run in results.runs:
        run.outcomes["copy"] = run.outcomes["pairs"]
        rarest = run.outcomes["more"].rarest
        run.outcomes["more"] = replace(run.outcomes["more"], rarest=rarest + 10**6 * (rarest >= 0))

    def found(*names):
        (finding,) = judge(results, HIGHER | {"evalset": list(names)}).findings
        return finding.effect, finding.high - finding.low

    (first, wide), (second, wider) = found("pairs"), found("more")
    expected = 0.75 * first + 0.25 * second, math.hypot(0.75 * wide, 0.25 * wider)
    assert found("pairs", "more") == pytest.approx(expected, rel=0.01)
    assert found("pairs", "copy") == pytest.approx((first, wide))
    del results.runs[0].outcomes["more"]
    assert "1 not finished" in judge(results, HIGHER | {"evalset": ["pairs", "more"]}).note


def test_sets_of_different_kinds_are_not_pooled():
    results = by_window({5: 0.5, 10: 0.8}, {"questions": analogy_set(), "texts": task_set()})
    judgement = judge(results, HIGHER | {"evalset": ["questions", "texts"], "metric": "accuracy"})
    assert (judgement.verdict, judgement.findings) == ("undecided", [])
    assert "not of one kind" in judgement.note


@pytest.mark.parametrize(
    ("claim", "verdict", "effect"),
    [
        (MODELS | {"expect": "at-least", "factor": 4}, "supported", 5),
        (MODELS | {"expect": "at-least", "factor": 6}, "contradicted", 5),
        (MODELS | {"expect": "about", "factor": 5.2}, "supported", 5),
        (
            ON_TIME | {"setting": "window", "expect": "per-doubling", "factor": 1.45},
            "supported",
            1.45,
        ),
        (
            ON_TIME | {"setting": "window", "expect": "per-doubling", "factor": 2},
            "contradicted",
            1.45,
        ),
    ],
)
def test_claims_on_time(claim, verdict, effect):
    judgement = judge(make_results(paper_grid()), claim)
    assert judgement.verdict == verdict
    assert judgement.findings[0].effect == pytest.approx(effect, rel=0.02)


@pytest.mark.parametrize(
    ("grid", "reason"),
    [
        (cross(model=["skipgram", "cbow"], engine=["native"], seed=[1, 2]), "engine=gensim"),
        ([{"model": "skipgram"}, {"model": "cbow", "machine": "B"}], "equal engine"),
        (cross(model=["skipgram", "cbow"]), "one timing"),
    ],
)
def test_times_that_cannot_be_compared_decide_nothing(grid, reason):
    claim = MODELS | {"expect": "at-least", "factor": 2, "where": {"engine": "gensim"}}
    judgement = judge(make_results(grid), claim)
    assert (judgement.verdict, judgement.findings) == ("undecided", [])
    assert reason in judgement.note


def test_positions_name_each_corpuses_own_min_counts():
    grid = cross(min_count=[1, 3, 30]) + cross(min_count=[2, 10, 50], tokens=["b"], corpus=["b"])
    claim = HIGHER | {"setting": "min_count", "levels": "middle", "against": "highest"}
    (finding,) = judge(make_results(grid), claim).findings
    assert (finding.level, finding.against, finding.pairs) == ("3/10", "30/50", 2)


def test_second_lowest_is_never_above_second_highest():
    claim = HIGHER | {"levels": "second-lowest", "against": "second-highest"}
    assert judge(by_window({5: 0.3, 10: 0.6}), claim).verdict == "undecided"


def test_a_claim_on_failed_or_absent_cells_is_undecided_with_the_reason():
    results = make_results(
        cross(window=[5, 10], seed=[1, 2]), MANY_PAIRS, lambda s: s["window"] / 15
    )
    assert (judge(results, HIGHER).verdict, judge(results, HIGHER).one_seed) == ("supported", False)
    fail(results.runs[0])
    for claim, reason in [
        (HIGHER, "1 failed"),
        (HIGHER | {"levels": 30}, "30 against 5"),
        (HIGHER | {"metric": "accuracy"}, "pairs gives no accuracy"),
    ]:
        judgement = judge(results, claim)
        assert judgement.verdict == "undecided"
        assert reason in judgement.note


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"setting": "windwo"}, r"claims\[1\].setting: 'windwo' is unknown; did you mean window"),
        ({"setting": "vocab_size"}, "use min_count"),
        ({"evalset": "kats"}, r"claims\[1\].evalset"),
        ({"evalset": ["pairs", "kats"]}, r"claims\[1\].evalset: 'kats'"),
        ({"metric": "f1"}, r"claims\[1\].metric"),
        ({"where": {"engin": "gensim"}}, r"claims\[1\].where"),
    ],
)
def test_an_unknown_name_is_refused_by_its_key(change, message):
    cells = [run.cell for run in make_results([{}]).runs]
    check_expectations(Expectations(claims=[HIGHER]), cells, ["pairs"])
    with pytest.raises(KovecError, match=message):
        check_expectations(Expectations(claims=[HIGHER | change]), cells, ["pairs"])


@pytest.mark.parametrize(
    "change",
    [
        {"factor": 2},
        {"expect": "about", "factor": 2},
        {"evalset": None},
        {"evalset": []},
        {"evalset": ["pairs", "pairs"]},
        {"minus": {"evalset": ["pairs"]}},
        {"against": 10},
        {"levels": []},
    ],
)
def test_keys_that_disagree_are_refused(change):
    with pytest.raises(ValidationError):
        Expectations(claims=[HIGHER | change])
