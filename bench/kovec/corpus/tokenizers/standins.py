"""Keeping a word whole under any tokenizer, by putting a run of plain letters in its place."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, groupby
from string import ascii_lowercase
from typing import TYPE_CHECKING

from kovec.corpus.tokenizers.latin import LATIN, WORD_OR_NUMBER, narrowed, number_and_word
from kovec.corpus.tokenizers.morphemes import Role

if TYPE_CHECKING:
    from kovec.corpus.tokenizers.mecab import Mecab

_MARK, _DIGITS = "Zqx", 5
STAND_IN = re.compile(f"{_MARK}[a-z]{{{_DIGITS}}}")

_ALPHANUMERIC = re.compile(f"[{LATIN}0-9]")
_SYLLABLES = re.compile("[가-힣]{0,20}")


def finder_of(words: Sequence[str]) -> re.Pattern[str] | None:
    """Finds the longest of the words, where it is not the end of another word."""
    choices = []
    ordered = sorted(set(words), key=lambda word: (word[0], -len(word), word))
    for first, group in groupby(ordered, lambda word: word[0]):
        rests = "|".join(_rest_of(word) for word in group)
        choices.append(f"{re.escape(first)}(?:{rests})")
    return re.compile("|".join(choices)) if choices else None


def _rest_of(word: str) -> str:
    before = "" if _ALPHANUMERIC.search(word) else "(?<![가-힣].)"
    if _ALPHANUMERIC.match(word):
        before = "(?<![A-Za-z0-9].)"
    after = "(?![-.&]?[A-Za-z0-9])" if _ALPHANUMERIC.match(word[-1]) else ""
    return before + re.escape(word[1:]) + after


class StandIns(dict[str, str]):
    """Those of one batch of sentences. As a dict, what replaces each Latin word or number."""

    def __init__(self, user_words: re.Pattern[str] | None, keep_latin: bool) -> None:
        self._user_words, self._keep_latin = user_words, keep_latin
        self._stand_ins: dict[str, str] = {}
        self._words: dict[str, str] = {}

    def hide(self, sentence: str) -> str:
        if self._keep_latin:
            sentence = narrowed(sentence)
        if _MARK in sentence:
            sentence = STAND_IN.sub(lambda found: self._stand_in(found[0]), sentence)
        if self._user_words:
            sentence = self._user_words.sub(self._for_user_word, sentence)
        if self._keep_latin:
            sentence = WORD_OR_NUMBER.sub(lambda found: self[found[0]], sentence)
        return sentence

    def reveal(self, token: str) -> str:
        if _MARK not in token:
            return token
        return STAND_IN.sub(lambda found: self._words.get(found[0], found[0]), token)

    def __missing__(self, found: str) -> str:
        number, word = number_and_word(found)
        is_plain = word.isascii() and word.isalpha()
        if word and not is_plain:
            word = self._stand_in(self.reveal(word))
        self[found] = number + word
        return number + word

    def _for_user_word(self, found: re.Match[str]) -> str:
        word, text, (start, end) = found[0], found.string, found.span()
        last, following = _syllables(word[::-1], 0)[::-1], _syllables(text, end)
        if last and following and not _is_boundary(last, following):
            return word
        before = " " if start and _ALPHANUMERIC.match(text, start - 1) else ""
        after = " " if _ALPHANUMERIC.match(text, end) else ""
        return before + self._stand_in(word.replace(" ", "_")) + after

    def _stand_in(self, word: str) -> str:
        if word not in self._stand_ins:
            digits = (len(self._words) // 26**place % 26 for place in range(_DIGITS))
            stand_in = _MARK + "".join(ascii_lowercase[digit] for digit in digits)
            self._stand_ins[word], self._words[stand_in] = stand_in, word
        return self._stand_ins[word]


def _syllables(text: str, start: int) -> str:
    return found[0] if (found := _SYLLABLES.match(text, start)) else ""


@lru_cache(100_000)
def _is_boundary(last: str, following: str) -> bool:
    """Whether a word may end here: 5G망|이 and K팝|스타 may, and SK하이|닉스 may not."""
    mecab = _judge()
    together, apart = (
        list(map(mecab.read, pieces)) for pieces in mecab.cut([last + following, "A" + following])
    )
    if len(last) in accumulate(len(piece.surface) for piece in together):
        return True
    roles = {morpheme.role for piece in apart[1:] for morpheme in piece.morphemes}
    return roles <= {Role.GRAMMATICAL, Role.COPULA}


@cache
def _judge() -> "Mecab":
    from kovec.corpus.tokenizers.mecab import Mecab

    return Mecab("mecab-ko")
