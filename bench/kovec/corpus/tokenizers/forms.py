"""The four token forms. Each takes sentences and gives their tokens."""

import re
import textwrap
import threading
import time
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.conjugation import JAMO, checked
from kovec.corpus.tokenizers.lemmas import NOTHING, in_context, needs_context, spell
from kovec.corpus.tokenizers.morphemes import AnalysedPiece, Analyser, Morpheme, Role
from kovec.corpus.tokenizers.tokenizer import Tokenizer, flattened, kept_letter
from kovec.corpus.tokenizers.tokens import GAP, Numbering, Tokens
from kovec.text import HANGUL

# MeCab takes a gigabyte for a line of a million characters.
_LONGEST_ANALYSED = 2000
_CACHED_PIECES = 500_000
_CACHED_CONTEXTS = 50_000
# In place of the tokens of a piece that depends on its neighbours. No word has this number.
_IN_CONTEXT = b"\xff" * 4

_JAMO = "".join(map(chr, JAMO))
_SPELT_AS_WRITTEN = re.compile(rf"[^\s{_JAMO}]+")
_GLOSS = re.compile(rf"\([^(){HANGUL}]*\)")
_GLOSS_AND_PARTICLE = re.compile(rf"({_GLOSS.pattern})([{HANGUL}]*)")
_QUOTES = re.compile("[\"'“”‘’《》〈〉「」『』<>]")
_WORD_OR_MARK = re.compile(r"\w+|\S")


class Eojeols:
    """Words as spaces and punctuation part them."""

    def __init__(self, settings: CorpusSettings) -> None:
        self._hangul_only, self._keep_latin = settings.hangul_only, settings.keep_latin
        self._kept = re.compile(kept_letter(settings) + "+")

    def __call__(self, sentences: Sequence[str]) -> Tokens:
        return Tokens.of(map(self._words, sentences))

    def _words(self, sentence: str) -> list[str]:
        # A gloss or a quotation mark stands between a word and its particle: 서울(Seoul)은.
        if self._keep_latin:
            sentence = _GLOSS_AND_PARTICLE.sub(r"\2 \1", _QUOTES.sub("", sentence))
        elif self._hangul_only:
            sentence = _QUOTES.sub("", _GLOSS.sub("", sentence))
        words, keeps = _WORD_OR_MARK.findall(sentence), self._kept.fullmatch
        return [word if keeps(word) else GAP for word in words] if self._hangul_only else words


class Morphemes(dict[Any, bytes]):
    """An analyser's tokens. As a dict, it holds those of each piece seen so far.

    They are held as the bytes of their numbers, so that a sentence is one join.
    """

    def __init__(self, analyser: Analyser[Any], settings: CorpusSettings) -> None:
        self._analyser = analyser
        self._form = form = settings.tokens
        self._hangul_only = settings.hangul_only
        self._kept = re.compile(kept_letter(settings, _JAMO + " ") + "+")
        self._dropped = (Role.GRAMMATICAL, Role.COPULA) if form == "content" else ()
        self._numbering = Numbering()
        self._read = lru_cache(_CACHED_CONTEXTS)(self._read_checked)
        self._spell_between = lru_cache(_CACHED_CONTEXTS)(self._spell_in_context)
        self._lock = threading.Lock()
        self.analyser_seconds = 0.0

    def __call__(self, sentences: Sequence[str]) -> Tokens:
        # A process shares one tokenizer, and neither a tagger nor the numbers bear two threads.
        with self._lock:
            if len(self) > _CACHED_PIECES:
                self.clear()
                self._spell_between.cache_clear()
                self._numbering = Numbering()
            parts, counts = flattened(map(_short_parts, sentences))
            started = time.thread_time()
            cuts = self._analyser.cut(parts)
            self.analyser_seconds += time.thread_time() - started
            spelled = map(self._spell_pieces, cuts)
            return self._numbering.tokens(
                [next(spelled) if n == 1 else b"".join(islice(spelled, n)) for n in counts]
            )

    def __missing__(self, piece: Any) -> bytes:
        surface, morphemes = analysis = self._analyser.read(piece)
        # Nearly every new piece is one plain word, which needs no checking and no context.
        is_plain = len(morphemes) == 1 and morphemes[0][:2] == (surface, Role.WORD)
        if (is_plain or self._form == "surface") and not self._keeps(surface):
            spelled = self._numbering[GAP]
        elif is_plain and _SPELT_AS_WRITTEN.fullmatch(surface):
            spelled = self._numbering[surface]
        elif self._form == "surface":
            spelled = self._numbered(surface)
        else:
            analysis = checked(analysis)
            spelled = _IN_CONTEXT if needs_context(analysis) else self._spell(analysis.morphemes)
        self[piece] = spelled
        return spelled

    def _spell_pieces(self, pieces: Sequence[Any]) -> bytes:
        spelled, at = list(map(self.__getitem__, pieces)), 0
        # Given bytes, `in` first raises and catches an error of its own.
        while (sentence := b"".join(spelled)).find(_IN_CONTEXT) >= 0:
            at = spelled.index(_IN_CONTEXT, at)
            previous = pieces[at - 1] if at else None
            following = pieces[at + 1] if at + 1 < len(pieces) else None
            spelled[at], joined = self._spell_between(previous, pieces[at], following)
            if joined:
                spelled[at + 1] = b""
        return sentence

    def _read_checked(self, piece: Any) -> AnalysedPiece:
        return NOTHING if piece is None else checked(self._analyser.read(piece))

    def _spell_in_context(self, *pieces: Any) -> tuple[bytes, bool]:
        morphemes, joined = in_context(*map(self._read, pieces))
        return self._spell(morphemes), joined

    def _spell(self, morphemes: Iterable[Morpheme]) -> bytes:
        spelled = b""
        for morpheme in morphemes:
            if not self._keeps(morpheme.form):
                spelled += self._numbering[GAP]
            elif morpheme.role not in self._dropped:
                spelled += self._numbered(spell(morpheme))
        return spelled

    def _numbered(self, tokens: str) -> bytes:
        return self._numbering.packed(tokens.split())

    def _keeps(self, form: str) -> bool:
        return not self._hangul_only or bool(self._kept.fullmatch(form))


class MorphemeTokenizer(Tokenizer):
    """One that gives every token form, from an analyser. `eojeol` needs none."""

    def __init__(self, settings: CorpusSettings) -> None:
        super().__init__(settings)
        self._form: Eojeols | Morphemes = Eojeols(settings)
        if settings.tokens != "eojeol":
            self._form = Morphemes(self.analyser(), settings)

    @abstractmethod
    def analyser(self) -> Analyser[Any]: ...

    @classmethod
    @abstractmethod
    def identify_analyser(cls, settings: CorpusSettings) -> dict[str, str]: ...

    @classmethod
    def identify(cls, settings: CorpusSettings) -> dict[str, str]:
        return (
            {"engine": "none"} if settings.tokens == "eojeol" else cls.identify_analyser(settings)
        )

    @property
    def analyser_seconds(self) -> float:
        return self._form.analyser_seconds if isinstance(self._form, Morphemes) else 0.0

    def split(self, sentence: str) -> list[str]:
        return self.number_sentences([sentence]).without_gaps().lists()[0]

    def number_sentences(self, sentences: Sequence[str]) -> Tokens:
        return self._form(sentences)


def _short_parts(sentence: str) -> list[str]:
    if len(sentence) <= _LONGEST_ANALYSED:
        return [sentence]
    return textwrap.wrap(sentence, _LONGEST_ANALYSED, break_on_hyphens=False)
