"""A change redoes exactly what depends on it."""

import json
import shutil
import unicodedata
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from filelock import FileLock, Timeout
from gensim.models import KeyedVectors

import kovec
from kovec.api import studies
from kovec.errors import KovecError
from kovec.running.scheduler import Capacity
from kovec.store.folder import OutputFolder
from kovec.store.results import load_results
from tests.running.studies import write_study


@pytest.fixture
def run(folder, without_workers):
    """Runs a study, and says what work that took."""

    def run(out="out", options=None, **study):
        without_workers.clear()
        run.scores = kovec.run(write_study(folder, **study), out, **options or {})
        return Counter(work for work, _ in without_workers)

    return run


def values(scores):
    return scores.set_index(["run", "evalset", "metric"]).value.sort_index()


def test_a_finished_cell_is_recorded_and_never_trained_again(run, folder, tmp_path):
    assert run() == {"train": 2}
    first = run.scores
    assert run() == {}
    assert run.scores.equals(first)
    record = load_results([Path("out")]).runs[0].record
    assert (record.cell.settings["engine"], record.cell.vocabulary) == ("gensim", 30)
    assert record.train_seconds > 0
    assert record.versions.keys() >= {"kovec", "gensim", "python"}
    stored = "".join(path.read_text("utf-8") for path in (folder / "out").rglob("*.json"))
    assert str(tmp_path) not in stored


def test_widening_trains_only_the_new_cells(run):
    run()
    assert run(grid="window = [2, 3, 4]") == {"train": 1}
    assert run(top="seeds = [1, 2]") == {"train": 2}
    assert run(corpus='unit = ["sentence", "paragraph"]') == {"train": 2}
    assert run(options={"engine": "gensim"}) == {}


def test_a_vocab_size_is_the_cell_of_its_min_count(run):
    run(grid="vocab_size = [10, 'all', 500]")
    counts = sorted(set(run.scores.min_count))
    assert len(counts) == 2
    assert run(grid=f"min_count = {counts}") == {}


def test_an_edited_set_is_scored_again_without_training(run, folder):
    run()
    before = values(run.scores)
    pairs = folder / "pairs.csv"
    pairs.write_text(pairs.read_text("utf-8").replace(",9", ",0"), "utf-8")
    assert run() == {"score": 2}
    changed = values(run.scores).fillna(0) != before.fillna(0)
    assert set(changed[changed].index.get_level_values("evalset")) == {"pairs.csv"}


def test_an_edited_source_trains_again_and_a_renamed_one_does_not(run, folder):
    run()
    (folder / "text.txt").rename(folder / "text-renamed.txt")
    assert run() == {}
    with (folder / "text-renamed.txt").open("a", encoding="utf-8") as file:
        file.write(" 가강")
    assert run() == {"train": 2}


def test_another_folder_reuses_the_cached_vectors(run):
    run()
    assert run("other") == {"score": 2}


def test_a_copied_folder_resumes_without_the_cache(run, folder, cache):
    run()
    before = values(run.scores)
    shutil.copytree(folder / "out", folder / "copy")
    shutil.rmtree(cache)
    assert run("copy") == {}
    assert not cache.exists()
    assert run("copy", grid="window = [2, 3, 4]") == {"train": 1}
    assert values(run.scores)[before.index].equals(before)


def test_without_kept_vectors_only_scores_stay(run, folder):
    assert run(top="keep_vectors = false") == {"train": 2}
    assert run(top="keep_vectors = false") == {}
    assert set(kovec.cache_usage().kind) == {"corpora"}
    with pytest.raises(KovecError, match="not in this cache"):
        kovec.load_vectors(folder / "out" / "runs" / run.scores.run[0])


def test_a_native_cell_resumes_from_its_last_epoch(run, folder, monkeypatch):
    from kovec.models.kernels.native import trainer

    train_epoch, epochs = trainer._train_epoch, []

    def dying_once(schedule, weights, epoch, progress):
        epochs.append(epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        train_epoch(schedule, weights, epoch, progress)

    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer, "_train_epoch", dying_once)
    native = {"grid": "epochs = 4", "options": {"engine": "native"}}
    with pytest.raises(KeyboardInterrupt):
        run(**native)
    run(**native)
    assert epochs == [0, 1, 2, 2, 3]
    assert set(run.scores.engine) == {"native"}
    resumed = np.array(kovec.load_vectors("out").vectors)
    monkeypatch.setenv("KOVEC_CACHE", str(folder / "another-cache"))
    run("unbroken", **native)
    assert np.array_equal(resumed, kovec.load_vectors("unbroken").vectors)


def test_shards_share_the_cells_out_and_merge(run):
    grid = "window = [2, 3, 4]\nepochs = [1, 2]"
    work = [run(f"shard-{n}", {"shard": (n, 2)}, grid=grid)["train"] for n in (1, 2)]
    assert work == [3, 3]
    assert Counter(kovec.status("shard-1").state) == {"done": 3, "waiting": 3}
    merged = load_results([Path("shard-1"), Path("shard-2")])
    assert [len(each.outcomes) for each in merged.runs] == [2] * 6


def test_chosen_cells_run_first_and_the_rest_later(run):
    grid = "window = [2, 3, 4]\nepochs = [1, 2]"
    only = ["window=2, epochs=1", {"window": 4}, "window=4.0,epochs=2"]
    assert run("out", {"only": only}, grid=grid)["train"] == 3
    assert list(kovec.status("out").state) == [
        *("done", "waiting"),
        *("waiting", "waiting"),
        *("done", "done"),
    ]
    assert run("out", grid=grid)["train"] == 3


@pytest.mark.parametrize(
    ("only", "message"),
    [
        ("windw=2", r"no setting windw; did you mean window\?"),
        ("window=9", "no cell matches; window can be 2, 3"),
        ("vocab_size=9", "use min_count"),
        ("cbow", "write settings as in"),
    ],
)
def test_a_choice_of_no_cell_is_refused(run, folder, only, message):
    with pytest.raises(KovecError, match=message):
        run("out", {"only": [only]})
    assert not (folder / "out").exists()


def test_a_dry_run_shows_what_is_done_and_writes_no_folder(run, folder):
    run()
    study = write_study(folder, "window = [2, 3, 4]")
    assert list(kovec.dry_run(study, "out").cells.state) == ["done", "done", "train"]
    assert list(kovec.dry_run(study, "new").cells.state) == ["score", "score", "train"]
    assert not (folder / "new").exists()


def test_a_dry_run_downloads_no_set(folder, cache, without_workers):
    study = write_study(folder)
    study.write_text(study.read_text().replace('"pairs.csv", "questions.txt"', '"kats"'))
    preview = kovec.dry_run(study, "out")
    assert (list(preview.cells.state), preview.notes[0]) == (["train"] * 2, "To download: kats")
    assert not (cache / "downloads").exists()


def test_what_cannot_fit_is_refused_with_the_figures(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("kovec.running.scheduler.local_capacity", lambda: Capacity(2, 10**8))
        with pytest.raises(KovecError, match=r"needs about 4\d\d\.\d MB .* 100\.0 MB is free"):
            run()
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=0))
    with pytest.raises(KovecError, match="keep_vectors = false"):
        run()


def test_someone_elses_files_are_not_overwritten(run, folder):
    (folder / "scores.csv").write_text("mine")
    with pytest.raises(KovecError, match=r"scores\.csv that is not kovec's"):
        run(".")


def test_a_new_grid_says_how_many_runs_left_the_report_and_keeps_them(run, folder, capsys):
    run(grid="window = [2, 3, 4]")
    assert "left the report" not in capsys.readouterr().err
    notes = kovec.dry_run(write_study(folder, "window = [4, 5]"), "out").notes
    assert notes == ["2 runs of an earlier grid would leave the report."]
    run(grid="window = [4, 5]")
    assert capsys.readouterr().err.count("2 runs of an earlier grid left the report") == 1
    assert set(run.scores.window) == {4, 5}
    assert run(grid="window = [2, 3, 4]") == {}


def meanwhile(monkeypatch, owner, step, other_command):
    """Have another command run from start to end just after this step of the next one."""
    original = getattr(owner, step)

    def interleaved(*arguments, **options):
        monkeypatch.setattr(owner, step, original)
        returned = original(*arguments, **options)
        other_command()
        return returned

    monkeypatch.setattr(owner, step, interleaved)


def test_two_grids_at_once_in_one_folder_each_report_their_own_cells(run, folder, monkeypatch):
    def write_report(results, out, lang):
        reported.append([each.cell for each in results.runs])
        assert reported[-1] == OutputFolder(out).cells()
        with pytest.raises(Timeout):  # No other command can change study.json now.
            FileLock(out / ".running" / "study.lock").acquire(blocking=False)

    reported, other = [], []
    monkeypatch.setattr(studies, "write_report", write_report)
    meanwhile(
        monkeypatch,
        kovec.Runner,
        "run",
        lambda: other.append(kovec.run(write_study(folder, "window = [3, 4]"), "out")),
    )
    run(grid="window = [2, 3]")
    assert (set(run.scores.window), set(other[0].window)) == ({2, 3}, {3, 4})
    assert reported[-1] == OutputFolder(folder / "out").cells()


def test_a_study_of_another_name_is_refused_before_any_work(run, folder, cache):
    run(top='name = "first"')
    before = (folder / "out" / "study.json").read_bytes()
    shutil.rmtree(cache)
    study = write_study(folder, top='name = "second"', corpus='unit = "paragraph"')
    for command in (kovec.run, kovec.dry_run):
        with pytest.raises(KovecError, match=r'holds the study "first".*"second".*--out'):
            command(study, "out")
    assert not cache.exists()
    assert (folder / "out" / "study.json").read_bytes() == before


def test_of_two_studies_that_start_together_one_is_refused(run, folder, monkeypatch):
    meanwhile(
        monkeypatch, studies, "study_cells", lambda: run(top='name = "first"', grid="window = 5")
    )
    with pytest.raises(KovecError, match='holds the study "first"'):
        run(top='name = "second"')
    assert len(list(folder.glob("out/runs/*"))) == 1


def test_a_name_is_the_same_as_macos_spells_it(run):
    run(top='name = "연구"')
    assert run(top=f'name = "{unicodedata.normalize("NFD", "연구")}"') == {}


def test_an_unknown_format_is_refused(run, folder):
    run()
    record = next(folder.glob("out/runs/*/record.json"))
    record.write_text(json.dumps({"format": 99}))
    for command in (run, lambda: kovec.status("out"), lambda: load_results([Path("out")])):
        with pytest.raises(KovecError, match=r"format 99.*upgrade kovec"):
            command()


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "vectors.kv"])
def test_gensim_reads_what_export_writes(run, folder, name):
    run(grid="")
    stored, path = kovec.load_vectors("out"), str(kovec.export("out", name))
    if name.endswith(".kv"):
        loaded = KeyedVectors.load(path)
    else:
        loaded = KeyedVectors.load_word2vec_format(path, binary=name.endswith(".bin"))
    assert loaded.index_to_key == stored.index_to_key
    assert np.array_equal(loaded.vectors, stored.vectors)
    assert loaded.most_similar("가강") == stored.most_similar("가강")
    scored = kovec.score(loaded, ["pairs.csv", "questions.txt"])
    assert scored[["value", "low", "high"]].equals(run.scores[["value", "low", "high"]])
    with pytest.raises(KovecError, match="exists already"):
        kovec.export("out", name)


def test_pruning_spares_kept_folders_and_what_kovec_did_not_make(run, cache):
    run("kept", grid="window = 2")
    run("other", grid="window = 3")
    theirs = [
        cache / "notes.txt",
        cache / "vectors" / "0123456789abcdef" / "vectors.npy",
        cache / "vectors" / run.scores.run[0] / "mine.npy",
    ]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    before = kovec.cache_usage().bytes.sum()
    with pytest.raises(kovec.KovecError, match="no kind 'vector'"):
        kovec.prune_cache("vector")
    assert kovec.prune_cache(["all"], keep=["kept"]) == before - kovec.cache_usage().bytes.sum() > 0
    assert len(kovec.load_vectors("kept")) == 30
    kovec.prune_cache(["all"])
    assert kovec.cache_usage().empty
    assert all(path.read_text() == "mine" for path in theirs)
    assert run("again", grid="window = 3") == {"train": 1}
