"""Suggestions for `user_words`: frequent strings that the analyser keeps cutting apart."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from kovec.corpus.batches import first_paragraphs
from kovec.corpus.settings import TOKENIZERS, CorpusSettings, TokenForm
from kovec.corpus.statistics import Candidate
from kovec.corpus.tokenizers.forms import MorphemeTokenizer
from kovec.corpus.tokenizers.morphemes import AnalysedPiece, Role
from kovec.corpus.tokenizers.tokenizer import make_tokenizer

_CHARACTERS = 1_500_000
_LEAST_COUNT = 3
_SHOWN = 30
_LONGEST_PARAGRAPH = 2000
_WORD = re.compile("[가-힣A-Za-z0-9]+")
# Neither a count such as 1분기, nor what `keep_latin` is for.
_CANDIDATE = re.compile(r"(?!\d+[가-힣]|제\d)(?=.*[가-힣])[가-힣A-Za-z0-9]{2,20}")


def as_analysed(settings: CorpusSettings) -> CorpusSettings:
    """Without the settings that change no suggestion, so that corpora can share theirs."""
    form: TokenForm = "eojeol" if settings.tokens == "eojeol" else "surface"
    return replace(settings, tokens=form, keep_latin=False, phrases=False, share=1.0)


def suggest_words(paths: Sequence[Path], settings: CorpusSettings) -> list[Candidate]:
    """From the beginnings of the sources. Those whose pieces seldom stand apart come first."""
    if settings.tokens == "eojeol" or not TOKENIZERS[settings.tokenizer].lists_words:
        return []
    tokenizer = make_tokenizer(as_analysed(settings))
    if not isinstance(tokenizer, MorphemeTokenizer):
        return []
    texts = [one[:_LONGEST_PARAGRAPH] for one in first_paragraphs(paths, settings, _CHARACTERS)]
    analyser = tokenizer.analyser()
    read = cache(analyser.read)
    stems: Counter[tuple[str, ...]] = Counter()
    for text, pieces in zip(texts, analyser.cut(texts), strict=True):
        stems.update(map(_stem, _words(text, list(map(read, pieces)))))
    uses: Counter[str] = Counter()
    for stem, count in stems.items():
        uses.update(dict.fromkeys(stem, count))
    listed = {word.form for word in settings.lexicon.user_words}
    ranked = sorted(
        (-count * count / min(map(uses.__getitem__, stem)), "".join(stem), count, stem)
        for stem, count in stems.items()
        if len(stem) > 1 and count >= _LEAST_COUNT and _CANDIDATE.fullmatch("".join(stem))
    )
    found: dict[str, Candidate] = {}
    for _, word, count, stem in ranked:
        if word not in listed and len(found) < _SHOWN:
            found.setdefault(word, Candidate(word=word, count=count, pieces=list(stem)))
    return list(found.values())


def _words(text: str, pieces: list[AnalysedPiece]) -> Iterator[list[AnalysedPiece]]:
    """The pieces, in runs that no space or mark parts."""
    word: list[AnalysedPiece] = []
    end = 0
    for piece in (piece for piece in pieces if _WORD.fullmatch(piece.surface)):
        start = text.find(piece.surface, end)
        if word and start != end:
            yield word
            word = []
        word.append(piece)
        end = start + len(piece.surface)
    yield word


def _stem(word: list[AnalysedPiece]) -> tuple[str, ...]:
    """Without its particles. An inflected verb has none."""
    while word and word[-1].morphemes[0].role in (Role.GRAMMATICAL, Role.COPULA):
        word = word[:-1]
    if word and word[-1].morphemes[0].role is not Role.WORD:
        return ()
    return tuple(piece.surface for piece in word)
