import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

torch = pytest.importorskip("torch", reason="needs the neural extra")

from kovec.corpus.settings import CorpusSettings  # noqa: E402
from kovec.encoders.bilm import BilmEncoder, network  # noqa: E402
from kovec.errors import KovecError  # noqa: E402
from kovec.models.base import Workspace  # noqa: E402
from kovec.models.bilm import Bilm, training  # noqa: E402
from kovec.models.bilm.text import Text, split  # noqa: E402
from kovec.models.bilm.trigram import Trigram  # noqa: E402
from tests.models.corpora import corpus_from_text, corpus_of  # noqa: E402

DRAW = np.random.default_rng(0)
# The first word decides the last, which is too far away for a trigram. 눈 has two senses.
ENDS = {"겨울": "내리다", "추위": "내리다", "얼굴": "감다", "안경": "감다"}
FILLERS = ["그", "또", "참", "늘"]
SENTENCES = [
    " ".join([first, *DRAW.choice(FILLERS, 2), "눈", ENDS[first]])
    for first in DRAW.choice(list(ENDS), 1500)
]
CORPUS = replace(corpus_from_text(*SENTENCES), settings=CorpusSettings(tokenizer="pretokenized"))
SMALL = {"vector_size": 32, "epochs": 2, "learning_rate": 0.02}


@pytest.fixture(scope="module", autouse=True)
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "BATCH_TOKENS", 256)
        yield


@pytest.fixture(scope="module")
def encoder(small_batches):
    return Bilm(**SMALL).build(CORPUS, Workspace())


def zipf_text(sentences, symbols=40, seed=0):
    draw = np.random.default_rng(seed)
    lengths = draw.integers(1, 9, sentences)
    ids = (draw.zipf(1.5, lengths.sum()) - 1).clip(max=symbols - 3).astype(np.int32)
    return Text(ids, np.append(0, lengths.cumsum()), symbols)


def sentences_of(text):
    return [["<s>", *one.tolist(), "</s>"] for one in np.split(text.ids, text.bounds[1:-1])]


def textbook_kneser_ney(text):
    """Chen and Goodman's equations 17 and 18, one n-gram at a time."""
    counts = {n: Counter() for n in (1, 2, 3)}
    for sentence in sentences_of(text):
        counts[3].update(zip(sentence, sentence[1:], sentence[2:], strict=False))
        counts[2][tuple(sentence[:2])] += 1
    for n in (2, 1):
        counts[n].update(ngram[1:] for ngram in counts[n + 1])
    after, discounts = defaultdict(dict), {}
    for n, table in counts.items():
        n1, n2, n3, n4 = (list(table.values()).count(times) for times in (1, 2, 3, 4))
        discounts[n] = [0, 0.5, 1, 1.5]
        if n1 and n2 and n3 and n4:
            y = n1 / (n1 + 2 * n2)
            discounts[n][1:] = 1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3
        for ngram, count in table.items():
            after[ngram[:-1]][ngram[-1]] = count

    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / text.symbols
        if not (seen := after[context]):
            return lower
        taken = {one: discounts[len(context) + 1][min(count, 3)] for one, count in seen.items()}
        own = seen.get(word, 0) - taken.get(word, 0)
        return (own + sum(taken.values()) * lower) / sum(seen.values())

    return probability


@pytest.mark.parametrize("sentences", [1, 3, 400])
def test_the_trigram_sums_to_one_after_every_context(sentences):
    everything = Trigram(zipf_text(sentences)).probabilities(np.arange(40**3)).reshape(-1, 40)
    assert everything.min() > 0
    assert np.allclose(everything.sum(axis=1), 1, atol=1e-12)


@pytest.mark.parametrize("sentences", [3, 400])
def test_the_trigram_agrees_with_the_textbook(sentences):
    text, held_out = zipf_text(sentences), zipf_text(60, seed=1)
    probability = textbook_kneser_ney(text)
    logs = [
        math.log(probability(tuple(one[max(0, at - 2) : at]), one[at]))
        for one in sentences_of(held_out)
        for at in range(1, len(one))
    ]
    assert Trigram(text).perplexity(held_out) == pytest.approx(math.exp(-np.mean(logs)), rel=1e-10)


def test_whole_documents_are_held_out():
    corpus = corpus_of(*([number // 3] * 4 for number in range(600)))
    text, held_out = split(replace(corpus, documents=corpus.offsets[::3]), 200)
    assert (len(text.ids), len(held_out.ids)) == (196 * 12, 4 * 12)
    assert not set(text.ids) & set(held_out.ids)


def test_one_document_is_split_by_its_sentences_and_one_sentence_is_refused():
    corpus = corpus_of(*[[0, 1]] * 100)
    assert len(split(replace(corpus, documents=corpus.offsets[[0, -1]]), 2)[1].ids) == 4
    with pytest.raises(KovecError, match="two sentences"):
        split(corpus_of([0, 1]), 2)


def test_long_texts_are_cut_evenly_and_empty_ones_left_out():
    assert network.pieces(np.array([0, 0, 3, 3, 204, 304])).tolist() == [0, 3, 70, 137, 204, 304]


def test_both_models_are_scored_on_the_same_predictions():
    """With its output weights at zero, the network is the unigram model that it starts as."""
    text, counts = zipf_text(50), np.arange(1.0, 41)
    model = training.LanguageModel(counts, 8, 2, 0).eval()
    for weight in model.outputs.parameters():
        weight.data.zero_()
    wanted = np.exp(-np.log(counts / counts.sum())[text.stream()[1:]].mean())
    assert training.perplexity(model, text) == pytest.approx(wanted, rel=1e-5)


def test_the_network_sums_to_one_and_cannot_see_ahead():
    model = training.LanguageModel(np.ones(40), 8, 2, 0).eval()
    ids = torch.tensor([[39, 1, 2, 3, 39], [39, 1, 2, 7, 39]]).T
    logs = torch.cat(list(model.log_probabilities(ids))).reshape(4, 2, 40)
    assert torch.allclose(logs.exp().sum(2), torch.ones(4, 2))
    assert torch.allclose(logs[:3, 0], logs[:3, 1])
    assert not torch.allclose(logs[3, 0], logs[3, 1])


def test_each_symbol_is_drawn_as_often_as_its_chance_says(monkeypatch):
    monkeypatch.setattr(training, "CANDIDATES", 10)
    candidates = training.Candidates(np.append(1000 / np.arange(1, 40) ** 2, 500))
    draws = np.array([candidates.draw(offset) for offset in (np.arange(2000) + 0.5) / 2000])
    assert (np.diff(draws) > 0).all()
    assert np.allclose(np.bincount(draws.ravel()) / 2000, candidates.chances, atol=1e-3)


def test_a_sampled_softmax_learns_the_same_probabilities(monkeypatch):
    text, held_out, found = zipf_text(1200), zipf_text(300, seed=1), []
    for candidates in (40, 10):
        monkeypatch.setattr(training, "CANDIDATES", candidates)
        model = training.train(text, Bilm(**SMALL, layers=1), Workspace())
        found.append(training.perplexity(model, held_out))
    assert found[1] == pytest.approx(found[0], rel=0.01)


def test_it_learns_what_a_trigram_cannot(encoder):
    # Six predictions: three among four words, and for the trigram one more between two.
    assert encoder.figures["trigram_perplexity"] == pytest.approx(128 ** (1 / 6), rel=0.03)
    assert encoder.figures["perplexity"] == pytest.approx(64 ** (1 / 6), rel=0.04)


def test_a_homograph_has_a_vector_for_each_sense_but_not_in_layer_0(encoder):
    texts = ["겨울 그 또 눈 내리다", "추위 참 늘 눈 내리다", "얼굴 그 또 눈 감다"]
    snow, more_snow, eye = (rows[3] for _, rows in encoder.in_context(texts))
    assert np.linalg.norm(snow - more_snow) < np.linalg.norm(snow - eye)
    snow, _, eye = (rows[3] for _, rows in encoder.configured({"layer": 0}).in_context(texts))
    assert np.allclose(snow, eye)


def test_each_half_of_a_state_has_read_one_side(encoder):
    texts = ["겨울 그 눈 내리다", "겨울 그 눈 감다", "얼굴 그 눈 내리다"]
    first, other_end, other_start = (rows[2] for _, rows in encoder.in_context(texts))
    assert [
        np.allclose(*halves, atol=1e-5)
        for halves in zip(*map(np.split, (first, other_end), (2, 2)), strict=True)
    ] == [True, False]
    assert np.allclose(first[16:], other_start[16:], atol=1e-5)
    assert not np.allclose(first[:16], other_start[:16], atol=1e-5)


@pytest.mark.parametrize("pooling", ["whitened", "mean"])
def test_a_text_does_not_depend_on_its_batch(encoder, pooling):
    encoder = encoder.configured({"pooling": pooling})
    texts = ["눈 감다", "", "겨울 모르는말 눈 7", "그 또 눈 " * 90, "?", "눈 내리다"]
    together = encoder.encode(texts)
    assert np.allclose(together, [encoder.encode(text) for text in texts], atol=2e-3)
    assert np.allclose(together, encoder.text_vectors(texts).vectors, atol=2e-3)
    assert together.any(axis=1).tolist() == [True, False, True, True, False, True]


def test_the_mean_is_of_the_known_tokens_and_marks_are_not_read(encoder):
    (words, rows), (_, plain) = encoder.in_context(["겨울 , 모르는말 눈", "겨울 모르는말 눈"])
    assert words == ["겨울", ",", "모르는말", "눈"]
    assert np.allclose(rows[[0, 2, 3]], plain, atol=1e-5)
    mean = encoder.configured({"pooling": "mean"}).encode("겨울 , 모르는말 눈")
    assert np.allclose(mean, rows[[0, 3]].mean(axis=0), atol=1e-3)


def test_a_word_alone_is_a_sentence_of_one_word(encoder):
    found = encoder.look_up([["눈", "없는말"]])
    assert found.rows["없는말"] == -1
    alone = encoder.in_context("눈")[0][1][0]
    assert np.allclose(encoder.vocabulary.vectors[found.rows["눈"]], alone, atol=1e-3)


def test_it_is_restored_with_its_layer_and_figures(encoder):
    top = encoder.configured({"layer": -1})
    again = BilmEncoder.restore(top.state())
    assert np.array_equal(
        again.encode(SENTENCES[:5]), encoder.configured({"layer": 2}).encode(SENTENCES[:5])
    )
    assert not np.allclose(again.encode(SENTENCES[:5]), encoder.encode(SENTENCES[:5]))
    assert again.figures == encoder.figures


def test_a_resumed_run_is_the_same_run(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    text, settings = zipf_text(100), Bilm(**SMALL, dropout=0.2)
    whole, shares = training.train(text, settings, Workspace()), []

    def stop(share):
        if share > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.train(text, settings, Workspace(stop, tmp_path / "checkpoint"))
    resumed = training.train(text, settings, Workspace(shares.append, tmp_path / "checkpoint"))
    assert shares[0] > 0.6
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"vector_size": 7}, "must be even"), ({"layer": 3}, "has 0 to 2"), ({"layer": -4}, "0 to 2")],
)
def test_settings_that_make_no_network_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Bilm(**settings)
