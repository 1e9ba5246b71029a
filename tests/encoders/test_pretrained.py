import json
import shutil
import unicodedata

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kovec
from kovec.encoders.cached import uncached
from kovec.encoders.pretrained import networks
from kovec.errors import KovecError
from tests import pretrained_models as tiny

TEXTS = ["눈", "비 오는 날 학교에 간다.", "밥을 먹다", "한국 서울", "일본 도쿄", "눈이 내린다."]
PAIRS = pd.DataFrame(
    {"sentence1": TEXTS, "sentence2": [*TEXTS[1:], "눈 " * 40], "score": [1, 2, 0, 4, 3, 5]}
)
KINDS = ["bert", "roberta", "gpt2", "sentences", "static"]


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    root = tmp_path_factory.mktemp("models")

    def folder_of(kind):
        if (folder := root / kind).exists():
            return folder
        if kind == "sentences":
            return tiny.sentence_model(folder, folder_of("bert"))
        return tiny.static_model(folder) if kind == "static" else tiny.transformer(folder, kind)

    return folder_of


@pytest.fixture
def bert(folder_of, tmp_path):
    return shutil.copytree(folder_of("bert"), tmp_path / "bert")


def states(folder, text):
    """Of every layer, from transformers itself on the CPU."""
    library = tiny.needs("transformers")
    tokens = library.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    model = library.AutoModel.from_pretrained(folder)
    layers = model(tokens["input_ids"], output_hidden_states=True).hidden_states
    return np.array([layer[0].detach().numpy() for layer in layers])


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("bert", "", lambda s: s[2].mean(0)),
        ("bert", ",layer=1,pooling=cls", lambda s: s[1, 0]),
        ("bert", ",layer=0,pooling=max", lambda s: s[0].max(0)),
        ("gpt2", ",pooling=last", lambda s: s[2, -1]),
        ("gpt2", ",layer=-2", lambda s: s[1].mean(0)),
        ("sentences", ",layer=1", lambda s: s[1, 0]),
    ],
)
def test_a_layer_is_pooled_as_asked(folder_of, kind, settings, expected):
    found = kovec.load(f"hf:{folder_of(kind)}{settings}").encode(TEXTS)
    assert_allclose(found[1], expected(states(folder_of(kind), TEXTS[1])), atol=1e-4)


def test_sentence_transformers_keep_their_modules_and_prompts(folder_of):
    folder = folder_of("sentences")
    own = tiny.needs("sentence_transformers").SentenceTransformer(str(folder), device="cpu")
    model = kovec.load(folder)
    for encode, prompt in [
        (model.encode, ""),
        (model.encode_queries, "질문: "),
        (model.encode_passages, "글: "),
        (kovec.load(f"hf:{folder},query_prompt=왕, 물: ").encode_queries, "왕, 물: "),
    ]:
        assert_allclose(encode(TEXTS), own.encode([prompt + text for text in TEXTS]), atol=1e-4)


def test_model2vec_gives_its_own_vectors(folder_of):
    own = tiny.needs("model2vec").StaticModel.from_pretrained(folder_of("static"))
    assert_allclose(kovec.load(folder_of("static")).encode(TEXTS), own.encode(TEXTS), atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_a_vector_depends_on_neither_its_batch_nor_its_normal_form(folder_of, kind):
    model, texts = kovec.load(folder_of(kind)), [*TEXTS, "", "눈 " * 40, "\udef0"]
    with uncached():
        alone = [model.encode(unicodedata.normalize("NFD", text)) for text in texts]
        assert_allclose(model.encode(texts), alone, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_truncated_texts_are_counted_from_the_cache_too(folder_of, kind):
    for _ in range(2):
        notes = kovec.score(folder_of(kind), PAIRS, floors=False)["note"]
        assert "truncated texts: 1 of 7" in notes[0]


def test_encodings_are_cached_by_the_files_and_the_settings(bert, monkeypatch):
    first = kovec.load(bert)
    vectors, lower = first.encode(TEXTS), kovec.load(f"hf:{bert},layer=1").encode(TEXTS)
    with monkeypatch.context() as patch:
        patch.delattr(networks, "Transformer")
        assert np.array_equal(kovec.load(bert).encode(TEXTS[::-1]), vectors[::-1])
    second = kovec.load(tiny.transformer(bert, seed=1))
    assert second.pretrained != first.pretrained
    assert not np.allclose(second.encode(TEXTS), vectors)
    assert not np.allclose(lower, vectors)


def test_a_name_is_taken_from_the_hub_with_its_revision(bert, monkeypatch):
    snapshot, asked = bert.rename(bert.with_name("c0ffee")), []

    def download(name, revision, **_):
        asked.append((name, revision))
        return snapshot

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert kovec.load("hf:maker/tiny@v1,layer=1").pretrained == ["maker/tiny@c0ffee"]
    assert asked == [("maker/tiny", "v1")]


def test_a_saved_model_has_its_own_files(bert, tmp_path):
    model = kovec.load(f"hf:{bert},layer=1")
    vectors, saved = model.encode(TEXTS), model.save(tmp_path / "saved")
    shutil.rmtree(bert)
    again = kovec.load(saved.rename(tmp_path / "moved"))
    with uncached():
        assert_allclose(again.encode(TEXTS), vectors, atol=1e-5)
    assert again.pretrained == model.pretrained


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.json", {"model_type": "bert", "auto_map": {"AutoModel": "own.Model"}}),
        ("tokenizer_config.json", {"auto_map": {"AutoTokenizer": ["own.Tokenizer", None]}}),
        ("modules.json", [{"name": "0", "path": "", "type": "own.Module"}]),
    ],
)
def test_a_models_own_code_is_never_run(bert, name, content):
    (bert / name).write_text(json.dumps(content))
    (bert / "own.py").write_text("raise SystemExit")
    with pytest.raises(KovecError, match="code of its own"):
        kovec.load(bert).encode(TEXTS)


def test_damaged_folders_are_named(bert):
    config = json.loads((bert / "config.json").read_text())
    for name in ("tokenizer.json", "tokenizer_config.json"):
        (bert / name).unlink()
    with pytest.raises(KovecError, match="no tokenizer's files"):
        kovec.load(bert).encode(TEXTS)
    (bert / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3}))
    with pytest.raises(KovecError, match=r"lacks \d+ weights"):
        kovec.load(bert).encode(TEXTS)
    (bert / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(KovecError, match="cannot be loaded"):
        kovec.load(bert).encode(TEXTS)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("bert", "layer=3", "layers 0 .* to 2"),
        ("bert", "layers=1", "did you mean layer"),
        ("bert", "pooling=sif", "should be 'mean', 'cls'"),
        ("gpt2", "pooling=cls", "no cls token"),
        ("static", "layer=1", "has no layers"),
    ],
)
def test_wrong_settings_are_refused(folder_of, kind, settings, message):
    with pytest.raises(KovecError, match=message):
        kovec.load(f"hf:{folder_of(kind)},{settings}").encode(TEXTS)


def test_words_without_a_known_token_have_no_vector(bert):
    rows = kovec.load(f"hf:{bert},prompt=글: ").look_up([("눈", "쀍", "눈쀍")]).rows
    assert [word for word, row in rows.items() if row < 0] == ["쀍"]


def test_words_are_searched_and_exported_among_candidates(bert, tmp_path):
    words = ["눈", "비", "물", "학교", "서울"]
    (listed := tmp_path / "words.txt").write_text("\r\n".join(words), encoding="utf-8-sig")
    vectors = kovec.load(bert).encode(["왕", *words])
    cosines = vectors[1:] @ vectors[0] / np.linalg.norm(vectors[1:], axis=1)
    found = kovec.neighbors(bert, "왕", candidates=listed)["word"]
    assert list(found) == [words[at] for at in np.argsort(-cosines)]
    exported = kovec.load(kovec.export(bert, tmp_path / "bert.bin", candidates=listed))
    assert sorted(exported.vocabulary.words) == sorted(words)
    assert kovec.word_map(bert, ["한국:서울", "일본:도쿄"]).axes


@pytest.mark.usefixtures("without_workers")
def test_a_study_of_pretrained_rows_alone(bert, tmp_path):
    block = {"path": f"hf:{bert}", "layer": [0, 2], "pooling": ["mean", "cls"]}
    study = {"vectors": [block], "evalsets": [PAIRS]}
    assert "encoding of the sets by bert," in " ".join(kovec.dry_run(study, tmp_path / "out").notes)
    scores = kovec.run(study, tmp_path / "out")
    rows = scores[(scores["model"] == "bert") & (scores["metric"] == "spearman")]
    assert len(rows) == 4
    row = rows[(rows["layer"] == 2) & (rows["pooling"] == "cls")].iloc[0]
    direct = kovec.load(f"hf:{bert},layer=2,pooling=cls")
    assert row["value"] == pytest.approx(kovec.score(direct, PAIRS, floors=False)["value"][0])
    run = tmp_path / "out" / "runs" / row["run"]
    assert json.loads((run / "record.json").read_bytes())["pretrained"] == direct.pretrained
    assert np.array_equal(kovec.load(run).encode(TEXTS), direct.encode(TEXTS))
    with pytest.raises(KovecError, match="lookup does not apply to a pretrained model"):
        kovec.run({"vectors": [block | {"lookup": "exact"}], "evalsets": [PAIRS]}, tmp_path / "no")


@pytest.mark.parametrize("kind", ["bert", "gpt2", "sentences"])
def test_a_gpu_is_used_and_agrees_with_the_cpu(folder_of, kind, monkeypatch):
    torch = tiny.needs("torch")
    if not torch.accelerator.is_available():
        pytest.skip("needs a GPU")
    with uncached():
        on_gpu = kovec.load(folder_of(kind))
        vectors = on_gpu.encode(TEXTS)
        assert on_gpu._network.model.device.type != "cpu"
        monkeypatch.setattr("kovec.devices.best_device", lambda: torch.device("cpu"))
        assert_allclose(vectors, kovec.load(folder_of(kind)).encode(TEXTS), atol=1e-4)
