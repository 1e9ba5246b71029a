"""Telling when a set's spelling cannot match the vectors' tokens."""

import re
from collections.abc import Container, Sequence
from functools import cache

from bench.corpus.settings import TokenForm
from bench.corpus.tokenizers.mecab import Mecab
from bench.corpus.tokenizers.morphemes import Role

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


def spelling_note(
    items: Sequence[tuple[str, ...]], unknown: set[str], form: TokenForm, guessed: bool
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


def likely_form(vocabulary: Container[str]) -> TokenForm:
    def has(*words: str) -> bool:
        return sum(word in vocabulary for word in words) >= 2

    if has("-는", "-을", "-에", "-의"):
        return "lemma"
    if has("것을", "있는", "그는", "것이다", "하였다"):
        return "eojeol"
    return "content" if has("하다", "있다", "되다") and not has("는", "를", "에서") else "surface"


@cache
def _spelling(word: str) -> str | None:
    if HYPHENATED_WORD.fullmatch(word):
        return _HYPHENATED
    if not re.fullmatch("[가-힣]{2,30}", word):
        return None
    analyser = _analyser()
    *body, last = (part for piece in analyser.cut(word) for part in analyser.read(piece).morphemes)
    if not body or last.role is not Role.GRAMMATICAL:
        return None
    is_stem = body[-1].role is Role.PREDICATE or body[-1].form == "하"
    return _DICTIONARY_FORM if last.form == "다" and is_stem else _INFLECTED


@cache
def _analyser() -> Mecab:
    return Mecab("mecab-ko")
