"""Word vectors with the tokenizer that made their words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self, get_args

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.corpus.settings import TOKENIZERS, CorpusSettings, TokenForm
from kovec.corpus.tokenizers.forms import MorphemeTokenizer
from kovec.corpus.tokenizers.latin import keep_latin_hint
from kovec.corpus.tokenizers.tokenizer import identify_tokenizer, shared_tokenizer
from kovec.encoders.base import UNKNOWN, Encoder, FoundWords, State, TextVectors
from kovec.encoders.embedding import Embedding, Vectors, dense
from kovec.encoders.lookup import Lookup, look_up, spelling_note, usual_lookup
from kovec.encoders.pooling import USUAL_POOLING, Pooler, Pooling, TermMemory, random_projection
from kovec.encoders.postprocessing import post_process
from kovec.encoders.saved import CONFIG_FILE
from kovec.encoders.subwords import NgramScheme, Subwords
from kovec.encoders.tokenized import TokenizedTexts, TokenVectors
from kovec.encoders.vocabulary import Vocabulary, plain_vocabulary
from kovec.errors import KovecError

# The size at which sparse vectors stand for a test set's texts.
PROJECTED_SIZE = 512

_TEXTS_TRIED = 500
# Vectors of morphemes know under half of what stands between the spaces of ordinary text.
_KNOWN_IF_TOKENIZED = 0.9


@dataclass(frozen=True, eq=False, repr=False)
class StaticEncoder(Encoder):
    """A text's vector is pooled from those of its tokens. An empty text gives zeros."""

    settings_of_use = ("lookup", "pooling", "centre", "remove_top", "reduce_to")

    embedding: Embedding
    # How the vectors' text was tokenized. Left out, the form is judged from their words.
    tokenizing: CorpusSettings | None = None
    lookup: Lookup | None = None
    # What `identify_tokenizer` gave at training, where that was with a dictionary of the user's.
    own_dictionary: dict[str, str] = field(default_factory=dict)
    pooling: Pooling = USUAL_POOLING
    # The pretrained models that the vectors were made from.
    owes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.pooling not in (known := get_args(Pooling)):
            raise KovecError(f"pooling: {self.pooling!r} is none of {', '.join(known)}")
        if self.lookup and self.lookup not in (known := get_args(Lookup)):
            raise KovecError(f"lookup: {self.lookup!r} is none of {', '.join(known)}")

    def __repr__(self) -> str:
        words, size = self.embedding.vectors.shape
        return f"<kovec model: {words:,} words, {size:,} dimensions, {self._plain.form} tokens>"

    @property
    def vocabulary(self) -> Embedding:
        return self.embedding

    @property
    def pretrained(self) -> list[str]:
        return list(self.owes)

    def word_shares(self) -> dict[str, float]:
        """Of running text, by which pooling weighs the tokens."""
        known = self._text_vocabulary.embedding
        return dict(zip(known.words, known.shares.tolist(), strict=True))

    def used_as(self, settings: Mapping[str, Any]) -> Self:
        chosen = {name: settings[name] for name in ("lookup", "pooling") if settings.get(name)}
        top, size = settings.get("remove_top") or 0, settings.get("reduce_to") or 0
        if settings.get("centre") or top or size:
            chosen["embedding"] = post_process(self.embedding, top, size)
        return replace(self, **chosen)

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        def terms_of(words: list[str]) -> NDArray[np.float32]:
            return self._terms(words, self._text_vocabulary)[0]

        vectors, done = np.empty((len(texts), self._text_size), np.float32), 0
        for batch in TokenizedTexts.in_batches(texts, self.text_settings, sort=True):
            pooled = self._pooler.pool(batch, *self._memory.of(batch.words, terms_of))
            vectors[done : done + len(pooled)] = pooled
            done += len(pooled)
        return vectors

    def notes_on(self, texts: Sequence[str]) -> list[str]:
        tokenized = TokenizedTexts.cached(texts, self.text_settings)
        vocabulary = self._text_vocabulary
        found = look_up(vocabulary.embedding, tokenized.words, self.policy, vocabulary.form)
        known = np.array([found.rows[word] != UNKNOWN for word in tokenized.words], bool)
        notes = [*self._notes(vocabulary), *self._form_notes, *self._pooling_notes]
        if lacking := np.count_nonzero(~tokenized.having(known)):
            notes.append(f"{lacking:,} of {len(texts):,} texts have no known token")
        return notes

    def tokens_of(self, texts: Sequence[str]) -> TokenVectors:
        """As `encode` finds them. `token_vectors` is for a test set, whose tokens are cached."""
        tokenized = TokenizedTexts.of(texts, self.text_settings).sorted()
        vectors, known, _ = self._found(tokenized.words, self._text_vocabulary)
        return TokenVectors(tokenized, vectors, known, self.policy)

    def look_up(self, items: Sequence[Sequence[str]]) -> FoundWords:
        words = {word for item in items for word in item}
        embedding, form, notes = self._vocabulary_for(words)
        lexicon = self.tokenizing.lexicon if self.tokenizing else None
        found = look_up(embedding, words, self.policy, form, lexicon)
        unknown = {word for word, row in found.rows.items() if row == UNKNOWN}
        mismatch = spelling_note(items, unknown, form, guessed=not (notes or self._form))
        if latin := sorted(word for word in unknown if keep_latin_hint(word, self.tokenizing)):
            hint = keep_latin_hint(latin[0], self.tokenizing)
            notes = [*notes, f"Latin words: {len(latin):,} unknown, such as {latin[0]}. {hint}"]
        return replace(found, notes=[*filter(None, [mismatch]), *found.notes, *notes])

    def text_vectors(self, texts: Sequence[str]) -> TextVectors:
        tokenized, vocabulary, notes = self._of_set(texts)
        tokenized = tokenized.sorted()
        terms, vectors, known = self._terms(tokenized.words, vocabulary)
        notes += self._pooling_notes
        tokens = TokenVectors(tokenized, vectors, known, self.policy, notes, place=self._place)
        return TextVectors(self._pooler.pool(tokenized, terms), tokens)

    def token_vectors(self, texts: Sequence[str]) -> TokenVectors:
        tokenized, vocabulary, notes = self._of_set(texts)
        vectors, known, _ = self._found(tokenized.words, vocabulary)
        return TokenVectors(tokenized, vectors, known, self.policy, notes)

    def state(self) -> State:
        vectors, subwords = self.embedding.vectors, self.embedding.subwords
        arrays = {"vectors": vectors}
        if not isinstance(vectors, np.ndarray):
            arrays = {"data": vectors.data, "indices": vectors.indices, "indptr": vectors.indptr}
        if subwords:
            arrays |= {"buckets": subwords.buckets, "bucket_vectors": subwords.vectors}
        if subwords and subwords.projection is not None:
            arrays["bucket_projection"] = subwords.projection
        if self.embedding.counts is not None:
            arrays["counts"] = self.embedding.counts
        config = {
            "tokenizing": self.tokenizing and self.tokenizing.of_tokens(),
            "own_dictionary": self.own_dictionary,
            "lookup": self.lookup,
            "pooling": self.pooling,
            "owes": list(self.owes),
            "ngrams": subwords and asdict(subwords.scheme),
            "letters": list(subwords.letters.items()) if subwords else [],
            "size": vectors.shape[1],
            "words": self.embedding.words,
        }
        return State(config, arrays | self._pooler.arrays())

    @classmethod
    def restore(cls, state: State) -> Self:
        config, arrays = state
        words, subwords, tokenizing = config["words"], None, None
        if (vectors := arrays.get("vectors")) is None:
            parts = (arrays["data"], arrays["indices"], arrays["indptr"])
            vectors = scipy.sparse.csr_array(parts, (len(words), config.get("size", len(words))))
        if len(words) != vectors.shape[0]:
            raise ValueError(f"it has {len(words):,} words for {vectors.shape[0]:,} vectors")
        if scheme := config["ngrams"]:
            table = NgramScheme(**scheme), arrays["buckets"], arrays["bucket_vectors"]
            letters = dict(config.get("letters", ()))
            subwords = Subwords(*table, letters, arrays.get("bucket_projection"))
        if settings := config["tokenizing"]:
            tokenizing = CorpusSettings.restored(settings)
        embedding = Embedding(words, vectors, subwords, arrays.get("counts"))
        # A model that names no pooling was saved when the mean was the only one.
        pooling, owes = config.get("pooling", "mean"), tuple(config.get("owes", ()))
        embedding.poolers[pooling] = Pooler.restore(pooling, arrays)
        return cls(embedding, tokenizing, config["lookup"], config["own_dictionary"], pooling, owes)

    @classmethod
    def trained(cls, embedding: Embedding, corpus: CorpusSettings) -> Self:
        return cls(embedding, corpus, None, identify_tokenizer(corpus) if corpus.dictionary else {})

    @property
    def policy(self) -> Lookup:
        return self.lookup or usual_lookup(bool(self.embedding.subwords))

    @property
    def _form(self) -> TokenForm | None:
        if not self.tokenizing or self.tokenizing.tokenizer == "pretokenized":
            return None
        return self.tokenizing.tokens

    @cached_property
    def _plain(self) -> Vocabulary:
        return plain_vocabulary(self.embedding, self._form)

    @cached_property
    def text_settings(self) -> CorpusSettings:
        settings = (self.tokenizing or CorpusSettings(tokens=self._plain.form)).for_texts()
        if settings.dictionary and not settings.dictionary.is_dir():
            raise KovecError(
                f"this model needs the dictionary that it was trained with, which was in "
                f"{settings.dictionary}. Put it there, or give its new place as `dictionary` in "
                f"a saved model's {CONFIG_FILE}"
            )
        trained_with = self.own_dictionary.get("dictionary")
        if trained_with and identify_tokenizer(settings).get("dictionary") != trained_with:
            raise KovecError(
                f"the dictionary in {settings.dictionary} has changed since these vectors were "
                "trained, so it would give other tokens"
            )
        return settings

    @cached_property
    def _text_vocabulary(self) -> Vocabulary:
        if issubclass(TOKENIZERS[self.text_settings.tokenizer], MorphemeTokenizer):
            return self._plain
        # Any tags or jamo in the vocabulary are in this tokenizer's tokens too.
        return self._plain._replace(embedding=self.embedding)

    @property
    def _pooler(self) -> Pooler:
        if self.pooling not in (fitted := self.embedding.poolers):
            fitted[self.pooling] = Pooler.fit(self.pooling, self.embedding, self._densely)
        return fitted[self.pooling]

    @cached_property
    def _directions(self) -> "scipy.sparse.csr_array":
        return random_projection(self.embedding.vectors.shape[1], PROJECTED_SIZE)

    def _densely(self, vectors: Vectors) -> NDArray[np.float32]:
        return vectors if isinstance(vectors, np.ndarray) else dense(vectors @ self._directions)

    def _place(self, vectors: Vectors) -> NDArray[np.float32]:
        return self._pooler.place(self._densely(vectors))

    def _found(
        self, words: list[str], vocabulary: Vocabulary
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.int64]]:
        """Each word's vector or zeros, whether it has one, and its row."""
        found = look_up(vocabulary.embedding, words, self.policy, vocabulary.form)
        rows = np.fromiter(map(found.rows.__getitem__, words), np.int64)
        known = rows != UNKNOWN
        of_known = self._densely(found.vectors(rows[known]))
        vectors = np.zeros((len(rows), of_known.shape[1]), np.float32)
        vectors[known] = of_known
        return vectors, known, rows

    def _terms(
        self, words: list[str], vocabulary: Vocabulary
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.bool_]]:
        """What each word adds to a text, its own vector, and whether it has one."""
        vectors, known, rows = self._found(words, vocabulary)
        table = vocabulary.embedding.shares
        # A word that the vocabulary lacks counts as its rarest.
        shares, listed = np.full(len(words), table.min(initial=1)), known & (rows < len(table))
        shares[listed] = table[rows[listed]]
        return self._pooler.terms(words, vectors, known, listed, shares), vectors, known

    @cached_property
    def _memory(self) -> TermMemory:
        return TermMemory(self._text_size)

    @property
    def _text_size(self) -> int:
        return PROJECTED_SIZE if self.embedding.is_sparse else self.embedding.vectors.shape[1]

    def _of_set(self, texts: Sequence[str]) -> tuple[TokenizedTexts, Vocabulary, list[str]]:
        """A test set's tokens, where to look them up, and what to say of both."""
        settings, remarks = self._settings_for(texts)
        tokenized = TokenizedTexts.cached(texts, settings)
        vocabulary = self._vocabulary_for(tokenized.words)
        return tokenized, vocabulary, self._notes(vocabulary) + remarks

    def _notes(self, vocabulary: Vocabulary) -> list[str]:
        projected = f"sparse vectors: they were projected at random to {PROJECTED_SIZE} dimensions"
        return [projected] * self.embedding.is_sparse + vocabulary.notes

    @property
    def _form_notes(self) -> list[str]:
        made = f"token form: the texts were made {self.text_settings.tokens} tokens"
        return [] if self.tokenizing else [f"{made}, which these vectors look like"]

    @property
    def _pooling_notes(self) -> list[str]:
        guessed = self.embedding.counts is None and self.pooling in ("whitened", "sif")
        return ["pooling: these vectors have no counts, so Zipf's law stood in for them"] * guessed

    def _vocabulary_for(self, words: Iterable[str]) -> Vocabulary:
        """The plain one, unless the set has the same tags or jamo as the vectors."""
        wanted, plain = set(words), self._plain
        if len(wanted & self.embedding.index.keys()) > len(wanted & plain.embedding.index.keys()):
            return Vocabulary(self.embedding, plain.form, [])
        return plain

    def _settings_for(self, texts: Sequence[str]) -> tuple[CorpusSettings, list[str]]:
        """How a test set's texts are to be tokenized, and what to say of that."""
        settings, tried = self.text_settings, texts[:_TEXTS_TRIED]
        as_given = self._known_share([word for text in tried for word in text.split()])
        if settings.tokens != "eojeol" and as_given > _KNOWN_IF_TOKENIZED:
            tokenized = shared_tokenizer(settings).number_texts(tried).lists()
            if as_given > self._known_share([token for text in tokenized for token in text]):
                note = "token form: the texts look tokenized already, so they were split at spaces"
                return CorpusSettings(tokenizer="pretokenized"), [note]
        return settings, self._form_notes

    def _known_share(self, tokens: list[str]) -> float:
        known = self._vocabulary_for(tokens).embedding.index
        return sum(token in known for token in tokens) / max(len(tokens), 1)
