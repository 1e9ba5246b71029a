"""A share of a corpus's documents: which they are, and cutting them from the prepared whole."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kovec.corpus.batches import TokenBatch, share_needed
from kovec.corpus.encoded import EncodedCorpus
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.tokens import Tokens

# For each sentence: its length, its paragraph's number in its batch, and its document's number.
LAYOUT_FILE = "sentences.uint32"

_SENTENCES_AT_ONCE = 200_000


def layout_rows(batch: TokenBatch) -> np.ndarray:
    owners = batch.paragraph_of_sentence
    columns = batch.sentence_lengths, owners, batch.document_of_paragraph[owners]
    return np.stack(columns, axis=1).astype(np.uint32)


def cut_share(whole: Path, documents: int, share: float) -> Iterator[TokenBatch]:
    """The batches that tokenizing this share would give, without their counts of what is lost."""
    corpus = EncodedCorpus.open(whole, CorpusSettings())
    layout = np.memmap(whole / LAYOUT_FILE, np.uint32, "r").reshape(-1, 3)
    documents = int(np.count_nonzero(share_needed(np.arange(documents)) < share))
    start = first_token = 0
    while start < len(layout):
        last = layout[min(start + _SENTENCES_AT_ONCE, len(layout)) - 1, 2]
        end = bisect_right(layout[:, 2], last, start)
        lengths, paragraphs, numbers = layout[start:end].astype(np.int64).T
        ids = corpus.ids[first_token : first_token + lengths.sum()]
        kept = share_needed(numbers) < share
        tokens = Tokens.used(corpus.words, ids[kept.repeat(lengths)], lengths[kept])
        paragraphs, numbers = paragraphs[kept], numbers[kept]
        begins = (np.diff(paragraphs, prepend=-1) != 0) | (np.diff(numbers, prepend=-1) != 0)
        yield TokenBatch(
            whole, *tokens, begins.cumsum() - 1, numbers[begins], Counter(), [], documents
        )
        start, first_token, documents = end, first_token + len(ids), 0
