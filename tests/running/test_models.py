"""Several kinds of model, and outside vectors, in one study."""

import numpy as np
import pytest

import kovec
from kovec.encoders.embedding import Embedding
from kovec.errors import KovecError
from kovec.models.kernels import lanczos
from kovec.study.expansion import training_points
from kovec.study.reading import load_study
from tests.running.studies import WORDS, write_study


def points(folder, grid, top=""):
    return training_points(load_study(write_study(folder, grid, top))[0])


def test_a_setting_multiplies_only_the_models_that_have_it(folder):
    grid = 'model = ["cbow", "ppmi", "lsa", "random"]\nwindow = [2, 3]\nnegative = [3, 5]'
    found = points(folder, grid, "seeds = [1, 2, 3]")
    models = [point["model"] for point in found]
    assert {name: models.count(name) for name in models} == {
        "cbow": 12,
        "ppmi": 2,
        "lsa": 1,
        "random": 3,
    }
    assert found[-1] == {
        "model": "random",
        "vector_size": 8,
        "min_count": 5,
        "seed": 3,
        "lookup": "respelled",
        "pooling": "whitened",
        "centre": False,
        "remove_top": 0,
        "reduce_to": 0,
    }


def test_each_model_has_its_own_defaults(folder):
    svd, glove, jamo = points(
        folder, 'model = ["ppmi-svd", "glove", "fasttext"]\nngram_unit = "jamo"'
    )
    assert (svd["context_smoothing"], svd["shift"], svd["singular_exponent"]) == (0.75, 1, 0.5)
    assert (glove["distance_weight"], glove["learning_rate"]) == ("harmonic", 0.05)
    assert (jamo["min_n"], jamo["max_n"], jamo["lookup"]) == (3, 5, "subwords")


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (
            'model = ["lsa", "random"]\nwindow = 2',
            r"grid\[1\]: window does not apply to lsa or random",
        ),
        ('model = "ppmi"', "vector_size does not apply to ppmi, only to .*cbow, .*skipgram"),
        ("shift = 5", "shift does not apply to skipgram, only to ppmi, ppmi-svd"),
        ('model = "glove"\nengine = "native"', "engine does not apply to glove"),
        ('lookup = "subwords"', "applies only to ensemble, fasttext"),
        ('model = "fasttext"\nmin_n = 6', "min_n: 6 is above max_n, 4"),
        ('[[vectors]]\npath = "a/v.txt"\n[[vectors]]\npath = "b/v.txt"', "v.txt would name two"),
    ],
)
def test_mistakes(folder, grid, message):
    with pytest.raises(KovecError, match=message):
        points(folder, grid)


def test_a_study_of_several_models(folder, without_workers, monkeypatch):
    sizes, truncated_svd = [], lanczos.truncated_svd
    monkeypatch.setattr(
        lanczos,
        "truncated_svd",
        lambda *given: sizes.append(given[1]) or truncated_svd(*given),
    )
    grid = (
        'model = ["cbow", "ppmi", "ppmi-svd"]\n[[grid]]\nmodel = "ppmi-svd"\nvector_size = [4, 12]'
    )
    study = write_study(folder, grid, "seeds = [1, 2]")
    rows = kovec.run(study, "out", engine="native").query("metric == 'pearson'")
    assert sizes == [12]
    assert rows.value.notna().all()
    ppmi = rows[rows.model == "ppmi"].squeeze()
    assert ppmi[["engine", "vector_size", "seed"]].isna().all()
    assert len(kovec.neighbors(kovec.load_vectors(f"out/runs/{rows.run.iloc[0]}"), WORDS[0])) == 10
    # Sparse vectors come back from the cache, and cannot be exported.
    again = kovec.score(f"out/runs/{ppmi.run}", "pairs.csv").value[0]
    assert again == ppmi.value
    with pytest.raises(KovecError, match="sparse"):
        kovec.export(f"out/runs/{ppmi.run}", "ppmi.txt")
    # Models at their own defaults pair up, and one without chance is not short of seeds.
    effects = kovec.effects("out").query("evalset == 'pairs.csv' and setting == 'model'")
    assert effects[["level", "against", "seeds"]].values.tolist() == [
        ["ppmi", "cbow", 2],
        ["ppmi-svd", "cbow", 2],
    ]


def test_lookup_policies_share_one_training(folder, without_workers):
    with (folder / "pairs.csv").open("a", encoding="utf-8") as pairs:
        pairs.write(f"\n{WORDS[0]}산,{WORDS[1]},3")
    study = write_study(folder, 'model = "fasttext"\nbuckets = 999\nlookup = ["exact", "subwords"]')
    assert kovec.dry_run(study, "out").cells.state.tolist() == ["train", "score"]
    rows = kovec.run(study, "out").query("metric == 'pearson'")
    assert rows[["lookup", "covered"]].values.tolist() == [["exact", 20], ["subwords", 21]]
    assert sorted(work for work, _ in without_workers) == ["score", "train"]
    kovec.prune_cache(["all"], keep=["out"])
    assert kovec.score(f"out/runs/{rows.run.iloc[1]}", "pairs.csv").value[0] == rows.value.iloc[1]


def save_vectors(path, seed=0):
    vectors = Embedding(
        WORDS, np.random.default_rng(seed).standard_normal((30, 5), np.float32)
    ).keyed()
    vectors.save(str(path)) if path.suffix == ".kv" else vectors.save_word2vec_format(str(path))
    return vectors


def outside_row(study):
    return kovec.run(study, "out").query("metric == 'pearson' and model != 'skipgram'").squeeze()


def test_outside_vectors_are_a_row_that_follows_their_file(folder, without_workers):
    study = write_study(folder, '[[vectors]]\npath = "v.txt"\nname = "theirs"\ntokens = "eojeol"')
    for seed in (0, 1):
        expected = kovec.score(save_vectors(folder / "v.txt", seed), "pairs.csv").value[0]
        row = outside_row(study)
        assert (row.model, row.vector_size, row.tokens, row.lookup) == (
            "theirs",
            5,
            "eojeol",
            "respelled",
        )
        assert row.value == pytest.approx(expected)
        assert np.isnan(row.train_seconds)
    assert str(folder) not in "".join(path.read_text() for path in folder.glob("out/**/*.json"))
    kovec.prune_cache(["all"])
    without_workers.clear()
    assert outside_row(study).value == row.value
    assert without_workers == []
    assert kovec.cache_usage().empty
    (folder / "pairs.csv").write_text(
        (folder / "pairs.csv").read_text("utf-8").partition("\n")[2], "utf-8"
    )
    assert outside_row(study).covered == 19


def test_outside_vectors_can_be_cut_to_their_first_words(folder, without_workers):
    save_vectors(folder / "v.txt")
    row = outside_row(write_study(folder, '[[vectors]]\npath = "v.txt"\nvocab_size = 20'))
    assert (row.model, row.vocabulary, row.covered) == ("v.txt", 20, 13)


def test_a_pickle_is_a_row_only_by_name(folder, without_workers):
    save_vectors(folder / "v.kv")
    with pytest.raises(KovecError, match=r'vectors\[1\]: .*runs code.*format = "gensim"'):
        kovec.run(write_study(folder, '[[vectors]]\npath = "v.kv"'), "out")
    assert without_workers == []
    assert (
        outside_row(write_study(folder, '[[vectors]]\npath = "v.kv"\nformat = "gensim"')).covered
        == 20
    )


def test_the_projectors_row_follows_both_its_files(folder, without_workers):
    np.savetxt(folder / "vecs.tsv", np.random.default_rng(0).normal(size=(30, 5)), delimiter="\t")
    study = write_study(folder, '[[vectors]]\npath = "vecs.tsv"')
    for words in (WORDS, [f"{word}/NNG" for word in WORDS[1:] + WORDS[:1]]):
        (folder / "meta.tsv").write_text("\n".join(words), "utf-8")
        row = outside_row(study)
        assert (row.value, row.covered) == (kovec.score("vecs.tsv", "pairs.csv").value[0], 20)
