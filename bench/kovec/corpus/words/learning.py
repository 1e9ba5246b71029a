"""Giving a tokenizer the user's words, and what it has to learn from the text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from kovec.corpus.settings import TOKENIZERS, CorpusSettings
from kovec.corpus.tokenizers.tokenizer import shared_tokenizer
from kovec.corpus.tokenizers.tokens import Tokens
from kovec.corpus.words.listing import read_user_words
from kovec.corpus.words.phrases import learn_phrases
from kovec.processes import ordered_map
from kovec.progress import progress_bar

# About 17 million tokens. gensim counts their pairs in under a gigabyte.
PHRASE_CHARACTERS = 40_000_000
_PARAGRAPHS_IN_A_BATCH = 5000
_CHARACTERS_WITHOUT_WORKERS = 2_000_000

# Gives paragraphs from all through the text, with at most about so many characters.
Sample = Callable[[int], Sequence[str]]


def with_user_words(settings: CorpusSettings) -> CorpusSettings:
    if not (path := settings.user_words) or settings.lexicon.words:
        return settings
    stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path.is_file() else None
    return settings.knowing(words=_words_as_of(path.absolute(), stamp))


@lru_cache(8)
def _words_as_of(path: Path, stamp: object) -> str:
    return read_user_words(path)


def must_learn(settings: CorpusSettings) -> bool:
    return _lacks_model(settings) or (settings.phrases and settings.lexicon.phrases is None)


def taught(settings: CorpusSettings, sample: Sample) -> CorpusSettings:
    """Settings that lack nothing are given back as they are."""
    settings, kind = with_user_words(settings), TOKENIZERS[settings.tokenizer]
    if _lacks_model(settings):
        paragraphs = sample(kind.learns_from)
        with progress_bar(f"Training {settings.tokenizer}"):
            settings = settings.knowing(model=kind.learn(settings, paragraphs))
    if must_learn(settings):
        settings = settings.knowing(phrases=_phrases(settings, sample(PHRASE_CHARACTERS)))
    return settings


def _lacks_model(settings: CorpusSettings) -> bool:
    return bool(TOKENIZERS[settings.tokenizer].learns_from) and settings.lexicon.model is None


def _phrases(settings: CorpusSettings, paragraphs: Sequence[str]) -> str:
    starts = range(0, len(paragraphs), _PARAGRAPHS_IN_A_BATCH)
    batches = (paragraphs[start : start + _PARAGRAPHS_IN_A_BATCH] for start in starts)
    is_long = sum(map(len, paragraphs)) > _CHARACTERS_WITHOUT_WORKERS
    spread = ordered_map if is_long else map
    with progress_bar("Finding phrases", shown=is_long):
        return learn_phrases(spread(partial(_unjoined, replace(settings, phrases=False)), batches))


def _unjoined(settings: CorpusSettings, paragraphs: Sequence[str]) -> Tokens:
    tokenizer = shared_tokenizer(settings)
    return tokenizer.unjoined([one for text in paragraphs for one in tokenizer.part(text)])
