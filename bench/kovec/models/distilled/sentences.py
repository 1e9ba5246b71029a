"""The texts that a teacher is asked about: a sample of the corpus, without any test set's."""

import hashlib
import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.batches import clean_batch, read_batches
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.tokenizer import split_sentences
from kovec.progress import Progress
from kovec.text import normalise

# A short text costs the teacher less, and says more about each of its words.
_PIECE_CHARACTERS = 50
# So many letters in a row mark a copy of a test text, even an edited one.
_COPIED_LETTERS = 12
# A shorter test sentence, such as 좋아요, stands in many others by chance.
_FEWEST_LETTERS = 6
_TEXTS_AT_ONCE = 20_000
_NOT_A_LETTER = re.compile(r"[\W_]+")


def sample_sentences(
    sources: Sequence[Path], settings: CorpusSettings, most: int, progress: Progress
) -> list[str]:
    """Chosen by their digests, so that a larger sample holds a smaller one, and reuses its work."""
    chosen: set[tuple[bytes, str]] = set()
    for batch in read_batches(sources, settings, Counter(), progress):
        for paragraph in clean_batch(batch).paragraphs:
            for sentence in filter(None, split_sentences(paragraph)):
                chosen.add((hashlib.blake2b(sentence.encode(), digest_size=8).digest(), sentence))
        if len(chosen) > 4 * most:
            chosen = set(heapq.nsmallest(most, chosen))
    return [sentence for _, sentence in heapq.nsmallest(most, chosen)]


def without_copies(sentences: list[str], held_out: Sequence[str]) -> list[str]:
    """Those that neither are a held-out sentence nor hold one, or a stretch of one."""
    ours = list(map(_letters, sentences))
    copied = np.zeros(len(ours), bool)
    for start in range(0, len(held_out), _TEXTS_AT_ONCE):
        texts = list(map(normalise, held_out[start : start + _TEXTS_AT_ONCE]))
        theirs = {_letters(one) for text in texts for one in (text, *split_sentences(text))}
        copied |= np.array([letters in theirs for letters in ours], bool)
        for length in range(_FEWEST_LETTERS, _COPIED_LETTERS + 1):
            if sought := [one for one in theirs if min(len(one), _COPIED_LETTERS) == length]:
                stretches, owners = _stretches(ours, length)
                known = np.unique(_stretches(sought, length)[0])
                nearest = known.take(np.searchsorted(known, stretches), mode="clip")
                copied[owners[nearest == stretches]] = True
    return [sentence for sentence, is_copy in zip(sentences, copied, strict=True) if not is_copy]


def pieces(sentence: str) -> Iterator[str]:
    """Of about equal length, cut at spaces."""
    words = sentence.split()
    number = min(math.ceil(len(sentence) / _PIECE_CHARACTERS), len(words))
    for at in range(number):
        yield " ".join(words[at * len(words) // number : (at + 1) * len(words) // number])


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()


def _stretches(texts: list[str], length: int) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """A hash of every stretch of so many letters, and the number of its text."""
    codes = np.frombuffer(("\n".join(texts) + "\n" * length).encode("utf-32-le"), np.uint32)
    starts = len(codes) - length + 1
    hashes = np.zeros(starts, np.uint64)
    for offset in range(length):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + codes[offset : offset + starts]
    ended = np.append(0, np.cumsum(codes == ord("\n")))
    within = ended[length:] == ended[:starts]
    return hashes[within], ended[:starts][within]
