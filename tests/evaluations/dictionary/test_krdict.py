"""The named sets and the thesaurus, made from invented files that a local server holds."""

import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import yaml

import kovec
from kovec.downloads import Download
from kovec.errors import KovecError
from kovec.evaluations import thesaurus
from kovec.evaluations.base import Scoring
from kovec.evaluations.dictionary import krdict
from kovec.evaluations.dictionary.entries import Entry
from kovec.evaluations.dictionary.sets import Synonyms
from kovec.evaluations.likeness import Spelling
from kovec.evaluations.loading import SetEntry, load_set, load_sets
from kovec.evaluations.similarity import Similarity
from kovec.evaluations.source import listed_sets
from kovec.evaluations.thesaurus import Thesaurus

WORDS = [first + second for first in "갸냐댜랴먀뱌" for second in "교뇨됴료묘뵤"]


def record(word, definition, part="명사", **more):
    sense = {"뜻풀이": definition, "용례.문장": ["아주 긴 " * 30, "예."]} | more.pop("sense", {})
    fields = {
        "표제어": word,
        "품사": part,
        "어휘 등급": "초급",
        "의미": [sense, {"뜻풀이": "둘째."}],
    }
    return {"import": {"한국어기초사전": fields | more}}


def entry_files():
    kept = [
        record(
            word,
            f"{word}는 {WORDS[at - 1]} 곁의 것.",
            sense={"관련어:유의어": [{"표제어": WORDS[at ^ 1]}, {"표제어": "-님"}]},
            **{"주제 및 상황 범주": f"비밀 > {at // 6}", "의미 범주": "주제"},
        )
        for at, word in enumerate(WORDS)
    ]
    left_out = [
        record("-님", "높임.", "접사"),
        record("귀뜸", "→ 귀띔"),
        {"import": {"다른 출처": {"표제어": "남"}}},
    ]
    return [yaml.dump_all(part, allow_unicode=True).encode() for part in (kept, left_out)]


def pack(path, folder, contents):
    with tarfile.open(path, f"w:{path.suffix[1:]}") as archive:
        for number, content in enumerate(contents):
            member = tarfile.TarInfo(f"{folder}data/entries/{number}.yaml")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder of a local server that stands in for the pinned commits."""
    root = tmp_path / "server"
    root.mkdir()
    pack(root / "commit.tar.gz", "repository-commit/", entry_files())
    # 1 is the root, and a concept's parent is its number without the last digit.
    concepts = [f"0\t{number}\t{number // 10}" for number in (1, 11, 12, 111, 112, 1121)]
    senses = zip([111, 112, 1121, 12, 111, 999], [*WORDS[:4], WORDS[3], WORDS[4]], strict=True)
    tables = {"concepts": concepts, "words": [f"0\t{n}\tnc\t\t{word}" for n, word in senses]}
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, rows in tables.items():
            (root / name).write_bytes(content := "\n".join(["1 /*", "a\tb */", *rows]).encode())
            file = Download(f"{url}/{name}", f"sha256:{hashlib.sha256(content).hexdigest()}")
            monkeypatch.setitem(thesaurus.FILES, name, file)
        checksum = krdict.files_checksum(root / "commit.tar.gz")
        places = [f"{url}/commit.tar.gz", "repacked.tar.xz"]
        monkeypatch.setattr(krdict, "ARCHIVES", [krdict.Archive(one, checksum) for one in places])
        yield root
        server.shutdown()


def test_it_is_downloaded_and_built_once(served, monkeypatch):
    assert not listed_sets()["krdict-categories"].is_at_hand()
    built = kovec.fetch("krdict-synonyms")[0]
    entries = krdict.read_entries(built)
    assert [entry.word for entry in entries] == WORDS
    assert entries[1] == ("갸뇨", ["갸교"], [], ["비밀 > 0"], "갸교 곁의 것.", "nouns", "beginner")
    for file in served.iterdir():
        file.unlink()
    monkeypatch.delattr(krdict, "_build")
    assert listed_sets()["krdict-categories"].is_at_hand()
    assert load_set("krdict-categories").items + load_set("krdict-categories-dev").items == 36
    assert Thesaurus().knows(WORDS[0])


def test_the_mirror_may_hold_the_same_files_in_another_archive(served, tmp_path, monkeypatch):
    (served / "commit.tar.gz").unlink()
    pack(served / "repacked.tar.xz", "./", entry_files()[::-1])
    monkeypatch.setenv("KOVEC_MIRROR", str(served))
    assert load_set("krdict-definitions").candidates == WORDS


@pytest.mark.parametrize("damage", ["changed", "missing", "cut", "no archive"])
def test_a_damaged_download_is_refused(served, damage):
    archive, (first, second) = served / "commit.tar.gz", entry_files()
    if damage in ("changed", "missing"):
        pack(archive, "", [first, second + b"\n"] if damage == "changed" else [first])
    else:
        archive.write_bytes(archive.read_bytes()[:-200] if damage == "cut" else b"<html>")
    with pytest.raises(KovecError, match="fails its checksum"):
        load_set("krdict-synonyms")


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("path", [1 / 3, 1 / 4, 1, 1 / 2]), ("wu-palmer", [4 / 6, 4 / 7, 1, 6 / 7])],
)
def test_the_thesaurus_takes_the_closest_of_two_words_concepts(served, measure, expected):
    pairs = [(WORDS[a], WORDS[b]) for a, b in [(0, 1), (0, 2), (0, 3), (1, 2), (0, 4)]]
    cosines = Similarity.of_pairs(pairs, [1, 2, 3, 4, 5]).outcome(Thesaurus(measure))["cosines"]
    assert cosines == pytest.approx([*expected, np.nan], nan_ok=True)
    assert Thesaurus(measure).against(WORDS[1:4])(WORDS[0]) == pytest.approx(expected[:3])


def test_spelling_finds_only_the_synonyms_that_look_alike():
    entries = [Entry("가게", ["상점"]), Entry("공부하다", ["공부"]), Entry("먹다"), Entry("바다")]
    evaluation = Synonyms.of_entries(entries)
    assert evaluation.item_columns(evaluation.outcome(Spelling()))["rank"].tolist() == [5, 1, 1, 5]
    assert evaluation.scope("mrr_no_shared_syllable").tolist() == [True, False, False, True]


def test_the_baselines_come_with_a_set_of_the_dictionary_and_not_with_the_cache(served):
    def baselines(*names):
        sets = load_sets(map(SetEntry.model_validate, names))
        return [[one.settings["model"] for one in each.baselines([])] for each in sets], sets

    every = ["spelling", "corenet-path", "corenet-wu-palmer"]
    found, (analogies, *_) = baselines("analogy-ko", "wordsim-ko", "krdict-synonyms")
    assert found == [every] * 3
    blank = analogies.score_baseline({"model": "corenet-path"}, None, Scoring()).blank
    assert "a thesaurus has no vectors" in blank
    kovec.fetch("krdict-synonyms")
    assert baselines("analogy-ko", "wordsim-ko")[0] == [[], []]


def test_a_study_stores_nothing_of_the_dictionary(served, tmp_path, without_workers):
    (tmp_path / "corpus.txt").write_text(" ".join([*WORDS, "곁의"]), "utf-8")
    names = ["krdict-synonyms", "krdict-categories", "krdict-definitions"]
    study = {
        "evalsets": names,
        "corpus": {"sources": [str(tmp_path / "corpus.txt")], "tokenizer": "pretokenized"},
        "grid": [{"model": "random", "vector_size": 4, "min_count": 1}],
    }
    scores = kovec.run(study, tmp_path / "out")
    assert len(scores.groupby(["evalset", "model"])) == 3 * 4
    assert set(scores[scores.model == "random"].dropna(subset="value").evalset) == set(names)
    texts = [file for file in tmp_path.glob("out/**/*") if file.suffix in (".json", ".csv", ".md")]
    stored = "".join(file.read_text("utf-8") for file in texts if file.parent.name != "corpora")
    assert "also_in" in stored
    assert [word for word in [*WORDS, "비밀"] if word in stored] == []
    for file in tmp_path.glob("out/runs/*/*.npz"):
        with np.load(file) as arrays:
            assert all(str(array.tolist()).isascii() for array in arrays.values())


def test_the_real_files(real_data):
    for name, listed in listed_sets().items():
        if listed.dictionary:
            assert load_set(name).items == listed.items
    row = kovec.score("corenet-path", "ws353-park").iloc[0]
    assert (row.covered, row.value) == (267, pytest.approx(0.500, abs=0.001))
