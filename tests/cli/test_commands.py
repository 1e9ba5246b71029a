import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer

import kovec as package
from kovec import load
from kovec.cli.main import app, main
from tests.running.studies import write_inputs, write_study
from tests.speed.commands import COMMANDS, FUNCTIONS

VECTORS = "4 2\n왕 1 0\n여왕 1 1\n남자 2 0.1\n여자 0.5 1\n"


@pytest.fixture
def kovec(tmp_path, monkeypatch, capsys, without_workers):
    """Runs a command line in this process, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def kovec(line, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["kovec", *line.split()])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exited:
            main()
        return exited.value.code, *capsys.readouterr()

    return kovec


def test_the_demo_runs_through_every_stage_offline(tmp_path):
    demo = subprocess.run(
        [sys.executable, "-m", "kovec", "run", "demo"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert demo.returncode == 0, demo.stderr
    said = " ".join(demo.stdout.split())
    assert "partly generated" in said
    assert "say nothing about Korean" in said
    assert "kovec run quick" in said
    out = tmp_path / "out" / "demo"
    scores = pd.read_csv(out / "scores.csv")
    assert " ".join(scores.columns[:15]) == (
        "run model engine vector_size window min_count seed evalset metric value low high items "
        "covered train_seconds"
    )
    headline = scores[scores.metric.isin(["pearson", "accuracy"])]
    assert len(headline) == 2 * 8
    assert ((headline.low < headline.value) & (headline.value < headline.high)).all()
    # The generated text plants analogies, which guessing would almost never get.
    assert headline[headline.metric == "accuracy"].value.max() > 0.05
    assert (out / "report.html").is_file()
    assert list(out.glob("figures/*.png"))
    assert list(out.glob("tables/*.tex"))


def test_tokenize(kovec):
    text = "방에 들어오셨다. 비가 온다.\r\n"
    assert kovec("tokenize", text.encode("utf-8-sig"))[1] == (
        "방 -에 들어오다 -시 -었 -다\n비 -가 오다 -ㄴ다\n"
    )
    legacy = text.encode("cp949")
    assert (
        kovec("tokenize --tokens content --encoding cp949", legacy)[1] == "방 들어오다\n비 오다\n"
    )
    status, _, message = kovec("tokenize", legacy)
    assert status == 1
    assert "standard input is not UTF-8" in message


def test_clean_prints_prose_and_reports_drops_apart(kovec, tmp_path):
    page = "<page><ns>0</ns><text>{{틀}}[[비]]가 온다.</text></page>"
    (tmp_path / "dump.xml").write_text(f"<mediawiki>{page}</mediawiki>", "utf-8")
    assert kovec("clean dump.xml") == (0, "비가 온다.\n", "Dropped: 1 templates\n")


def test_score_takes_several_sets_and_prints_json(kovec, tmp_path):
    (tmp_path / "v.txt").write_text(VECTORS, "utf-8")
    (tmp_path / "q.txt").write_text("남자 여자 왕 여왕\n" + "남자 여자 왕 없는말\n" * 9, "utf-8")
    status, printed, _ = kovec("score v.txt --set q.txt wordsim-ko --json")
    rows = {(row["evalset"], row["metric"]): row for row in json.loads(printed)}
    assert status == 0
    assert rows["q.txt", "accuracy"].items() >= {"value": 0.1, "items": 10, "covered": 1}.items()
    assert rows["wordsim-ko", "pearson"]["value"] is None
    assert "no figure" in kovec("score v.txt")[1]
    assert "1 of 10" in kovec("score v.txt --set q.txt --sections")[1]


def test_from_a_dry_run_to_a_pruned_cache(kovec, tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.api.studies.write_report", lambda *arguments, **options: None)
    write_inputs(tmp_path)
    write_study(tmp_path, grid="")
    (tmp_path / "more.txt").write_text("가강 나산", "utf-8")
    assert "3,602" in kovec("prepare study.toml --source text.txt more.txt")[1]
    assert "1 cell: 0 done, 0 only to score, 1 to train" in kovec("run study.toml --dry-run")[1]
    assert kovec("run study.toml")[0] == 0
    assert "1 done, 0 running, 0 failed, 0 waiting" in kovec("status out/study")[1]
    assert kovec("export out/study v.bin")[0] == 0
    assert kovec("score v.bin --set pairs.csv")[:2] == kovec("score out/study --set pairs.csv")[:2]
    assert "vectors" in kovec("cache")[1]
    assert "vectors" not in kovec("cache --prune vectors")[1]


def test_a_dry_run_of_several_models_shows_only_the_settings_that_were_chosen(kovec, tmp_path):
    write_inputs(tmp_path)
    blocks = 'model = "cbow"\nnegative = [5, 9]\n[[grid]]\nmodel = ["glove", "ppmi"]'
    write_study(tmp_path, grid=blocks)
    header, _, *rows = kovec("run study.toml --dry-run")[1].split("\n\n")[0].splitlines()
    assert header.split()[:5] == ["model", "vector_size", "window", "min_count", "words"]
    others = [row[header.index("other settings") :].strip() for row in rows]
    assert others == ["negative=5", "negative=9", "", ""]


def test_looking_at_vectors(kovec, tmp_path):
    (tmp_path / "a.txt").write_text(VECTORS, "utf-8")
    (tmp_path / "b.txt").write_text("-은 1 0\n-는 1 1\n", "utf-8")
    assert kovec("analogy a.txt 남자 여자 왕")[1].split()[-1] == "여왕"
    status, printed, said = kovec("neighbors a.txt b.txt -은")
    assert (status, printed.split()[-2:]) == (0, ["0.707", "-는"])
    assert "a.txt: -은 is not in the vocabulary" in said
    assert kovec("neighbors a.txt 여앙")[2].endswith("near spellings: 여왕\n")
    assert kovec("map a.txt 왕:여왕 남자 --out m.svg")[0] == 0
    assert "<svg" in (tmp_path / "m.svg").read_text("utf-8")
    assert "exists already" in kovec("map a.txt 왕:여왕 남자 --out m.svg")[2]


def test_sets_lists_sources_licences_and_flaws(kovec):
    printed = " ".join(kovec("sets")[1].split())
    for expected in ("kats: 4,620", "model-labelled", "licence none stated", "2 are duplicates"):
        assert expected in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run papr", "did you mean paper?"),
        ("run demo --shard 3/2", "--shard"),
        ("run demo --shard half", "--shard"),
        ("run demo --source [red]absent", "[red]absent"),
        ("run demo stray", "unexpected argument stray"),
        ("score absent.txt", "not a vector file, a saved model"),
        ("status .", "not an output folder"),
        ("fetch kat", "did you mean kats?"),
        ("clean absent.xml", "no file matches"),
    ],
)
def test_a_mistake_is_a_message_and_status_1(kovec, line, message):
    status, printed, said = kovec(line)
    assert (status, printed) == (1, "")
    assert said.startswith("error: ")
    assert message in said


def test_every_command_takes_a_studys_folder_and_a_saved_model(kovec, tmp_path, monkeypatch):
    monkeypatch.setattr("kovec.api.studies.write_report", lambda *arguments, **options: None)
    write_inputs(tmp_path)
    write_study(tmp_path, grid="")
    kovec("run study.toml")
    model = load("out/study")
    model.save("saved")
    a, b, c = model.vocabulary.words[:3]
    for line in (
        "score {0} --set pairs.csv",
        "compare {0} saved --set pairs.csv",
        f"neighbors {{0}} {a}",
        f"analogy {{0}} {a} {b} {c}",
        f"map {{0}} {a} {b} {c} --out {{0}}.svg",
        "export {0} {0}.txt",
    ):
        study, saved = kovec(line.format("out/study")), kovec(line.format("saved"))
        assert (study[0], saved[0]) == (0, 0), line
        assert "Taking run" in study[2]
        assert re.findall(r"\d\.\d+", study[1]) == re.findall(r"\d\.\d+", saved[1])
    assert (tmp_path / "saved.txt").read_bytes() == (tmp_path / "out/study.txt").read_bytes()


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", "numpy rich"),
        ("neighbors v.txt 왕", "pandas scipy.sparse requests loky"),
        ("export v.txt v.bin", "pandas gensim"),
        ("neighbors RUN", "pandas scipy.sparse scipy.special requests loky gensim numba"),
        ("neighbors out/study", "pandas scipy.sparse scipy.special"),
    ],
)
def test_quick_commands_import_no_slow_library(kovec, tmp_path, monkeypatch, line, unwanted):
    (tmp_path / "v.txt").write_text(VECTORS, "utf-8")
    if "v.txt" not in line and "neighbors" in line:
        monkeypatch.setattr("kovec.api.studies.write_report", lambda *arguments, **options: None)
        write_inputs(tmp_path)
        write_study(tmp_path, grid="")
        kovec("run study.toml")
        (run,) = Path("out/study/runs").iterdir()
        line = f"{line.replace('RUN', str(run))} {load(run).vocabulary.words[0]}"
    program = [sys.executable, "-X", "importtime", "-m", "kovec", *line.split()]
    done = subprocess.run(program, capture_output=True, encoding="utf-8", check=True)
    imported = set(re.findall(r"\| +([\w.]+)$", done.stderr, re.MULTILINE))
    assert "typer" in imported
    # A package that SciPy imports on first use is not listed itself, but its parts are.
    assert not [
        name for name in unwanted.split() for one in imported if f"{one}.".startswith(f"{name}.")
    ]


def test_the_benchmark_times_every_command_and_function():
    commands = {line.split()[0] for line in COMMANDS}
    assert set(typer.main.get_command(app).commands) <= commands
    public = {name for name in package.__all__ if name.islower()}
    assert public <= set(re.findall(r"(\w+)\(", " ".join(FUNCTIONS)))
