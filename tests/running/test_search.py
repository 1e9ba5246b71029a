"""kovec.search, on a stand-in for training whose best setting is known."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import kovec
from kovec.errors import KovecError
from kovec.models.base import MODELS
from kovec.running.runner import Runner
from kovec.running.scheduler import Capacity
from kovec.store.results import load_results
from tests.running.studies import WORDS

pytest.importorskip("optuna")

BEST_SIZE = 12


@pytest.fixture(autouse=True)
def planted(folder, monkeypatch, without_workers):
    """Pairs are rated by the angle between their words, which `random` finds best at BEST_SIZE."""
    angles = np.random.default_rng(0).uniform(0, np.pi, len(WORDS))
    for name, step in (("dev.csv", 1), ("test.csv", 2)):
        pairs = [(n, n + gap) for gap in range(step, 12, 2) for n in range(len(WORDS) - gap)]
        rows = [f"{WORDS[a]},{WORDS[b]},{np.cos(angles[a] - angles[b]):.3f}" for a, b in pairs]
        (folder / name).write_text("\n".join(rows), "utf-8")

    def train(model, corpus, workspace):
        own = angles[[WORDS.index(word) for word in model.words(corpus)]]
        noise = np.random.default_rng(model.seed).standard_normal(len(WORDS))[: len(own)]
        own = own + noise * abs(model.vector_size - BEST_SIZE) / 12
        return np.column_stack([np.cos(own), np.sin(own)])

    monkeypatch.setattr(MODELS["random"], "train", train)
    monkeypatch.setattr("kovec.api.searching.write_report", lambda results, out, lang: None)
    monkeypatch.setattr(Runner, "cores", 1)


def study(ranges=None, grid=None, top=None, **search):
    return {
        "evalsets": ["dev.csv"],
        "corpus": {"sources": ["text.txt"], "tokenizer": "pretokenized"},
        "grid": [grid or {"model": "random", "vector_size": 2}],
        "search": {
            "ranges": ranges or {"vector_size": {"low": 3, "high": 20}},
            **{"trials": 8, "held_out": ["test.csv"], **search},
        },
        **(top or {}),
    }


def test_poor_trials_are_dropped_early_and_only_the_winner_meets_the_held_out_set(folder):
    result = kovec.search(study(top={"seeds": [1, 2]}), "out")
    trials = result.trials[1:]
    assert trials["vector_size"].nunique() == 8
    assert (
        abs(result.best["vector_size"] - BEST_SIZE) == abs(trials["vector_size"] - BEST_SIZE).min()
    )
    assert set(zip(trials["state"], trials["share"], strict=True)) == {
        ("dropped", 0.25),
        ("finished", 1),
    }
    chosen_on, held_out = (load_results([path]) for path in (result.out, result.held_out))
    assert (list(chosen_on.sets), list(held_out.sets)) == (["dev.csv"], ["test.csv"])
    assert set(result.trials["run"]) <= {run.cell.run for run in chosen_on.runs}
    scored = [
        (run.cell.settings["vector_size"], run.cell.settings["seed"]) for run in held_out.runs
    ]
    assert scored == [(size, seed) for size in (2, result.best["vector_size"]) for seed in (1, 2)]
    assert result.comparison.differences.iloc[0]["low"] > 0


def test_the_folder_opens_as_the_winner_though_a_trial_on_a_share_scored_higher(monkeypatch):
    train = MODELS["random"].train

    def best_on_a_share(model, corpus, workspace):
        lucky = model.model_copy(update={"vector_size": BEST_SIZE})
        return train(lucky if corpus.settings.share < 1 else model, corpus, workspace)

    monkeypatch.setattr(MODELS["random"], "train", best_on_a_share)
    monkeypatch.setattr(MODELS["random"], "is_floor", False)
    result = kovec.search(study({"vector_size": [6]}, trials=1), "out")
    scores = kovec.scores("out").query("metric == 'pearson'")
    assert scores.run[scores.value.idxmax()] != result.run.name
    winner = kovec.load(result.run).vocabulary.vectors
    for path in (result.out, result.held_out):
        assert np.array_equal(kovec.load(path).vocabulary.vectors, winner)


def test_a_stopped_search_resumes_with_the_same_trials(folder, monkeypatch, without_workers):
    run, calls = Runner.run, []

    def stopping(runner, cells, *hooks):
        calls.append(cells)
        if len(calls) == 2:
            run(runner, cells[:2], *hooks)
            raise KeyboardInterrupt
        return run(runner, cells, *hooks)

    monkeypatch.setattr(Runner, "run", stopping)
    with pytest.raises(KeyboardInterrupt):
        kovec.search(study(held_out=[]), "out")
    with pytest.raises(KovecError, match="has no winner yet"):
        kovec.load("out")
    resumed = kovec.search(study(held_out=[]), "out")
    performed = [cell.run for _, cell in without_workers]
    assert len(performed) == len(set(performed))
    assert resumed.trials.equals(kovec.search(study(held_out=[]), "unbroken").trials)
    assert not (folder / "out/earlier").exists()
    longer = kovec.search(study(held_out=[]), "out", trials=9).trials
    assert longer["vector_size"][:9].equals(resumed.trials["vector_size"])
    assert len(longer) == 10


def test_it_ends_once_every_setting_is_tried_and_the_start_keeps_a_tie(monkeypatch):
    monkeypatch.setattr("kovec.running.search._MOST_REPEATS", 20)
    result = kovec.search(study({"vector_size": [2, 22]}, shares=[], trials=50), "out")
    assert len(result.trials) == 2
    result = kovec.search(study({"pooling": ["sum", "mean"]}, shares=[], trials=50), "out")
    assert (len(result.trials), result.best, result.comparison) == (3, {}, None)


def test_no_trial_starts_that_the_time_would_not_allow(folder, monkeypatch):
    monkeypatch.setattr(Runner, "seconds", lambda runner, cells: 1000.0 * len(cells))
    monkeypatch.setattr("kovec.running.search._MOST_REPEATS", 20)
    result = kovec.search(study(held_out=[], shares=[]), "out", minutes=60, trials=5)
    rounds = json.loads((folder / "out/search.json").read_text())["rounds"]
    assert rounds == [[0, 1, 2], [3, 4, 5]]
    alone = kovec.search(study(held_out=[]), "short", minutes=1)
    assert (len(alone.trials), alone.best) == (1, {})
    assert result.best


def test_a_round_that_proves_slow_is_cut_short_and_can_go_on(monkeypatch, without_workers):
    clock = SimpleNamespace(monotonic=lambda: 1000.0 * len(without_workers))
    for module in ("running.search", "api.searching"):
        monkeypatch.setattr(f"kovec.{module}.time", clock)
    monkeypatch.setattr("kovec.running.scheduler.local_capacity", lambda: Capacity(1, 10**10))
    monkeypatch.setattr("kovec.running.search._MOST_REPEATS", 20)
    given = study({"min_count": [1, 2, 3, 4]}, held_out=[], shares=[])
    result = kovec.search(given, "out", minutes=25)
    assert len(result.trials) == len(load_results([result.out]).runs) == 2
    assert len(kovec.search(given, "out", minutes=1000).trials) == len(without_workers) == 5


def test_a_trial_shows_no_setting_that_its_model_lacks():
    ranges = {"model": ["random", "ppmi-svd"], "vector_size": [12], "window": [3]}
    result = kovec.search(study(ranges, shares=[], trials=2, held_out=[]), "out")
    windows = result.trials.set_index("model").window
    assert (windows["ppmi-svd"], windows.isna()["random"]) == (3, True)
    assert result.best == {"model": "random", "vector_size": 12}


def test_a_members_weight_can_be_searched():
    grid = {
        "model": "ensemble",
        "members": [{"model": "random", "vector_size": n} for n in (30, 12)],
    }
    ranges = {"members": {"2": {"weight": {"low": 2, "high": 50, "log": True}}}}
    result = kovec.search(study(ranges, grid, shares=[], trials=1), "out")
    assert isinstance(weight := result.best["members.2.weight"], float)
    assert (
        f"+ {weight:g}*random" in load_results([result.held_out]).runs[1].cell.settings["members"]
    )


def test_a_held_out_set_may_share_no_item(folder):
    word, other, rating = (folder / "dev.csv").read_text("utf-8").split("\n")[0].split(",")
    with (folder / "test.csv").open("a", encoding="utf-8") as file:
        file.write(f"\n{other},{word},{rating}")
    with pytest.raises(KovecError, match=r"1 of the \d+ items of test\.csv are in dev\.csv"):
        kovec.search(study(), "out")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (study(top={"evalsets": ["kats"]}), "kats is for the final score"),
        (study(top={"evalsets": ["wordsim-ko"]}), "choose on wordsim-ko-dev"),
        (study(top={"evalsets": ["wordsim-ko-test"]}), "choose on wordsim-ko-dev"),
        (
            study(top={"evalsets": ["wordsim-ko-dev"]}, held_out="wordsim-ko"),
            "are in wordsim-ko-dev",
        ),
        (study(top={"search": None}), r"no \[search.ranges\]"),
        (study(held_out=None), "name the sets that the winner"),
        (study(trials=None), "give a budget"),
        (study(minutes=-1), "search.minutes"),
        (study(shares=[2.0]), "search.shares"),
        (study(grid={"model": "random", "vector_size": [2, 3]}), "starts from one setting"),
        (study({"vector_size": 5}), "vector_size: give a list of values"),
        (study({"vector_size": {"min": 2, "max": 5}}), "vector_size: give a list of values"),
        (study({"vector_size": {"low": 5, "high": 2}}), "should be under high"),
        (study({"vector_size": {"low": 0, "high": 2}}), "ranges.vector_size: should be greater"),
        (study({"vector_size": {"low": 1.5, "high": 4}}), "should be a valid integer"),
        (study({"vector_sise": [2, 3]}), "did you mean vector_size"),
        (study({"window": [2, 3]}), "window does not apply to random"),
        (study({"seed": [2, 3]}), "does not choose this setting"),
        (study({"members.1.weight": [2, 3]}), "the starting setting has no members"),
    ],
)
def test_a_mistake_is_refused_before_any_trial(given, message, without_workers):
    with pytest.raises(KovecError, match=message):
        kovec.search(given, "out")
    assert not without_workers
