"""How a test word gets its vector: the policies of docs/scoring.md, and the spellings they try."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Literal

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.corpus.settings import CorpusSettings, TokenForm
from kovec.corpus.tokenizers.morphemes import Role
from kovec.corpus.tokenizers.tokenizer import shared_tokenizer
from kovec.corpus.words.lexicon import Lexicon
from kovec.encoders.base import UNKNOWN, FoundWords
from kovec.encoders.embedding import Embedding, dense, unit_rows
from kovec.errors import KovecError

if TYPE_CHECKING:
    from kovec.corpus.tokenizers.mecab import Mecab

Lookup = Literal["exact", "respelled", "morphemes", "subwords"]

_ENDS_IN_DA = re.compile("[가-힣]{1,20}다")
_FINALS, _FINAL_N, _FINAL_L = 28, 4, 8
# The analyser finds their stems neither alone nor inflected.
_MISREAD_PREDICATES = ("신다",)
# No entry of a test set is longer, and the analyser is slow on a line of nonsense.
_LONGEST_WORD = 50

HYPHENATED_WORD = re.compile("-[가-힣ㄱ-ㅎ]+")

_HYPHENATED = "hyphenated particles and endings"
_DICTIONARY_FORM = "predicates in dictionary form"
_INFLECTED = "inflected words"

_LACKS: dict[TokenForm, set[str]] = {
    "lemma": {_INFLECTED},
    "content": {_HYPHENATED, _INFLECTED},
    "surface": {_HYPHENATED, _DICTIONARY_FORM, _INFLECTED},
    "eojeol": {_HYPHENATED, _DICTIONARY_FORM},
}
# MeCab misreads a few rare nouns alone (꺼병이), which must not raise the note.
_SMALLEST_SHARE = 0.1
# So end 20% of the words of prose and 1% of those of headlines, but at most 0.3% of morphemes.
_WITH_A_PARTICLE = re.compile("[가-힣]+(를|에|에서|으로|[가-힣][을은])")
_COMMON_EOJEOLS = "것을 있는 그는 것이다 하였다"
_COMMON_PREDICATES = "하다 있다 되다 없다 않다 같다 가다 먹다 좋다"
_SAMPLE = 1000


def usual_lookup(has_ngrams: bool) -> Lookup:
    """The one default, for runs and files alike."""
    return "subwords" if has_ngrams else "respelled"


def look_up(
    embedding: Embedding,
    words: Iterable[str],
    policy: Lookup,
    form: TokenForm,
    lexicon: Lexicon | None = None,
) -> FoundWords:
    if policy == "subwords" and not embedding.subwords:
        raise KovecError("lookup: subwords needs fastText's n-grams, and these vectors have none")
    rows, respelled = {}, 0
    composed: dict[str, NDArray[np.float32]] = {}
    for word in sorted(set(words)):
        row = embedding.row(word)
        if row is None and lexicon and (joined := lexicon.joined(word)):
            row = embedding.row(joined)
        if row is None and policy != "exact":
            row = _first_known(embedding, respellings(word, form))
            if row is not None:
                respelled += 1
            elif (vector := _compose(embedding, word, policy, form)) is not None and vector.any():
                row = len(embedding.words) + len(composed)
                composed[word] = vector
        rows[word] = UNKNOWN if row is None else row
    matrix = np.array(list(composed.values()), np.float32).reshape(-1, embedding.vectors.shape[1])
    vectors = scipy.sparse.csr_array(matrix) if embedding.is_sparse else matrix
    notes = [f"respelled words: {respelled:,} of {len(rows):,}"] if respelled else []
    if composed:
        notes.append(
            f"composed words: {len(composed):,} of {len(rows):,} are made from their {policy}, and "
            "so resemble the words that share those"
        )
    return FoundWords(embedding, rows, Embedding(list(composed), vectors), policy, notes)


def _compose(
    embedding: Embedding, word: str, policy: Lookup, form: TokenForm
) -> NDArray[np.float32] | None:
    if policy == "subwords" and embedding.subwords:
        # The n-grams of a word in a script that training never met reach buckets only by chance.
        foreign = embedding.alphabet.isdisjoint(unicodedata.normalize("NFD", word))
        return None if foreign else embedding.subwords.compose(word)
    if policy != "morphemes":
        return None
    parts = [
        _first_known(embedding, [part, *respellings(part, form)])
        for part in morphemes_of(word, form)
    ]
    # One morpheme alone would stand for the whole word, and so would a word's only known part.
    if len(parts) < 2 or None in parts:
        return None
    units, lengths = unit_rows(embedding.vectors[np.array(parts)])
    mean = dense(units).mean(axis=0)
    return mean * lengths.mean() / (np.linalg.norm(mean) or 1)


def _first_known(embedding: Embedding, spellings: Iterable[str]) -> int | None:
    return next((row for row in map(embedding.row, spellings) if row is not None), None)


def respellings(word: str, form: TokenForm) -> list[str]:
    """Other single tokens for the same word, the likeliest first."""
    if form in ("lemma", "content"):
        return []
    if HYPHENATED_WORD.fullmatch(word):
        return [word[1:]]
    if not _is_predicate(word):
        return []
    stem = word[:-1]
    return [stem] if form == "surface" else [_plain_present(stem)]


def morphemes_of(word: str, form: TokenForm) -> list[str]:
    """The word's tokens in this form. Eojeol vectors hold no endings, but do hold nouns."""
    if len(word) > _LONGEST_WORD or HYPHENATED_WORD.fullmatch(word):
        return []
    return word_tokens(word, "surface" if form in ("surface", "eojeol") else "lemma")


def _is_predicate(word: str) -> bool:
    """Whether the word is a stem and 다, as 먹다 is and 바다 and 캐나다 are not."""
    if not _ENDS_IN_DA.fullmatch(word):
        return False
    # Alone, 녹다 and 자다 pass for nouns too. Before another ending, their stems show.
    alone, inflected = word_tokens(word, "lemma"), word_tokens(f"{word[:-1]}지 않는다", "lemma")
    return alone != [word] or inflected[0] == word or word in _MISREAD_PREDICATES


def _plain_present(stem: str) -> str:
    """먹는다, 간다, 만든다: how running text ends a sentence with a verb."""
    final = (ord(stem[-1]) - ord("가")) % _FINALS
    if final not in (0, _FINAL_L):
        return f"{stem}는다"
    return f"{stem[:-1]}{chr(ord(stem[-1]) - final + _FINAL_N)}다"


def word_tokens(text: str, form: TokenForm) -> list[str]:
    return shared_tokenizer(CorpusSettings(tokens=form, hangul_only=False)).tokens(text)


def spelling_note(
    items: Sequence[Sequence[str]], unknown: set[str], form: TokenForm, guessed: bool
) -> str:
    lacked = {word: kind for word in unknown if (kind := _spelling(word)) in _LACKS[form]}
    affected = sum(any(word in lacked for word in item) for item in items)
    if affected < _SMALLEST_SHARE * len(items):
        return ""
    kinds = " and ".join(sorted(map(str, set(lacked.values()))))
    whose = f"these vectors (which look like {form} tokens)" if guessed else f"{form} tokens"
    return (
        f"spelling mismatch: {affected:,} of {len(items):,} items have {kinds} that {whose} "
        "lack, so this score understates the vectors' quality"
    )


def sample_of(words: list[str]) -> list[str]:
    """Words from all through a vocabulary, whatever its order."""
    return words[:: max(1, len(words) // _SAMPLE)]


def likely_form(embedding: Embedding) -> TokenForm:
    def has(words: str, among: Container[str]) -> bool:
        return sum(word in among for word in words.split()) >= 2

    # A large vocabulary has some of everything, so its commonest words speak first.
    sample, commonest = sample_of(embedding.words), set(embedding.words[:_SAMPLE])
    with_particles = sum(bool(_WITH_A_PARTICLE.fullmatch(word)) for word in sample)
    hyphenated = sum(bool(HYPHENATED_WORD.fullmatch(word)) for word in commonest)
    if hyphenated > max(1, 0.02 * len(commonest)):
        return "lemma"
    if with_particles > 1 + 0.008 * len(sample) or has(_COMMON_EOJEOLS, commonest):
        return "eojeol"
    if has("-는 -을 -에 -의", embedding.index):
        return "lemma"
    without_particles = (
        has(_COMMON_PREDICATES, words) and not has("는 를 을 에 에서", words)
        for words in (commonest, embedding.index)
    )
    return "content" if any(without_particles) else "surface"


@cache
def _spelling(word: str) -> str | None:
    if HYPHENATED_WORD.fullmatch(word):
        return _HYPHENATED
    if not re.fullmatch("[가-힣]{2,30}", word):
        return None
    analyser = _analyser()
    (pieces,) = analyser.cut([word])
    *body, last = (part for piece in pieces for part in analyser.read(piece).morphemes)
    if not body or last.role is not Role.GRAMMATICAL:
        return None
    is_stem = body[-1].role is Role.PREDICATE or body[-1].form == "하"
    return _DICTIONARY_FORM if last.form == "다" and is_stem else _INFLECTED


@cache
def _analyser() -> "Mecab":
    from kovec.corpus.tokenizers.mecab import Mecab

    return Mecab("mecab-ko")
