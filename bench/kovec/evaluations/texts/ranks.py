"""Where each relevant passage ranks among all, found a block of passages at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from kovec.encoders.embedding import Vectors, dense, row_lengths, row_products
from kovec.evaluations.texts.floors import Matcher
from kovec.progress import Progress
from kovec.stats.bootstrap import Floats, Mask

PASSAGES_AT_ONCE = 20_000
_SCORES_AT_ONCE = 1 << 22
# Matches that differ by less are one number, but for the rounding of the vectors to 32 bits.
_TIE = 1e-7


class Judgements(NamedTuple):
    """The relevant passages, in the order of their queries. Every query has one."""

    query: NDArray[np.intp]
    passage: NDArray[np.intp]
    grade: Floats

    @property
    def places(self) -> NDArray[np.intp]:
        """1, 2, 3 and so on within each query."""
        return np.arange(len(self.query)) - np.searchsorted(self.query, self.query) + 1


class Ranked(NamedTuple):
    # Of each judgement, from 1. It is infinite for a passage that was not found at all.
    ranks: Floats
    # Whether each query has a vector other than zeros, and how many passages do not.
    asked: Mask
    empty_passages: int


def rank_relevant(
    matcher: Matcher, judged: Judgements, passages: slice, progress: Progress
) -> Ranked:
    """Only the blocks up to the last relevant passage are held, so those should come first.

    A tie goes to the passage that is less relevant.
    """
    queries = matcher.queries(slice(0, passages.start))
    count = passages.stop - passages.start

    def every_block() -> Iterator[tuple[int, Vectors]]:
        for start in range(0, count, PASSAGES_AT_ONCE):
            stop = min(start + PASSAGES_AT_ONCE, count)
            yield start, matcher.passages(slice(passages.start + start, passages.start + stop))
            progress(stop / count)

    blocks, own = every_block(), np.zeros(len(judged.query))
    held = [next(blocks) for _ in range(judged.passage.max() // PASSAGES_AT_ONCE + 1)]
    for start, block in held:
        inside = np.flatnonzero(judged.passage // PASSAGES_AT_ONCE == start // PASSAGES_AT_ONCE)
        for part in np.array_split(inside, len(inside) // 2000 + 1):
            sides = queries[judged.query[part]], block[judged.passage[part] - start]
            own[part] = row_products(*sides)
    ranks, empty = np.zeros(len(own)), 0
    ranks[np.lexsort((_TIE * judged.grade / judged.grade.max() - own, judged.query))] = (
        judged.places
    )
    relevant = scipy.sparse.csr_array(
        (judged.grade, (judged.query, judged.passage)), (passages.start, count)
    )
    for start, block in chain(held, blocks):
        of_block = relevant[:, start : start + PASSAGES_AT_ONCE]
        ranks += _count_ahead(queries, block, of_block, judged.query, own - _TIE)
        empty += int(np.count_nonzero(row_lengths(block) == 0))
    asked = row_lengths(queries) > 0
    # Sparse rows that do not meet share no word, and such a passage is no hit.
    found = asked[judged.query] if isinstance(queries, np.ndarray) else own > 0
    return Ranked(np.where(found, ranks, np.inf), asked, empty)


def _count_ahead(
    queries: Vectors,
    block: Vectors,
    relevant: "scipy.sparse.csr_array",
    query_of: NDArray[np.intp],
    bars: Floats,
) -> Floats:
    """For each judgement, how many of the block's irrelevant passages reach its bar."""
    columns = block.T if isinstance(block, np.ndarray) else block.T.tocsr()
    ahead, step = np.zeros(len(bars)), _SCORES_AT_ONCE // block.shape[0]
    for start in range(0, len(bars), step):
        part = slice(start, start + step)
        asking = slice(query_of[part][0], query_of[part][-1] + 1)
        scores = dense(queries[asking] @ columns)
        scores[relevant[asking].nonzero()] = -np.inf
        if len(scores) < len(bars[part]):
            scores = scores[query_of[part] - asking.start]
        ahead[part] = np.count_nonzero(scores >= bars[part, None], axis=1)
    return ahead
