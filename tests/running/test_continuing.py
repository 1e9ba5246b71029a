"""Other papers' objectives, and training that goes on from earlier vectors."""

import numpy as np
import pytest

import kovec
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import FunctionEncoder
from kovec.encoders.embedding import Embedding, row_products, unit_rows
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.models.base import Given, Workspace, model_of
from kovec.models.kernels.gensim_training import untrained_model
from kovec.store.results import load_results
from kovec.study.expansion import training_points
from kovec.study.reading import load_study
from tests.models.corpora import corpus_from_text, train_model
from tests.models.test_every_model import SMALL, TOPICS, share_nearest_to_own_topic
from tests.models.test_every_model import WORDS as TOPIC_WORDS
from tests.running.studies import WORDS

pytestmark = pytest.mark.usefixtures("without_workers")


def study(block, **top):
    corpus = {"sources": ["text.txt"], "tokenizer": "pretokenized"}
    grid = [{"vector_size": 8, "epochs": 1} | block]
    return {"evalsets": ["pairs.csv"], "corpus": corpus, "grid": grid, **top}


def go_on(start, corpus, **settings):
    model = model_of(
        {"model": "skipgram", "start": "old", "vector_size": 8, "sample": 0} | settings
    )
    return model.build(corpus, Workspace(inputs={"start": [Given(start, "old")]})).embedding


def encoder_of(embedding, tokens="lemma"):
    return StaticEncoder(embedding, CorpusSettings(tokens=tokens))


@pytest.fixture(scope="module")
def general():
    return train_model(TOPICS, model="skipgram", **SMALL)


@pytest.mark.parametrize("model", ["skipgram", "cbow", "fasttext"])
def test_hierarchical_softmax_alone_finds_planted_topics(model):
    vectors = train_model(TOPICS, model=model, hierarchical_softmax=True, **SMALL)
    assert share_nearest_to_own_topic(vectors) == 1


def test_gensim_gets_the_objective_and_the_exponent():
    def built(**settings):
        return untrained_model(TOPICS, model_of({"model": "cbow"} | settings))[0]

    tree, both = built(hierarchical_softmax=True), built(hierarchical_softmax=True, negative=3)
    assert (tree.hs, tree.negative, both.hs, both.negative) == (1, 0, 1, 3)
    shares = np.diff(built(negative_exponent=-0.5).cum_table, prepend=0) / (2**31 - 1)
    assert np.allclose(shares, TOPICS.counts**-0.5 / (TOPICS.counts**-0.5).sum())


def test_the_exponent_multiplies_only_the_cells_that_have_negatives(folder):
    block = {"hierarchical_softmax": [False, True], "negative_exponent": [0.5, 0.75]}
    points = training_points(load_study(study(block))[0])
    found = [(one["negative"], one["negative_exponent"]) for one in points]
    assert found == [(5, 0.5), (5, 0.75), (0, 0.75)]


@pytest.mark.parametrize(
    "setting",
    [
        {"hierarchical_softmax": True},
        {"negative_exponent": 1},
        {"start": {"model": "random", "vector_size": 8}},
    ],
    ids=lambda setting: next(iter(setting)),
)
def test_a_native_engine_refuses_what_it_lacks_wherever_it_is_named(folder, setting):
    for given in (study(setting | {"engine": "native"}), study(setting, engine="native-shared")):
        with pytest.raises(KovecError, match=f'{next(iter(setting))}: the engine .* "gensim"'):
            kovec.run(given, "out")
    assert len(kovec.run(study(setting | {"engine": "gensim"}, engine="native"), "out"))


def test_no_negatives_and_no_tree_is_refused(folder):
    with pytest.raises(KovecError, match="negative: with 0 nothing is learned"):
        kovec.run(study({"negative": 0}), "out")


def domain_corpus():
    """Half of two topics' words, a new word in each, and rare words both old and new."""
    draw = np.random.default_rng(1)
    topics = [[*TOPIC_WORDS[n:20:4], new] for n, new in enumerate(["새말", "딴말"])]
    lines = [" ".join(draw.choice(topics[n % 2], 8)) for n in range(600)]
    return corpus_from_text(*lines, *[f"세번 {TOPIC_WORDS[0]}"] * 3, f"{TOPIC_WORDS[39]} 새말")


@pytest.mark.parametrize("settings", [{}, {"model": "cbow"}, {"hierarchical_softmax": True}])
@pytest.mark.parametrize("scale", [1, 0.01])
def test_new_words_join_their_topics_and_old_words_keep_theirs(general, settings, scale):
    start = Embedding(general.words, general.vectors * np.float32(scale), counts=general.counts)
    both = go_on(encoder_of(start), domain_corpus(), **settings)
    assert set(both.words) == {*TOPIC_WORDS, "새말", "딴말"}
    assert list(both.counts) == sorted(both.counts, reverse=True)
    old = Embedding(start.words, both.vectors[[both.index[word] for word in start.words]])
    assert share_nearest_to_own_topic(old) == 1
    assert row_products(unit_rows(old.vectors)[0], unit_rows(start.vectors)[0]).min() > 0.9
    moved = {word for word in old.words if (old.vectors != start.vectors)[old.index[word]].any()}
    assert moved == {*TOPIC_WORDS[0:20:4], *TOPIC_WORDS[1:20:4], TOPIC_WORDS[39]}
    # Even among the words that the new text lacks.
    absent = unit_rows(both.vectors[[both.index[word] for word in TOPIC_WORDS[20:39]]])[0]
    nearest = [np.argmax(absent @ both.vectors[both.index[new]]) for new in ("새말", "딴말")]
    assert [at % 4 for at in nearest] == [0, 1]


def test_the_cells_own_min_count_decides_on_new_words(general):
    assert "세번" in go_on(encoder_of(general), domain_corpus(), min_count=3, epochs=1).words


def test_a_start_that_cannot_serve_is_refused(general):
    strangers = Embedding(["a", "b"], np.ones((2, 8), np.float32))
    for start, settings, message in [
        (encoder_of(general), {"vector_size": 9}, "8 dimensions .* set vector_size = 8"),
        (encoder_of(general, "eojeol"), {}, "has eojeol tokens and the corpus has lemma"),
        (StaticEncoder(general), {}, "seems to have surface tokens"),
        (encoder_of(strangers), {}, "no word in common"),
        (encoder_of(train_model(TOPICS, model="ppmi")), {}, "no dense vector"),
        (FunctionEncoder(len), {}, "no dense vector"),
    ]:
        with pytest.raises(KovecError, match=f"start: old .*{message}"):
            go_on(start, domain_corpus(), **settings)


def test_general_domain_and_both_are_one_study(folder):
    (folder / "general.txt").write_text(f"옛말 {' '.join(WORDS[:20])}\n" * 9, "utf-8")
    first = {"model": "skipgram", "sources": ["general.txt"], "vector_size": 8}
    kovec.run(study({"start": ["", first]}), "out")
    domain, both = load_results([folder / "out"]).runs
    assert (domain.cell.vocabulary, both.record.cell.vocabulary) == (30, 31)
    assert "옛말" in kovec.load(folder / "out" / "runs" / both.cell.run).vocabulary.words
    with pytest.raises(KovecError, match="set vector_size = 5"):
        kovec.run(study({"start": first | {"vector_size": 5}}), "out")


def test_the_key_follows_the_content_of_a_file(folder):
    runs = []
    for number in (1, 1, 2):
        rows = [f"{word} {number} {at} 1 1 1 1 1 1" for at, word in enumerate(WORDS)]
        (folder / "old.vec").write_text("\n".join(["30 8", *rows]), "utf-8")
        kovec.run(study({"start": "old.vec"}), "out")
        runs.append(load_results([folder / "out"]).runs[0].cell.run)
    assert runs[0] == runs[1] != runs[2]
