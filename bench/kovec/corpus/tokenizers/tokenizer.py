"""What every tokenizer is, and the splitting of sentences that they share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.settings import TOKENIZERS, CorpusSettings
from kovec.corpus.tokenizers.latin import LATIN
from kovec.corpus.tokenizers.standins import STAND_IN, StandIns, finder_of
from kovec.corpus.tokenizers.tokens import GAP, Tokens
from kovec.corpus.words.lexicon import Lexicon, UserWord
from kovec.corpus.words.phrases import Joiner
from kovec.errors import KovecError
from kovec.keys import make_key
from kovec.text import HANGUL

# Raise it when a change gives another corpus, or other tokens, from the same input.
STAGE_VERSION = 3

# Hangul belongs to an address only in its path; right after the host it is a particle.
URL = re.compile(r"(?:https?|ftp)://[A-Za-z0-9.:@_-]+(?:[/?#][^\s<>\"')\]]*)?")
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
    while end := _END.search(paragraph, start):
        sentences.append(paragraph[start : end.end()].rstrip())
        start = end.end()
    sentences.append(paragraph[start:])
    return sentences


def flattened(groups: Iterable[list[str]]) -> tuple[list[str], list[int]]:
    """All the texts, and how many each group has. Kept, the lists would set off the collector."""
    texts, counts = [], []
    for group in groups:
        texts += group
        counts.append(len(group))
    return texts, counts


class Tokenizer(ABC):
    """A new one needs only `split`."""

    # Raise it when a change gives other tokens from the same text.
    version: ClassVar[int] = 1
    takes_dictionary: ClassVar[bool] = False
    # Whether it cuts words, so that those that must stay whole have to be hidden from it.
    cuts_words: ClassVar[bool] = True
    # Whether it takes `listed_words` into a dictionary of its own.
    lists_words: ClassVar[bool] = False
    # The settings that mean nothing to it.
    ignores: ClassVar[tuple[str, ...]] = ("pieces",)
    # The most characters of the corpus that `learn` is to be given, if it learns.
    learns_from: ClassVar[int] = 0

    def __init__(self, settings: CorpusSettings) -> None:
        self.settings = settings
        # How many tokens it has made so far, and how many of those `hangul_only` has dropped.
        self.made = self.lost = 0
        self._any_letter = re.compile(kept_letter(settings))
        self._join = Joiner(pairs) if (pairs := settings.lexicon.pairs) else None

    @classmethod
    def learn(cls, settings: CorpusSettings, paragraphs: Sequence[str]) -> str:
        """A model of the text, which it will find again as `settings.lexicon.model`."""
        return ""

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
        sentences, counts = flattened(map(self.part, paragraphs))
        with_gaps = self.unjoined(sentences)
        self.made += len(with_gaps.ids)
        with_gaps = self._join(with_gaps) if self._join else with_gaps
        tokens = with_gaps.without_gaps()
        self.lost += len(with_gaps.ids) - len(tokens.ids)
        owners = np.arange(len(counts)).repeat(counts)
        filled = tokens.lengths > 0
        return tokens._replace(lengths=tokens.lengths[filled]), owners[filled]

    def number_texts(self, texts: Sequence[str]) -> Tokens:
        """The tokens of each normalised text, which may be none."""
        tokens, owners = self.number_paragraphs(texts)
        lengths = np.bincount(owners, tokens.lengths, len(texts))
        return tokens._replace(lengths=lengths.astype(np.int64))

    def number_sentences(self, sentences: Sequence[str]) -> Tokens:
        """With a `GAP` for each token that is dropped."""
        return Tokens.of(map(self._kept_tokens, sentences))

    def part(self, paragraph: str) -> list[str]:
        """Its sentences."""
        if "://" in paragraph and (self.settings.hangul_only or self.settings.keep_latin):
            # What stands in for an address is dropped in its turn, and its particle is not.
            paragraph = URL.sub("0" if self.settings.keep_latin else "URL", paragraph)
        return list(filter(None, split_sentences(paragraph)))

    def tokens(self, text: str) -> list[str]:
        return self.number_texts([text]).lists()[0]

    def unjoined(self, sentences: list[str]) -> Tokens:
        """The tokens before phrases are joined, with their gaps."""
        if not (self.cuts_words and (self.settings.keep_latin or self._hidden_words)):
            return self.number_sentences(sentences)
        stand_ins = StandIns(self._hidden_words, self.settings.keep_latin)
        tokens = self.number_sentences(list(map(stand_ins.hide, sentences)))
        return tokens.respelled(stand_ins.reveal)

    def without_user_words(self, text: str) -> str:
        """Without those that have Latin letters, at least."""
        return self._hidden_words.sub(" ", text) if self._hidden_words else text

    @property
    def listed_words(self) -> list[UserWord]:
        """No analyser's dictionary keeps 5G망 or 해리 포터 whole, and out of 15G망."""
        words = self.settings.lexicon.user_words if self.lists_words else []
        return [word for word in words if word.is_hangul]

    @cached_property
    def _hidden_words(self) -> re.Pattern[str] | None:
        """A stand-in passes for a noun, so it cannot stand for a stem or an ending."""
        words = set(self.settings.lexicon.user_words).difference(self.listed_words)
        return finder_of([word.form for word in words if not word.tag.startswith(tuple("VEJ"))])

    def _kept_tokens(self, sentence: str) -> list[str]:
        """A space would break any file of words, so a token's parts are joined by underscores."""
        tokens = filter(None, ("_".join(token.split()) for token in self.split(sentence)))
        if not self.settings.hangul_only:
            return list(tokens)
        return [token if self._any_letter.search(token) else GAP for token in tokens]


class Pretokenized(Tokenizer):
    """A line is a sentence, and nothing is dropped."""

    cuts_words = False

    def split(self, sentence: str) -> list[str]:
        return sentence.split()

    def part(self, paragraph: str) -> list[str]:
        return [paragraph]

    def number_sentences(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.of(map(self.split, sentences))


def kept_letter(settings: CorpusSettings, others: str = "") -> str:
    """A pattern for one of the letters that `hangul_only` keeps."""
    letter = f"[{HANGUL}{LATIN if settings.keep_latin else ''}{others}]"
    hides_words = settings.lexicon.words and not settings.keep_latin
    return f"(?:{letter}|{STAND_IN.pattern})" if hides_words else letter


def extra_version(distribution: str, extra: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        raise KovecError(f"tokenizer: {extra} is an extra: pip install '.[{extra}]'") from None


def tokenizer_key(settings: CorpusSettings) -> str:
    # The analyser's identity stands for the tokenizer's name and the dictionary's place.
    changed = settings.changed() | {"tokenizer": None, "dictionary": None}
    changed.pop("user_words", None)
    if settings.lexicon != Lexicon():
        changed["lexicon"] = astuple(settings.lexicon)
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


def forget_tokenizers() -> None:
    """The next is made anew, without the contexts that the last one remembers."""
    _tokenizer_as_of.cache_clear()


@cache
def _tokenizer_as_of(settings: CorpusSettings, modified: frozenset[int]) -> Tokenizer:
    return make_tokenizer(settings)
