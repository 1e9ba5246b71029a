"""Words in Latin letters, which analysers cut at every digit and hyphen: 5G, COVID-19, S&P500."""

import re
import unicodedata
from string import ascii_lowercase

LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"

_RUN = f"[{LATIN}0-9]++"
# A stop joins U.S.A, Node.js and GPT-3.5, but not a sentence to the next: USB.The
_JOINED = rf"{_RUN}(?:(?:[-&'’_]|\.(?![A-Z][a-z])|(?<=\d),(?=\d{{3}})){_RUN})*+"
_CANDIDATE = re.compile(rf"{_JOINED}(?:(?<=[A-Z])(?:\+\+?|#)(?![{LATIN}0-9]))?")
# The number of a measure is no part of its unit: 10km, 3.5GHz, 10-20kg.
_NUMBER = re.compile(r"[\d\W_]+(?:(?=[a-z])|$)|\d+[.,][\d.,]+")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
_MARK, _DIGITS = "Zqx", 5
_STAND_IN = re.compile(f"{_MARK}[a-z]{{{_DIGITS}}}")


def latin_words(text: str) -> list[str]:
    """Those that `keep_latin` keeps."""
    words = (_parted(found)[1] for found in _CANDIDATE.findall(text) if not found.isdigit())
    return list(filter(None, words))


class StandIns(dict[str, str]):
    """Runs of plain letters, which no analyser cuts, in place of the words that it would."""

    def __init__(self) -> None:
        self._words: dict[str, str] = {}

    def hide(self, sentence: str) -> str:
        narrow = _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), sentence)
        return _CANDIDATE.sub(lambda found: self[found[0]], narrow)

    def reveal(self, token: str) -> str:
        if _MARK not in token:
            return token
        return _STAND_IN.sub(lambda found: self._words.get(found[0], found[0]), token)

    def __missing__(self, found: str) -> str:
        number, word = _parted(found)
        if word and (_MARK in word or not (word.isascii() and word.isalpha())):
            digits = (len(self._words) // 26**place % 26 for place in range(_DIGITS))
            stand_in = _MARK + "".join(ascii_lowercase[digit] for digit in digits)
            self._words[stand_in], word = word, stand_in
        self[found] = number + word
        return number + word


def _parted(found: str) -> tuple[str, str]:
    """The number that it begins with, and the word that is left. Either may be empty."""
    end = number.end() if (number := _NUMBER.match(found)) else 0
    return found[:end], found[end:]
