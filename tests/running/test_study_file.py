import re

import pytest

import kovec
from kovec.corpus.statistics import CorpusStatistics
from kovec.errors import KovecError
from kovec.models.base import MODELS
from kovec.study.expansion import corpus_points, min_counts, training_points
from kovec.study.reading import _sets_named, built_in_studies, load_study
from tests.running.studies import write_study


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"grid": "windw = 5"}, r"grid\[1\]\.windw: unknown key; did you mean window\?"),
        ({"grid": "alpha = 0.1"}, r"alpha: unknown key; did you mean learning_rate\?"),
        ({"grid": "threads = 2"}, "threads: unknown key; threads belongs at the top"),
        ({"top": "evalset = []"}, "evalset: unknown key; did you mean evalsets"),
        ({"corpus": "token = 1"}, r"corpus\.token: unknown key; did you mean tokens"),
        ({"grid": "[[grid]]\nwindow = [5, 0]"}, r"grid\[2\]\.window: .* equal to 1, not 0"),
        ({"grid": 'window = "5"'}, r"window: should be a valid integer, not '5'"),
        ({"grid": "window = true"}, "window: should be a valid integer"),
        ({"grid": "window = []"}, "window: .*at least 1 item"),
        ({"grid": "sample = nan"}, "sample: "),
        ({"grid": 'model = "skip-gram"'}, r"model: .*did you mean skipgram\?"),
        ({"corpus": 'tokens = "lema"'}, r"corpus\.tokens: .*did you mean lemma\?"),
        ({"corpus": 'encoding = "korean-ish"'}, "encoding: there is no encoding"),
        ({"top": 'extends = "papr"'}, "extends: 'papr' is not a built-in study; those are "),
        ({"top": 'extends = "quick"', "grid": "window = 0"}, r"grid\[1\]\.window"),
        ({"top": 'engine = "nativ"'}, r"engine: .*did you mean native\?"),
        ({"top": "seeds = [-1]"}, "seeds: "),
        ({"top": "threads = 1000"}, "threads: a cell asks for 1000"),
        ({"grid": "min_count = 1\nvocab_size = 9"}, "min_count or vocab_size, not both"),
        ({"grid": "min_count = 99999"}, "min_count: 99999 leaves 0 of this corpus's 30 words"),
        ({"grid": "window = 5,"}, r"line 10.*window = 5,"),
        ({"corpus": 'dictionary = "C:\\dic"'}, "Windows path"),
        ({"grid": f"window = {[*range(1, 200)]}\nepochs = {[*range(1, 200)]}"}, "39,601 cells"),
        ({"grid": "window = 5.5"}, "window: should be a valid integer"),
    ],
)
def test_a_mistake_is_one_line_before_any_training(folder, without_workers, mistake, message):
    with pytest.raises(KovecError, match=message) as raised:
        kovec.run(write_study(folder, **mistake), "out")
    assert "\n" not in str(raised.value)
    assert not without_workers
    assert not (folder / "out").exists()


@pytest.mark.parametrize(
    ("missing", "message"),
    [("text.txt", r"corpus\.sources: no file matches"), ("pairs.csv", "evalsets: pairs.csv")],
)
def test_a_missing_file_names_its_key(folder, missing, message):
    (folder / missing).unlink()
    with pytest.raises(KovecError, match=message):
        kovec.run(write_study(folder))


def test_a_study_as_windows_saves_it(folder):
    path = write_study(folder, top='name = "창 크기"')
    clean, text = load_study(path), path.read_text("utf-8")
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_study(path) == clean
    path.write_bytes(text.encode("cp949"))
    with pytest.raises(KovecError, match=r"not UTF-8.*CP949"):
        load_study(path)


def test_blocks_are_united_and_repeats_run_once(folder):
    blocks = "window = [2, 3]\n[[grid]]\nvector_size = 8\nwindow = [3, 4]\nseed = [2, 7]"
    study, _ = load_study(write_study(folder, blocks, top="seeds = [1, 2]"))
    points = {(point["window"], point["seed"]) for point in training_points(study)}
    assert points == {(2, 1), (2, 2), (3, 1), (3, 2), (3, 7), (4, 2), (4, 7)}
    assert len(training_points(study)) == 7


def test_other_sources_drop_what_a_study_says_of_its_own(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "demo"\ncorpus.sources = "mine.txt"')
    assert not load_study(tmp_path / "mine.toml")[0].source_notes
    assert load_study("demo")[0].source_notes
    assert not load_study("demo", sources=["mine.txt"])[0].source_notes


def test_a_study_adds_to_the_one_it_extends(tmp_path):
    (tmp_path / "more.toml").write_text(
        'extends = "paper"\nengine = "native-shared"\nnotes = "Mine."\nevalsets = "kats"\n'
        'corpus.tokens = "surface"\nmargins.time = 0.5\n[grid]\nengine = "native"'
    )
    (study, base), paper = load_study(tmp_path / "more.toml"), load_study("paper")[0]
    assert (study.name, base, study.notes) == ("more", tmp_path, [*paper.notes, "Mine."])
    assert [point["engine"] for point in training_points(study)] == 28 * ["native-shared"] + [
        "native"
    ]
    assert [entry.path for entry in study.evalsets] == ["kats"]
    assert (study.corpus.sources, study.corpus.tokens) == ([["kowiki"]], ["surface"])
    assert study.claims == [claim for claim in paper.claims if claim.evalset in ("kats", None)]
    assert ([one.value for one in study.references], study.margins.time) == ([0.393], 0.5)


def test_a_claim_on_several_sets_needs_them_all():
    claim = {"evalset": ["kats", "analogy-ko"], "minus": {"evalset": "nsmc"}}
    assert _sets_named(claim) == {"kats", "analogy-ko", "nsmc"}
    assert _sets_named({"metric": "train_seconds"}) == set()


# Each setting at the ends of its range, or with all its choices, as version 0.1.0 took them.
RELEASED_GRID = {
    "engine": ["gensim", "native", "native-shared"],
    "vector_size": [1, 10_000],
    "window": [1, 1000],
    "min_count": [1, 10**9],
    "vocab_size": [2, "all"],
    "epochs": [1, 10_000],
    "negative": [1, 100],
    "sample": [0, 0.999],
    "learning_rate": [1e-4, 1],
    "objective": ["skipgram", "cbow"],
    "ngram_unit": ["syllable", "jamo"],
    "min_n": [1, 4],
    "max_n": [1, 20],
    "buckets": [1, 100_000_000],
    "distance_weight": ["none", "linear", "harmonic"],
    "context_smoothing": [0.001, 1],
    "shift": [1, 1000],
    "term_weight": ["tfidf", "counts"],
    "singular_exponent": [0, 1],
    "add_contexts": [True, False],
    "x_max": [0.001, 1e9],
    "seed": [0, 2**32 - 1],
    "lookup": ["exact", "respelled", "morphemes", "subwords"],
}
RELEASED_CORPUS = {
    "tokenizer": ["mecab-ko", "mecab", "okt", "komoran", "kkma", "hannanum", "pretokenized"],
    "tokens": ["lemma", "surface", "content", "eojeol"],
    "unit": ["sentence", "paragraph"],
    "hangul_only": [True, False],
    "drop_duplicates": [True, False],
    "keep_struck": [True, False],
    "format": ["auto", "mediawiki", "wikiextractor", "json", "jsonl", "parquet", "table", "text"],
    "text_field": ["auto", "document.form"],
    "encoding": ["utf-8", "cp949"],
}


def test_every_released_key_and_value_is_still_taken():
    models = ["skipgram", "cbow", "fasttext", "glove", "ppmi-svd", "ppmi", "cooccurrence", "lsa"]
    for key, values in RELEASED_GRID.items():
        grid = {"model": [*models, "random"], key: values}
        study, _ = load_study({"corpus": {"sources": "a.txt"}, "grid": grid})
        assert {point[key] for point in training_points(study) if key in point} == set(values)
    for key, values in RELEASED_CORPUS.items():
        study, base = load_study({"corpus": {"sources": "a.txt", key: values}, "grid": {}})
        assert [getattr(one, key) for _, one in corpus_points(study, base)] == values


def test_every_commented_line_of_the_template_can_be_used(tmp_path):
    text = kovec.init(tmp_path / "new.toml").read_text("utf-8")
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", text), "utf-8")
    plain, uncommented = (load_study(tmp_path / name)[0] for name in ("new.toml", "all.toml"))
    assert training_points(uncommented) == training_points(plain)
    assert len(uncommented.vectors) == 1
    assert all(f"\n# {model}" in text for model in MODELS)


def test_an_extending_studys_claims_are_numbered_as_in_its_file(folder, without_workers):
    claim = '{text = "A", metric = "train_seconds", setting = "windw", levels = 2, expect = "flat"}'
    # The paper's grid halves the vocabulary four times.
    (folder / "text.txt").write_text("\n".join(f"말{n} " * n for n in range(1, 99)), "utf-8")
    with pytest.raises(KovecError, match=r"claims\[1\]\.setting: 'windw'"):
        kovec.run(write_study(folder, top=f'extends = "paper"\nclaims = [{claim}]'), "out")


def test_the_study_families_has_the_ensemble_of_the_study_best():
    best, families = (load_study(name)[0].grid[-1] for name in ("best", "families"))
    assert families.members == best.members


def test_the_template_and_the_built_in_studies_load(tmp_path):
    for name in [*built_in_studies(), kovec.init(tmp_path / "new.toml")]:
        assert training_points(load_study(name)[0])
    with pytest.raises(KovecError, match="exists already"):
        kovec.init(tmp_path / "new.toml")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (1_000_000, [1_000_000, 500_000, 100_000, 50_000, 10_000]),
        (300_000, [300_000, 150_000, 100_000, 50_000, 10_000]),
        (64_000, [64_000, 32_000, 16_000, 8_000, 4_000]),
    ],
)
def test_the_papers_levels_on_a_smaller_corpus(words, expected):
    study, _ = load_study("paper")
    frequencies = [(count, 1000) for count in range(1, words // 1000 + 1)]
    corpus = CorpusStatistics.model_construct(frequencies=frequencies)
    assert [corpus.vocabulary_size(n) for n in min_counts(study, corpus).values()] == expected


@pytest.mark.parametrize("study", ["quick", "study.toml"])
def test_a_dry_run_of_a_first_study_downloads_nothing(folder, cache, study):
    kovec.init("study.toml")
    notes = kovec.dry_run(study).notes
    assert notes[0].endswith("krdict-synonyms, krdict-categories")
    assert "To download: kowiki-slice" in notes
    assert not list(cache.rglob("*"))


def test_a_dry_run_of_the_paper_downloads_nothing(folder, cache):
    preview = kovec.dry_run("paper")
    assert len(preview.cells) == 28
    assert preview.seconds > 3600
    assert "To download: kowiki" in preview.notes
    assert not list(cache.rglob("*"))
