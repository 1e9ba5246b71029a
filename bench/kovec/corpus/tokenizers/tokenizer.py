"""What every tokenizer is, and the splitting of sentences that they share."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, count, islice
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.settings import TOKENIZERS, CorpusSettings
from kovec.corpus.tokenizers.latin import LATIN, StandIns
from kovec.errors import KovecError
from kovec.keys import make_key
from kovec.text import HANGUL

# Raise it when a change gives another corpus, or other tokens, from the same input.
STAGE_VERSION = 3

# Hangul belongs to an address only in its path; right after the host it is a particle.
_URL = re.compile(r"(?:https?|ftp)://[A-Za-z0-9.:@_-]+(?:[/?#][^\s<>\"')\]]*)?")
# A stop ends a sentence after Hangul or a closing mark, so not in "3.5", "J. K." or "2020. 1. 1.".
# A quotation that a particle takes up ("좋다." 라고) goes on. "다.그리고" lacks only its space.
_END = re.compile(
    r"""[.!?。…] (?:
        (?<=[가-힣ㄱ-ㅣ)\]"'”’》〉」』].)[.!?。…]{0,9}+["'”’)」』]{0,3}+[ ](?!이?라[고며는]|고[ ])
      | (?<=[다요]\.)(?=[가-힣]) )""",
    re.VERBOSE,
)


def split_sentences(paragraph: str) -> list[str]:
    sentences = []
    start = 0
    for end in _END.finditer(paragraph):
        sentences.append(paragraph[start : end.end()].rstrip())
        start = end.end()
    return [*sentences, paragraph[start:]]


class Tokens(NamedTuple):
    """Sentences or texts end to end. `ids` index `words`, which stand as they first appear."""

    words: list[str]
    ids: NDArray[np.int32]
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Iterable[list[str]]) -> "Tokens":
        numbering = Numbering()
        return numbering.tokens(list(map(numbering.packed, sentences)))

    def respelled(self, spell: Callable[[str], str]) -> "Tokens":
        numbers: dict[str, int] = defaultdict(count().__next__)
        new = np.fromiter(map(numbers.__getitem__, map(spell, self.words)), np.int32)
        return Tokens(list(numbers), new[self.ids], self.lengths)

    def lists(self) -> list[list[str]]:
        words = map(self.words.__getitem__, self.ids.tolist())
        return [list(islice(words, length)) for length in self.lengths.tolist()]


class Numbering(dict[str, bytes]):
    """Gives each new word the next number, packed in four bytes."""

    def __init__(self) -> None:
        self._words: list[str] = []

    def __missing__(self, word: str) -> bytes:
        packed = self[word] = len(self._words).to_bytes(4, "little")
        self._words.append(word)
        return packed

    def packed(self, words: Iterable[str]) -> bytes:
        return b"".join(map(self.__getitem__, words))

    def tokens(self, sentences: list[bytes]) -> Tokens:
        """With only the words that these sentences have."""
        numbers = np.frombuffer(b"".join(sentences), "<i4").astype(np.intp)
        places = np.arange(len(numbers), dtype=np.int32)
        table = np.empty(len(self._words), np.int32)
        table[numbers[::-1]] = places[::-1]  # The last that is written, each word's first, stays.
        used = numbers[table[numbers] == places]
        table[used] = places[: len(used)]
        words = list(map(self._words.__getitem__, used.tolist()))
        return Tokens(words, table[numbers], np.fromiter(map(len, sentences), np.int64) // 4)


class Tokenizer(ABC):
    """A new one needs only `split`."""

    # Raise it when a change gives other tokens from the same text.
    version: ClassVar[int] = 1
    takes_dictionary: ClassVar[bool] = False
    # Whether `keep_latin` has to hide 5G and COVID-19 from it.
    cuts_latin: ClassVar[bool] = True

    def __init__(self, settings: CorpusSettings) -> None:
        self.settings = settings
        self._any_letter = re.compile(f"[{kept_letters(settings)}]")

    @classmethod
    def identify(cls, settings: CorpusSettings) -> dict[str, str]:
        """The versions that decide the tokens. Raises where the tokenizer cannot run."""
        return {"engine": f"{settings.tokenizer} {cls.version}"}

    @abstractmethod
    def split(self, sentence: str) -> list[str]: ...

    @property
    def analyser_seconds(self) -> float:
        return 0.0

    def number_paragraphs(self, paragraphs: Sequence[str]) -> tuple[Tokens, NDArray[np.int64]]:
        """The tokens of normalised paragraphs' sentences, none empty, and each one's paragraph."""
        parted = list(map(self.part, paragraphs))
        tokens = self._with_whole_words(list(chain.from_iterable(parted)))
        owners = np.arange(len(parted)).repeat(list(map(len, parted)))
        filled = tokens.lengths > 0
        return tokens._replace(lengths=tokens.lengths[filled]), owners[filled]

    def number_texts(self, texts: Sequence[str]) -> Tokens:
        """The tokens of each normalised text, which may be none."""
        tokens, owners = self.number_paragraphs(texts)
        lengths = np.bincount(owners, tokens.lengths, len(texts))
        return tokens._replace(lengths=lengths.astype(np.int64))

    def number_sentences(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.of(map(self._kept_tokens, sentences))

    def part(self, paragraph: str) -> list[str]:
        """Its sentences."""
        if "://" in paragraph and (self.settings.hangul_only or self.settings.keep_latin):
            # What stands in for an address is dropped in its turn, and its particle is not.
            paragraph = _URL.sub("0" if self.settings.keep_latin else "URL", paragraph)
        return list(filter(None, split_sentences(paragraph)))

    def tokens(self, text: str) -> list[str]:
        return self.number_texts([text]).lists()[0]

    def _with_whole_words(self, sentences: list[str]) -> Tokens:
        if not (self.settings.keep_latin and self.cuts_latin):
            return self.number_sentences(sentences)
        stand_ins = StandIns()
        tokens = self.number_sentences(list(map(stand_ins.hide, sentences)))
        return tokens.respelled(stand_ins.reveal)

    def _kept_tokens(self, sentence: str) -> list[str]:
        """A space would break any file of words, so a token's parts are joined by underscores."""
        tokens = filter(None, ("_".join(token.split()) for token in self.split(sentence)))
        kept = filter(self._any_letter.search, tokens) if self.settings.hangul_only else tokens
        return list(kept)


class Pretokenized(Tokenizer):
    """A line is a sentence, and nothing is dropped."""

    cuts_latin = False

    def split(self, sentence: str) -> list[str]:
        return sentence.split()

    def part(self, paragraph: str) -> list[str]:
        return [paragraph]

    def number_sentences(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.of(map(self.split, sentences))


def kept_letters(settings: CorpusSettings) -> str:
    """What `hangul_only` keeps, for a pattern's character class."""
    return HANGUL + LATIN if settings.keep_latin else HANGUL


def tokenizer_key(settings: CorpusSettings) -> str:
    # The analyser's identity stands for the tokenizer's name and the dictionary's place.
    changed = settings.changed() | {"tokenizer": None, "dictionary": None}
    return make_key(STAGE_VERSION, changed, identify_tokenizer(settings))


def identify_tokenizer(settings: CorpusSettings) -> dict[str, str]:
    kind = TOKENIZERS[settings.tokenizer]
    if settings.dictionary and not kind.takes_dictionary:
        raise KovecError(f"dictionary: {settings.tokenizer} does not take a MeCab dictionary")
    return kind.identify(settings)


def make_tokenizer(settings: CorpusSettings) -> Tokenizer:
    return TOKENIZERS[settings.tokenizer](settings)


def shared_tokenizer(settings: CorpusSettings) -> Tokenizer:
    """A tagger cannot be pickled, so each process makes its own, and again for a new dictionary."""
    files = settings.dictionary.glob("*") if settings.dictionary else ()
    return _tokenizer_as_of(settings, frozenset(file.stat().st_mtime_ns for file in files))


@cache
def _tokenizer_as_of(settings: CorpusSettings, modified: frozenset[int]) -> Tokenizer:
    return make_tokenizer(settings)
