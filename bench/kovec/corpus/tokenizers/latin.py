"""Words in Latin letters, which analysers cut at every digit and hyphen: 5G, COVID-19, S&P500."""

import re
import unicodedata
from collections import Counter

from kovec.corpus.settings import CorpusSettings

LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"

# A stop joins U.S.A, Node.js and GPT-3.5, but not a sentence to the next: USB.The
_JOINER = r"(?:[-&'’_]|\.(?![A-Z][a-z])|(?<=\d),(?=\d{3}))"
# Beginning with one character, and not with a repeat, makes the search much quicker.
WORD_OR_NUMBER = re.compile(
    rf"[{LATIN}0-9][{LATIN}0-9]*+(?>(?:{_JOINER}[{LATIN}0-9]++)*)"
    rf"(?:(?<=[A-Z])(?:\+\+?|#)(?![{LATIN}0-9]))?"
)
# The number of a measure is no part of its unit: 10km, 3.5GHz, 10-20kg.
_NUMBER = re.compile(r"[\d\W_]+(?:(?=[a-z])|$)|\d+[.,][\d.,]+")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ][０-９Ａ-Ｚａ-ｚ]*")


def narrowed(text: str) -> str:
    """With LG for ＬＧ."""
    return _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def number_and_word(found: str) -> tuple[str, str]:
    """The parts of what `WORD_OR_NUMBER` found. Either may be empty."""
    end = number.end() if (number := _NUMBER.match(found)) else 0
    return found[:end], found[end:]


def latin_words(text: str) -> Counter[str]:
    """Those that `keep_latin` keeps."""
    words: Counter[str] = Counter()
    for found, count in Counter(WORD_OR_NUMBER.findall(narrowed(text))).items():
        if word := number_and_word(found)[1]:
            words[word] += count
    return words


def keep_latin_hint(word: str, tokenizing: CorpusSettings | None) -> str:
    """A sentence for the message about a missing word, if that setting could have kept it."""
    if not tokenizing or tokenizing.keep_latin or tokenizing.tokenizer == "pretokenized":
        return ""
    if list(latin_words(word)) != [word]:
        return ""
    return "Words in Latin letters are kept only if the corpus has keep_latin = true"
