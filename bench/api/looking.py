"""Looking at vectors: neighbours, analogies and maps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors
from matplotlib.figure import Figure

from bench.errors import KovecError, did_you_mean
from bench.progress import notice
from bench.report.figures.word_map import draw_word_map
from bench.scoring.analogy import unit_rows
from bench.scoring.sets import load_set
from bench.scoring.typed_words import find_word

_MOST_MAPPED = 200


def neighbors(vectors: KeyedVectors, word: str, top: int = 10) -> pd.DataFrame:
    """The nearest words, with `word` and `cosine`."""
    return _nearest(vectors, [_found(word, vectors)], [], top)


def analogy(vectors: KeyedVectors, a: str, b: str, c: str, top: int = 10) -> pd.DataFrame:
    """The best answers to "a is to b as c is to what?", by 3CosAdd as in scoring."""
    a, b, c = (_found(word, vectors) for word in (a, b, c))
    return _nearest(vectors, [b, c], [a], top)


def word_map(
    vectors: KeyedVectors,
    words: Sequence[str] = (),
    *,
    evalset: str = "analogy-ko",
    section: str | None = None,
    encoding: str = "utf-8",
) -> Figure:
    """Of words, pairs as "한국:서울", and the pairs of a section that the vectors know."""
    groups = [tuple(_found(word, vectors) for word in _split_pair(text, vectors)) for text in words]
    title = ""
    if section is not None:
        title, pairs = _section_pairs(evalset, section, encoding)
        known = [pair for pair in pairs if all(word in vectors.key_to_index for word in pair)]
        title += f" ({len(known)} of {len(pairs)} pairs)"
        groups += known
    shown = list(dict.fromkeys(word for group in groups for word in group))
    if not 3 <= len(shown) <= _MOST_MAPPED or vectors.vector_size < 2:
        raise KovecError(
            f"a map takes 3 to {_MOST_MAPPED} known words in 2 dimensions or more, not {len(shown)}"
        )
    arrows = [(shown.index(group[0]), shown.index(group[1])) for group in groups if len(group) == 2]
    return draw_word_map(shown, unit_rows(vectors[shown])[0], arrows, title)


def _found(typed: str, vectors: KeyedVectors) -> str:
    word = find_word(typed, vectors.key_to_index)
    if not vectors[word].any():
        raise KovecError(f"the vector of {word} is all zeros")
    if word != typed:
        notice(f"Taking {typed} as {word}")
    return word


def _nearest(vectors: KeyedVectors, plus: list[str], minus: list[str], top: int) -> pd.DataFrame:
    with np.errstate(invalid="ignore"):
        found = vectors.most_similar(plus, minus, topn=top)
    return pd.DataFrame(found, columns=["word", "cosine"]).dropna()


def _split_pair(text: str, vectors: KeyedVectors) -> list[str]:
    return [text] if text in vectors.key_to_index else text.split(":", 1)


def _section_pairs(name: str, section: str, encoding: str) -> tuple[str, list[tuple[str, ...]]]:
    evalset = load_set(name, encoding=encoding)
    names = [each.name for each in evalset.layout.sections]
    if not names:
        raise KovecError(f"{evalset.name} is not an analogy set")
    matching = [section] if section in names else [each for each in names if section in each]
    if len(matching) != 1:
        hint = did_you_mean(section, names) or f": {', '.join(matching or names)}"
        raise KovecError(f"--section: {section} must name one section of {evalset.name}{hint}")
    number = names.index(matching[0])
    items = zip(evalset.words, evalset.layout.section_of, strict=True)
    pairs = [pair for item, at in items if at == number for pair in (item[:2], item[2:])]
    return f"{evalset.name}: {matching[0]}", list(dict.fromkeys(pairs))
