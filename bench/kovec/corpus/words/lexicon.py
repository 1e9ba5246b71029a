"""All that a tokenizer is given or has learnt. It goes wherever the vectors go."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

_FINALS = 28
_AFTER_ANY_NOUN = ["", "의", "에", "에서", "도", "만", "까지", "들", " 발표"]
_AFTER_A_VOWEL = ["가", "는", "를", "와", "로", "다", "라는"]
_AFTER_A_CONSONANT = ["이", "은", "을", "과", "으로", "이다", "이라는"]
_AFTER_A_STEM = ["다", "고", "지", "게"]


class UserWord(NamedTuple):
    form: str
    tag: str
    # Of an inflected form in a MeCab CSV: 먹/VV/*+었/EP/*.
    parts: str = ""

    @property
    def is_hangul(self) -> bool:
        return all("가" <= letter <= "힣" for letter in self.form)

    @property
    def has_final(self) -> bool:
        return bool((ord(self.form[-1]) - ord("가")) % _FINALS)

    @property
    def endings(self) -> list[str]:
        """What often follows such a word, to try an analyser with."""
        if self.tag in ("VV", "VA"):
            return _AFTER_A_STEM
        if not self.tag.startswith("N"):
            return [""]
        return _AFTER_ANY_NOUN + (_AFTER_A_CONSONANT if self.has_final else _AFTER_A_VOWEL)


@dataclass(frozen=True, repr=False)
class Lexicon:
    """Each part is one string, which is quick to hash, to compare and to send to a worker."""

    # A line for each of the user's words, with tabs between its fields.
    words: str = ""
    # A line for each pair of tokens that is joined. None until they are learnt.
    phrases: str | None = None
    # What `Tokenizer.learn` gave.
    model: str | None = None

    @cached_property
    def user_words(self) -> list[UserWord]:
        return [UserWord(*line.split("\t")) for line in self.words.splitlines()]

    @cached_property
    def pairs(self) -> list[list[str]]:
        return [line.split(" ") for line in (self.phrases or "").splitlines()]

    def joined(self, word: str) -> str | None:
        """The token for a phrase, however it is spaced: 인공_지능 for 인공지능 and 인공 지능."""
        return self._tokens.get(word.replace(" ", ""))

    @cached_property
    def _tokens(self) -> dict[str, str]:
        parted = [*self.pairs, *(word.form.split(" ") for word in self.user_words)]
        return {"".join(parts).replace("_", ""): "_".join(parts) for parts in parted}
