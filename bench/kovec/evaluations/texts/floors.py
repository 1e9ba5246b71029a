"""What word overlap alone achieves: TF-IDF, BM25, and random vectors that are pooled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import scipy

from kovec.encoders.embedding import Vectors, unit_rows
from kovec.encoders.pooling import USUAL_POOLING, Pooler, hashed_vectors
from kovec.encoders.static import PROJECTED_SIZE
from kovec.encoders.tokenized import TokenizedTexts
from kovec.stats.bootstrap import Floats

# Raise it when a change gives a floor other outcomes.
VERSION = 1


class Matcher(NamedTuple):
    """Each gives rows for a slice of a set's texts. A match is the dot product of two rows."""

    queries: Callable[[slice], Vectors]
    passages: Callable[[slice], Vectors]


def unit(rows: Vectors) -> Vectors:
    """In 64 bits, since in 32 the rounding of a long sum would break ties."""
    return unit_rows(rows.astype(np.float64))[0]


def under(models: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The settings of the floors under models with these settings."""
    # A model without a lookup has tokens of its own, so its `mean` is not the mean of kovec's.
    pooled = [one for one in models if one.get("lookup") and one.get("pooling")]
    ways = [
        (
            model.get("pooling", USUAL_POOLING),
            model.get("reduce_to") or model.get("vector_size") or PROJECTED_SIZE,
        )
        for model in pooled or [{}]
    ]
    random = [
        {"model": "random-pooled", "vector_size": size, "pooling": pooling}
        for pooling, size in dict.fromkeys(ways)
    ]
    return [{"model": "tf-idf"}, {"model": "bm25"}, *random]


def matcher(
    settings: Mapping[str, Any],
    tokens: TokenizedTexts,
    searched: slice,
    word_shares: Mapping[str, float],
) -> Matcher:
    if settings["model"] != "random-pooled":
        return (_tfidf if settings["model"] == "tf-idf" else _bm25)(tokens, searched)
    if word_shares:
        rarest = min(word_shares.values())
        shares = np.array([word_shares.get(word, rarest) for word in tokens.words])
    else:  # The models have no counts, as pretrained ones do not.
        shares = np.bincount(tokens.ids) / max(len(tokens.ids), 1)
    return _random(tokens, shares, Pooler(settings["pooling"]), settings["vector_size"])


def _random(tokens: TokenizedTexts, shares: Floats, pooler: Pooler, size: int) -> Matcher:
    """Each word's vector is drawn from its spelling. Such vectors are white already."""

    def rows(texts: slice) -> Vectors:
        used, ids = np.unique(tokens.tokens(texts), return_inverse=True)
        words, edges = (
            [tokens.words[at] for at in used],
            tokens.offsets[texts.start : texts.stop + 1],
        )
        own = TokenizedTexts(words, ids.astype(np.int32), edges - edges[0])
        known = np.ones(len(words), bool)
        terms = pooler.terms(words, hashed_vectors(words, size), known, known, shares[used])
        return unit(pooler.pool(own, terms))

    return Matcher(rows, rows)


def _tfidf(tokens: TokenizedTexts, searched: slice) -> Matcher:
    from sklearn.feature_extraction.text import TfidfTransformer

    weights = TfidfTransformer(sublinear_tf=True, norm=None).fit(tokens.counts[searched])

    def rows(texts: slice) -> Vectors:
        return unit(scipy.sparse.csr_array(weights.transform(tokens.counts[texts])))

    return Matcher(rows, rows)


def _bm25(tokens: TokenizedTexts, searched: slice) -> Matcher:
    import bm25s

    words = list(range(len(tokens.words)))
    index = bm25s.BM25(csc_backend="scipy").build_index_from_ids(
        words, _TokenLists(tokens, searched), show_progress=False
    )
    parts = index["data"], index["indices"], index["indptr"]
    weights = scipy.sparse.csc_array(parts, (index["num_docs"], len(words))).tocsr()
    return Matcher(
        lambda texts: tokens.counts[texts].astype(np.float64),
        lambda texts: weights[texts.start - searched.start : texts.stop - searched.start],
    )


@dataclass(frozen=True)
class _TokenLists:
    """A list for each text, made as it is read: all at once they would take ten times the room."""

    tokens: TokenizedTexts
    texts: slice

    def __len__(self) -> int:
        return self.texts.stop - self.texts.start

    def __iter__(self) -> Iterator[list[int]]:
        edges = self.tokens.offsets[self.texts.start : self.texts.stop + 1].tolist()
        return (self.tokens.ids[start:stop].tolist() for start, stop in pairwise(edges))
