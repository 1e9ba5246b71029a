"""Documents in batches, and what a worker makes of one."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.cleaning import paragraphs
from kovec.corpus.formats.base import Document
from kovec.corpus.formats.reading import read_documents
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.latin import latin_words
from kovec.corpus.tokenizers.tokenizer import URL, shared_tokenizer
from kovec.corpus.words.learning import taught
from kovec.errors import KovecError
from kovec.progress import progress_bar

_BATCH_CHARACTERS = 400_000
# Latin words are counted in the first batches, and after those in one batch of so many.
_SURVEYED = 16
_LATIN_WORDS_OF_A_BATCH = 1000
_LEAST_OF_A_FILE = 1000


@dataclass
class Batch:
    source: Path
    settings: CorpusSettings
    documents: list[Document] = field(default_factory=list)
    # Each document's place among all those of the sources.
    numbers: list[int] = field(default_factory=list)
    # For how many batches its Latin words stand.
    weight: int = 0


@dataclass
class CleanBatch:
    source: Path
    paragraphs: list[str]
    document_of_paragraph: list[int]
    dropped: Counter[str]
    # Of each paragraph, where duplicates are to be dropped.
    digests: list[bytes]


@dataclass
class TokenBatch:
    source: Path
    # `ids` index this batch's own words.
    words: list[str]
    ids: NDArray[np.int32]
    sentence_lengths: NDArray[np.int64]
    paragraph_of_sentence: NDArray[np.int64]
    document_of_paragraph: NDArray[np.int64]
    dropped: Counter[str]
    digests: list[bytes]
    documents: int
    seconds: float = 0.0
    analyser_seconds: float = 0.0
    # The tokens that were made, those that `hangul_only` dropped, and the Latin words among those.
    made: int = 0
    lost: int = 0
    latin: Counter[str] = field(default_factory=Counter)
    latin_total: int = 0


def share_needed(number: Any) -> Any:
    """The share above which a document is taken. The golden ratio spreads every share evenly."""
    return number * 0x9E3779B9 % 2**32 / 2**32


def read_batches(
    paths: Sequence[Path],
    settings: CorpusSettings,
    dropped: Counter[str],
    advance: Callable[[float], None],
) -> Iterator[Batch]:
    sizes = [path.stat().st_size for path in paths]
    total, before = max(sum(sizes), 1), 0
    numbers, share, read = count(), settings.share, 0
    for path, size in zip(paths, sizes, strict=True):
        batch, characters = Batch(path, settings, weight=_weight(read)), 0
        for document, position in read_documents(path, settings, dropped):
            number = next(numbers)
            if share < 1 and share_needed(number) >= share:
                continue
            batch.numbers.append(number)
            batch.documents.append(document)
            characters += len(document.text)
            if characters >= _BATCH_CHARACTERS:
                yield batch
                advance((before + position) / total)
                read += 1
                batch, characters = Batch(path, settings, weight=_weight(read)), 0
        yield batch
        before, read = before + size, read + 1


def _weight(batches_before: int) -> int:
    if batches_before < _SURVEYED:
        return 1
    return _SURVEYED if batches_before % _SURVEYED == _SURVEYED // 2 else 0


def sample_paragraphs(
    paths: Sequence[Path], settings: CorpusSettings, most_characters: int
) -> list[str]:
    """From all through the text: whenever the sample grows too large, its share is halved."""
    kept: list[tuple[float, Document]] = []
    share, characters = settings.share, 0
    with progress_bar("Sampling the text") as advance:
        for batch in read_batches(paths, settings, Counter(), advance):
            for number, document in zip(batch.numbers, batch.documents, strict=True):
                if (needed := share_needed(number)) < share:
                    kept.append((needed, document))
                    characters += len(document.text)
            while characters > most_characters and len(kept) > 1:
                share /= 2
                kept = [one for one in kept if one[0] < share]
                characters = sum(len(document.text) for _, document in kept)
    found = clean_batch(Batch(Path(), settings, [document for _, document in kept])).paragraphs
    if not found:
        raise KovecError(f"there is no Korean text in {', '.join(map(str, paths))}")
    return list(dict.fromkeys(found)) if settings.drop_duplicates else found


def first_paragraphs(paths: Sequence[Path], settings: CorpusSettings, characters: int) -> list[str]:
    """About so many characters, for which little of a large dump has to be read."""
    chosen = paths[:: max(1, len(paths) * _LEAST_OF_A_FILE // characters)]
    batch = Batch(Path(), settings)
    for left, path in zip(range(len(chosen), 0, -1), chosen, strict=True):
        until = characters - characters // left
        for document, _ in read_documents(path, settings, Counter()):
            batch.documents.append(document)
            if (characters := characters - len(document.text)) <= until:
                break
    return clean_batch(batch).paragraphs


def clean_batch(batch: Batch) -> CleanBatch:
    dropped: Counter[str] = Counter()
    keep_struck, tokenized = batch.settings.keep_struck, batch.settings.tokenizer == "pretokenized"
    cleaned = [paragraphs(each, dropped, keep_struck, tokenized) for each in batch.documents]
    prose = [paragraph for document in cleaned for paragraph in document]
    owners = [number for number, document in enumerate(cleaned) for _ in document]
    digested = prose if batch.settings.drop_duplicates else []
    digests = [hashlib.blake2b(text.encode(), digest_size=12).digest() for text in digested]
    return CleanBatch(batch.source, prose, owners, dropped, digests)


def tokenize_batch(batch: Batch) -> TokenBatch:
    # A batch that is tokenized alone, for an estimate, learns from itself.
    settings = taught(batch.settings, lambda _: clean_batch(batch).paragraphs)
    tokenizer = shared_tokenizer(settings)
    started, analysed = time.thread_time(), tokenizer.analyser_seconds
    made, lost = tokenizer.made, tokenizer.lost
    clean = clean_batch(batch)
    tokens, owners = tokenizer.number_paragraphs(clean.paragraphs)
    clean.dropped["paragraphs without tokens"] += len(clean.paragraphs) - len(set(owners.tolist()))
    latin: Counter[str] = Counter()
    if batch.weight and tokenizer.lost > lost and not settings.keep_latin:
        text = "\n".join(URL.sub("", one) if "://" in one else one for one in clean.paragraphs)
        latin = latin_words(tokenizer.without_user_words(text))
    commonest = latin.most_common(_LATIN_WORDS_OF_A_BATCH)
    numbers = np.array(batch.numbers or range(len(batch.documents)), np.int64)
    return TokenBatch(
        source=batch.source,
        words=tokens.words,
        ids=tokens.ids,
        sentence_lengths=tokens.lengths,
        paragraph_of_sentence=owners,
        document_of_paragraph=numbers[clean.document_of_paragraph],
        dropped=clean.dropped,
        digests=clean.digests,
        documents=len(batch.documents),
        seconds=time.thread_time() - started,
        analyser_seconds=tokenizer.analyser_seconds - analysed,
        made=tokenizer.made - made,
        lost=tokenizer.lost - lost,
        latin=Counter({word: times * batch.weight for word, times in commonest}),
        latin_total=latin.total() * batch.weight,
    )
