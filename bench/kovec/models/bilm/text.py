"""A corpus as the two language models see it: one vocabulary, and a part that is held out."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.encoded import EncodedCorpus
from kovec.encoders.bilm.network import pieces
from kovec.errors import KovecError

# One document in so many is held out, and fewer where that would be more than so many tokens.
_ONE_IN, _MOST_HELD_OUT = 50, 100_000


class Text(NamedTuple):
    """Sentence `i` is `ids[bounds[i]:bounds[i + 1]]`. The last two ids are not words."""

    ids: NDArray[np.int32]
    bounds: NDArray[np.int64]
    symbols: int

    @property
    def boundary(self) -> int:
        """It starts and ends each sentence. The id before it stands for every rare word."""
        return self.symbols - 1

    def stream(self) -> NDArray[np.int32]:
        """With a boundary first, last and between sentences. All but the first are predicted."""
        return np.insert(self.ids, self.bounds, self.boundary)

    def only(self, chosen: NDArray[np.bool_]) -> Self:
        lengths = np.diff(self.bounds)
        bounds = np.append(0, np.cumsum(lengths[chosen]))
        return self._replace(ids=self.ids[np.repeat(chosen, lengths)], bounds=bounds)


def split(corpus: EncodedCorpus, words: int) -> tuple[Text, Text]:
    """The text to train on, and the held-out text. No seed or setting changes which is which."""
    text = Text(np.minimum(corpus.ids, words), pieces(corpus.offsets), words + 2)
    if len(text.bounds) < 3:
        raise KovecError("bilm needs at least two sentences, since it holds some out")
    # Sentences of one document share its names and phrases, so they stay together if they can.
    groups = corpus.documents if len(corpus.documents) > _ONE_IN else text.bounds
    group = np.unique(np.searchsorted(groups, text.bounds[:-1], "right"), return_inverse=True)[1]
    count = int(group[-1]) + 1
    held = max(1, count // max(_ONE_IN, len(text.ids) // _MOST_HELD_OUT))
    held_out = np.isin(group, np.random.default_rng(0).choice(count, held, replace=False))
    return text.only(~held_out), text.only(held_out)
