"""CBOW in lanes, position weights and composed words, against plain NumPy and gensim."""

from dataclasses import replace

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import load_facebook_vectors
from pydantic import ValidationError

from kovec.encoders.files.gensim_formats import save_fasttext
from kovec.models.base import model_of
from kovec.models.kernels.native import lanes, ngrams, trainer
from tests.models.corpora import corpus_from_text, corpus_of, train_model
from tests.models.test_native_updates import error, plain_shared

SHARED = {"engine": "native-shared", "min_count": 1, "sample": 0, "learning_rate": 0.05}
CBOW, SKIPGRAM = {"model": "cbow"}, {"model": "fasttext", "buckets": 300}
SUBWORD_CBOW = SKIPGRAM | {"objective": "cbow"}
POSITIONS = {"position_weights": True}

DRAW = np.random.default_rng(0)
# Few syllables, so that words share n-grams and some words have one twice.
WORDS = sorted({"".join(DRAW.choice(list("가나달람하"), DRAW.integers(1, 5))) for _ in range(60)})
CORPUS = corpus_from_text(*(" ".join(DRAW.choice(WORDS, n)) for n in (2, 1, 30, 5, 9, 1, 3, 14)))


class PlainWords:
    """Tokens as rows of `table`. With n-grams, a token is composed while a window can reach it."""

    def __init__(self, inputs, parts, windows, settings):
        self.inputs, self.parts, self.windows, self.settings = inputs, parts, windows, settings
        self.held, self.held_back, self.owed = {}, 0, []

    def correct(self, positions):
        for vector, place, correction in self.owed:
            before = vector.copy()
            vector += correction * (positions[place] if len(positions) else 1)
            if len(positions):
                positions[place] += lanes.POSITION_RATE * correction * before
        self.owed = []

    def of(self, token):
        word = self.windows.words[token]
        own = slice(*self.parts.starts[word : word + 2])
        return self.parts.rows[own], self.parts.shares[own]

    def size(self, token):
        return self.of(token)[1].sum() if self.settings.scheme else 1

    def vector(self, token):
        return self.held[token][0] if self.held else self.inputs[self.windows.words[token]]

    def release(self, before):
        for token in [token for token in self.held if token < before]:
            now, original = self.held.pop(token)
            np.add.at(self.inputs, self.of(token)[0], now - original)

    def slide(self, first, centre, last):
        place, patience = self.windows.places[centre], ngrams.MOST_HELD_BACK
        patience /= lanes.LANES if self.settings.in_lanes else 1
        if place == 0 or self.held_back * self.settings.learning_rate > patience:
            self.release(np.inf)
            self.held_back = 0
        self.held_back += (last - first) ** 2
        reachable = centre - min(place, self.settings.window)
        self.release(reachable)
        for token in range(reachable, last + 1) if self.settings.scheme else ():
            if token not in self.held:
                rows, shares = self.of(token)
                count = shares.sum() - (self.settings.objective == "skipgram")
                self.held[token] = np.tile(shares @ self.inputs[rows] / count, (2, 1))


def plain_round(weights, spans, words, negatives, settings):
    _, outputs, positions = weights
    saturates, means, contexts = bool(settings.scheme), [], []
    for (first, centre, last), lane in zip(spans, words, strict=False):
        lane.correct(positions)
        lane.slide(first, centre, last)
        tokens = [token for token in range(first, last + 1) if token != centre]
        places = [token - centre + settings.window - (token > centre) for token in tokens]
        rows = np.array([lane.vector(token) for token in tokens])
        rows *= positions[places] if len(positions) else 1
        means.append(np.average(rows, axis=0, weights=list(map(lane.size, tokens))))
        contexts.append(zip(map(lane.vector, tokens), places, strict=True))
    for idle in words[len(spans) :]:
        idle.correct(positions)
    means, targets = np.array(means), words[0].windows.words[spans[:, 1]]
    corrections = np.zeros_like(means)
    for first in range(0, len(means), 6):
        some = slice(first, first + 6)
        errors = error((means[some] * outputs[targets[some]]).sum(axis=1), 1, saturates)
        for lane, step in enumerate(errors, first):
            corrections[lane] = step * outputs[targets[lane]]
            outputs[targets[lane]] += step * means[lane]
    for tile in negatives.reshape(-1, 6):
        errors = error(means @ outputs[tile].T, 0, saturates) * (targets[:, None] != tile)
        errors *= settings.negative / len(negatives)
        corrections += errors @ outputs[tile]
        np.add.at(outputs, tile, errors.T @ means)
    for correction, context, lane in zip(corrections, contexts, words, strict=False):
        lane.owed = [(vector, place, correction) for vector, place in context]


def plain_job(weights, parts, windows, draws, settings):
    words = [PlainWords(weights[0], parts, windows, settings) for _ in range(lanes.LANES)]
    if settings.in_lanes:
        for turn, drawn in enumerate(draws):
            plain_round(weights, windows.spans[turn :: len(draws)], words, drawn[1:], settings)
    else:
        steps, lane = iter(draws), words[0]
        for first, centre, last in windows.spans:
            lane.slide(first, centre, last)
            tokens = [token for token in range(first, last + 1) if token != centre]
            for start in range(0, len(tokens), trainer.MAX_PAIRS_PER_DRAW):
                some = tokens[start : start + trainer.MAX_PAIRS_PER_DRAW]
                rows = np.array([lane.vector(token) for token in some])
                plain_shared(rows, weights[1], np.arange(len(some)), next(steps))
                for token, row in zip(some, rows, strict=True):
                    lane.vector(token)[:] = row
    for lane in words:
        lane.correct(weights[2])
    for lane in words:
        lane.release(np.inf)


@pytest.mark.parametrize(
    "variant",
    [CBOW, CBOW | POSITIONS, SUBWORD_CBOW, SUBWORD_CBOW | POSITIONS, SKIPGRAM],
    ids=["cbow", "positions", "subwords", "subwords and positions", "subword skip-gram"],
)
@pytest.mark.parametrize(
    ("size", "window", "negative", "spread"),
    [(37, 3, 5, 1), (1, 1, 1, 1), (300, 10, 23, 1), (16, 4, 6, 1), (7, 50, 7, 1), (37, 2, 5, 3)],
)
def test_a_job_agrees_with_numpy(variant, size, window, negative, spread, monkeypatch):
    settings = model_of(
        SHARED | variant | {"vector_size": size, "window": window, "negative": negative}
    )
    monkeypatch.setattr(ngrams, "MOST_HELD_BACK", 31.7)
    schedule = trainer.Schedule(CORPUS, settings)
    weights, generator = schedule.initial_weights(), np.random.default_rng(1)
    for matrix in weights:
        matrix[:, :size] += generator.normal(0, spread / size**0.25, (len(matrix), size))
    expected = [matrix[:, :size].astype(float) for matrix in weights]
    calls = {}

    def spy(name):
        function = getattr(trainer, name)

        def call(*arguments):
            calls[name] = arguments[-1], (result := function(*arguments))
            return result

        monkeypatch.setattr(trainer, name, call)

    spy("plan_windows")
    spy("draw_negatives")
    trainer.Worker(schedule, weights, 0).run_job(0)
    (windows, (count, _)), (draws, _) = calls["plan_windows"], calls["draw_negatives"]
    assert count == 63  # The last round has lanes without a window.
    plain_job(expected, schedule.ngrams.parts, windows.first(count), draws, settings)
    for matrix, wanted in zip(weights, expected, strict=True):
        # Rounding may move a score to the next entry of the sigmoid's table.
        np.testing.assert_allclose(matrix[:, :size], wanted, atol=5e-4 * spread)
        assert not matrix[:, size:].any()


@pytest.mark.parametrize("unit", ["syllable", "jamo"])
def test_ngrams_of_the_very_same_words_share_a_row_and_no_others(unit):
    scheme = model_of(SKIPGRAM | {"ngram_unit": unit}).scheme
    table = ngrams.Ngrams(CORPUS.words, CORPUS.counts, scheme)
    subwords = table.embedding(np.eye(table.input_rows, dtype=np.float32)).subwords
    hashed = list(map(scheme.buckets_of, CORPUS.words))
    uses = [tuple(word.count(bucket) for word in hashed) for bucket in subwords.buckets]
    rows = subwords.vectors.argmax(axis=1)
    assert set(subwords.buckets) == set().union(*hashed)
    assert len(set(zip(uses, rows, strict=True))) == len(set(uses)) == len(set(rows)) < len(rows)
    assert table.parts.sizes.tolist() == [1 + len(word) for word in hashed]


@pytest.mark.parametrize("objective", ["skipgram", "cbow"])
def test_gives_gensims_fasttext_vectors_where_chance_plays_no_part(objective):
    """One word is every negative, and steps so small that their order hardly matters."""
    words = ["없", "가", "하하", "가나", "가나다라", "나라"]
    units = np.random.default_rng(0).integers(1, len(words), size=(40, 6))
    corpus = replace(corpus_of(*units, words=words), counts=np.array([10**15, *[5] * 5]))
    given = SHARED | SKIPGRAM | {"objective": objective, "vector_size": 8, "window": 1}
    settings = model_of(given | {"learning_rate": 1e-4})
    schedule = trainer.Schedule(corpus, settings)
    weights, generator = schedule.initial_weights(), np.random.default_rng(1)
    for matrix in weights:
        matrix[:, :8] = generator.normal(0, 0.7, (len(matrix), 8))
    start = schedule.ngrams.embedding(weights.inputs[:, :8].copy())

    shared = {"vector_size": 8, "window": 1, "min_count": 1, "sample": 0, "sorted_vocab": 0}
    reference = FastText(
        sg=objective == "skipgram", alpha=1e-4, min_n=1, max_n=4, bucket=300, workers=1, **shared
    )
    reference.build_vocab_from_freq(dict(zip(words, corpus.counts.tolist(), strict=True)))
    keyed = start.keyed()
    reference.wv.vectors_vocab[:] = keyed.vectors_vocab
    reference.wv.vectors_ngrams[:] = keyed.vectors_ngrams
    reference.syn1neg[:] = weights.outputs[:, :8]
    reference.train([[words[n] for n in unit] for unit in units], total_examples=40, epochs=1)
    trainer.Worker(schedule, weights, 0).run_job(0)

    moved = schedule.ngrams.embedding(weights.inputs[:, :8]).vectors - start.vectors
    wanted = reference.wv.vectors - start.vectors
    assert np.linalg.norm(moved - wanted) < 0.03 * np.linalg.norm(wanted)


@pytest.mark.parametrize("unit", ["syllable", "jamo"])
def test_gensim_loads_the_export_with_the_same_vectors(unit, tmp_path):
    trained = train_model(CORPUS, **SHARED | SUBWORD_CBOW, ngram_unit=unit, vector_size=8)
    save_fasttext(trained.words, trained.vectors, trained.subwords, tmp_path / "model.bin")
    loaded, spell = load_facebook_vectors(tmp_path / "model.bin"), trained.subwords.scheme.spell
    assert loaded[list(map(spell, trained.words))] == pytest.approx(trained.vectors, abs=1e-6)
    unknown = "가나달람하"
    assert loaded[spell(unknown)] == pytest.approx(trained.subwords.compose(unknown), abs=1e-6)


def test_a_word_too_short_for_any_ngram_is_its_own_row():
    corpus = corpus_from_text(*["가 나다라마바 사"] * 20)
    for variant in SKIPGRAM, SUBWORD_CBOW:
        trained = train_model(corpus, **SHARED | variant, min_n=9, max_n=9, vector_size=8)
        assert trained.lengths.all()
        assert trained.subwords.compose("나다") is None


def test_position_weights_tell_a_word_that_comes_before_from_one_that_comes_after():
    """Words 2 and 3 stand before a 0 and after a 1, and 4 and 5 the other way round."""
    units = [[1, 2, 0], [1, 3, 0], [0, 4, 1], [0, 5, 1]]
    corpus = corpus_of(*np.random.default_rng(0).permutation(units * 1000))

    def gap(**settings):
        trained = train_model(corpus, **SHARED | CBOW | settings, vector_size=8, window=1)
        unit = trained.vectors / trained.lengths[:, None]
        return unit[2] @ unit[3] - unit[2] @ unit[4]

    assert abs(gap()) < 0.05
    assert gap(**POSITIONS) > 0.2


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        (CBOW, 'gensim has none, so set engine = "native-shared"'),
        (CBOW | {"engine": "native"}, "native has none"),
        (SUBWORD_CBOW, "gensim has none"),
        (SKIPGRAM | SHARED, 'set objective = "cbow"'),
    ],
)
def test_what_lacks_position_weights_refuses_them(settings, advice):
    with pytest.raises(ValidationError, match=advice):
        model_of(settings | POSITIONS)


def test_only_cbow_in_lanes_has_a_new_version():
    versions = {
        (model, engine): model_of({"model": model, "engine": engine}).version
        for model in ("skipgram", "cbow")
        for engine in ("gensim", "native", "native-shared")
    }
    assert versions.pop(("cbow", "native-shared")) == 2
    assert set(versions.values()) == {1}
