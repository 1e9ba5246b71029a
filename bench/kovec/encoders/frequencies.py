"""How common each word is, and what stands in for counts where vectors come without them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

# Words that lead any Korean corpus, roughly by falling frequency, as each token form spells them.
_COMMONEST = """
    -다 하다 -ㄴ -의 -었 -에 이다 -을 -는 -이 -를 -은 -고 -어 -가 -으로 -로 -에서 -ㄹ -들 -과 -와
    -도 -기 -게 -지 -며 다 이 의 는 에 을 하 은 를 가 고 한 있다 되다 있 으로 로 에서 었 들 년 것
    과 와 도 했 되 적 기 게 수 그 어 지 일 월 등 있는 할 않다 없다 않 없 한다 했다 하는 또는
    그리고 것이다 있었다 같은 대한 그는 것을 위해 이후
"""
_TOP, _SAMPLE = 100, 1000
_LEAST_EVIDENCE = 5
# Zipf's law in Mandelbrot's form: a word's count falls as 1 / (rank + this).
_RANK_OFFSET = 2.7
# The vocabulary of a large corpus, for a file that does not tell its order.
_USUAL_WORDS = 100_000


def guessed_shares(words: Sequence[str], index: Mapping[str, int]) -> NDArray[np.float64]:
    """By Zipf's law. Out of frequency order, only the commonest words of Korean can be ranked."""
    common = [index[word] for word in _COMMONEST.split() if word in index]
    zipf = 1 / (np.arange(max(len(words), _USUAL_WORDS)) + 1 + _RANK_OFFSET)
    if _is_by_frequency(words, common):
        return zipf[: len(words)] / zipf[: len(words)].sum()
    shares = np.full(len(words), zipf[len(common) :].mean())
    shares[common] = zipf[: len(common)]
    return shares / zipf.sum()


def _is_by_frequency(words: Sequence[str], common: list[int]) -> bool:
    """It takes evidence: the commonest words near the top, or else the shorter words there."""
    first = words[:_TOP]
    rising = sum(one < other for one, other in pairwise(first)) / max(len(first) - 1, 1)
    if not 0.1 < rising < 0.9:  # They are sorted by spelling.
        return False
    if len(common) >= _LEAST_EVIDENCE:
        return bool(np.median(common) < len(words) / 8)
    anywhere = words[:: len(words) // _SAMPLE + 1]
    return bool(np.mean(list(map(len, first))) < 0.75 * np.mean(list(map(len, anywhere))))
