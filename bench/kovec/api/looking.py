"""Looking at vectors: neighbours, analogies and maps."""

import difflib
import glob
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.latin import keep_latin_hint
from kovec.encoders.embedding import Embedding, dense, unit_rows
from kovec.encoders.lookup import look_up, word_tokens
from kovec.encoders.vocabulary import plain_vocabulary
from kovec.errors import KovecError, did_you_mean
from kovec.progress import notice
from kovec.study.opening import Source, load, searchable
from kovec.text import normalise

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from kovec.store.records import CellRecord

_MOST_MAPPED = 200


def neighbors(
    vectors: Source, word: str, top: int = 10, *, candidates: str | Path | None = None
) -> "pd.DataFrame":
    """The nearest words, with `word` and `cosine`."""
    return _frame(nearest(vectors, [word], top, candidates))


def analogy(
    vectors: Source, a: str, b: str, c: str, top: int = 10, *, candidates: str | Path | None = None
) -> "pd.DataFrame":
    """The best answers to "a is to b as c is to what?", by 3CosAdd as in scoring."""
    return _frame(nearest(vectors, [a, b, c], top, candidates))


def nearest(
    vectors: Source, typed: Sequence[str], top: int, candidates: str | Path | None = None
) -> list[tuple[str, float]]:
    """The words and cosines nearest to one word, or to the answer of an analogy's three."""
    vectors = vectors if hasattr(vectors, "index_to_key") else load(vectors)
    embedding = _embedding(vectors, typed, candidates)
    found = [_placed(word, embedding, getattr(vectors, "tokenizing", None)) for word in typed]
    signs = np.array([-1, 1, 1][-len(found) :], np.float32)
    target = signs @ np.vstack([unit for _, unit in found])
    with np.errstate(invalid="ignore"):
        cosines = embedding.vectors @ target / (embedding.lengths * np.linalg.norm(target))
    cosines[[embedding.index[word] for word, _ in found if word in embedding.index]] = np.nan
    rows = np.argsort(-cosines, kind="stable")[:top]
    return [(embedding.words[row], float(cosines[row])) for row in rows[~np.isnan(cosines[rows])]]


def headings(sources: Sequence[str | Path]) -> list[str]:
    """For columns side by side: a run's settings in place of its id, and any other as given."""
    cells = {source: cell for source in sources if (cell := _cell_at(Path(source).expanduser()))}
    if not cells:
        return list(map(str, sources))
    from kovec.models.base import LEADING_SETTINGS

    named = {}
    for source, cell in cells.items():
        others = [other.settings for other in cells.values()]
        differing = [
            n for n, own in cell.settings.items() if any(o.get(n, own) != own for o in others)
        ]
        names = differing if len(cells) > 1 else [n for n in LEADING_SETTINGS if n in cell.settings]
        levels = [f"{name}={cell.settings[name]}" for name in names if name != "model"]
        named[source] = "\n".join([str(cell.settings["model"]), *levels])
    # Runs of two studies may have equal settings.
    alike = [source for source in named if list(named.values()).count(named[source]) > 1]
    named |= {source: f"{named[source]}\n{source}" for source in alike}
    return [named.get(source, str(source)) for source in sources]


def _cell_at(path: Path) -> "CellRecord | None":
    if path.parent.name != "runs" or path.is_file():
        return None
    from kovec.store.records import RunRecord

    found = path.parent.glob(f"{glob.escape(path.name)}*/record.json")
    return next((RunRecord.model_validate_json(file.read_bytes()).cell for file in found), None)


def word_map(
    vectors: Source,
    words: Sequence[str] = (),
    *,
    evalset: str = "analogy-ko",
    section: str | None = None,
    encoding: str = "utf-8",
) -> "Figure":
    """Of words, pairs as "한국:서울", and the pairs of a section that the vectors know."""
    from kovec.reporting.figures.word_map import draw_word_map

    title, pairs = ("", []) if section is None else _section_pairs(evalset, section, encoding)
    if (encoder := load(vectors)).has_vocabulary:
        embedding = _embedding(encoder, words)
    else:
        typed = [word for text in words for word in text.split(":", 1)]
        embedding = searchable(encoder, "own", [*typed, *(word for pair in pairs for word in pair)])
    groups = [tuple(_found(w, embedding) for w in _split_pair(text, embedding)) for text in words]
    if section is not None:
        known = [pair for pair in pairs if all(word in embedding.index for word in pair)]
        title += f" ({len(known)} of {len(pairs)} pairs)"
        groups += known
    shown = list(dict.fromkeys(word for group in groups for word in group))
    if not 3 <= len(shown) <= _MOST_MAPPED or embedding.vectors.shape[1] < 2:
        raise KovecError(
            f"a map takes 3 to {_MOST_MAPPED} known words in 2 dimensions or more, not {len(shown)}"
        )
    arrows = [(shown.index(group[0]), shown.index(group[1])) for group in groups if len(group) == 2]
    return draw_word_map(shown, _units(embedding, shown), arrows, title)


def _embedding(
    vectors: Source, typed: Sequence[str], candidates: str | Path | None = None
) -> Embedding:
    """Without tags or jamo, unless a word was typed with them."""
    own = (
        Embedding.of(vectors, subwords=False)
        if hasattr(vectors, "index_to_key") and not candidates
        else searchable(load(vectors), candidates, typed)
    )
    plain = plain_vocabulary(own).embedding
    words = [word for text in typed for word in _split_pair(text, own)]
    return own if any(word in own.index and word not in plain.index for word in words) else plain


def _placed(
    typed: str, embedding: Embedding, tokenizing: CorpusSettings | None
) -> tuple[str, NDArray[np.float32]]:
    """The word and its unit vector, which n-grams make if the vocabulary lacks it."""
    try:
        word = _found(typed, embedding, tokenizing)
    except KovecError as error:
        if not embedding.subwords or not (word := normalise(typed).strip()):
            raise
        composed = look_up(embedding, [word], "subwords", "eojeol")
        if (row := composed.rows[word]) < len(embedding.words):
            raise
        notice(f"{error}. Its vector is made from its n-grams.")
        return word, dense(unit_rows(composed.vectors(np.array([row])))[0])
    return word, _units(embedding, [word])


def _found(typed: str, embedding: Embedding, tokenizing: CorpusSettings | None = None) -> str:
    try:
        word = find_word(typed, embedding.index)
    except KovecError as error:
        # Without hangul_only, a corpus keeps its Latin words anyway.
        has_latin = any(known.isascii() and known.isalpha() for known in embedding.words)
        if has_latin or not (hint := keep_latin_hint(typed, tokenizing)):
            raise
        raise KovecError(f"{error}. {hint}") from error
    if embedding.row(word) is None:
        raise KovecError(f"the vector of {word} is all zeros")
    if word != typed:
        notice(f"Taking {typed} as {word}")
    return word


def _units(embedding: Embedding, words: list[str]) -> NDArray[np.float32]:
    return dense(unit_rows(embedding.vectors[[embedding.index[word] for word in words]])[0])


def _frame(found: list[tuple[str, float]]) -> "pd.DataFrame":
    import pandas as pd  # It takes longer to import than a lookup takes.

    return pd.DataFrame(found, columns=["word", "cosine"])


def _split_pair(text: str, embedding: Embedding) -> list[str]:
    return [text] if text in embedding.index else text.split(":", 1)


def _section_pairs(name: str, section: str, encoding: str) -> tuple[str, list[tuple[str, ...]]]:
    from kovec.evaluations.loading import load_set

    evalset = load_set(name, encoding=encoding)
    names = [each.name for each in evalset.sections]
    if not names or {len(item) for item in evalset.words} != {4}:
        raise KovecError(f"{evalset.name} is not an analogy set")
    matching = [section] if section in names else [each for each in names if section in each]
    if len(matching) != 1:
        hint = did_you_mean(section, names) or f": {', '.join(matching or names)}"
        raise KovecError(f"--section: {section} must name one section of {evalset.name}{hint}")
    number = names.index(matching[0])
    items = zip(evalset.words, evalset.section_of, strict=True)
    pairs = [pair for item, at in items if at == number for pair in (item[:2], item[2:])]
    return f"{evalset.name}: {matching[0]}", list(dict.fromkeys(pairs))


def find_word(typed: str, vocabulary: Mapping[str, int]) -> str:
    """The vocabulary's spelling of `typed`. For an unknown word, the error suggests near ones."""
    for spelling in _spellings(typed):
        if spelling in vocabulary:
            return spelling
    # By jamo, since one wrong key changes a whole syllable.
    word = normalise(typed)
    similar = {_jamo(known): known for known in vocabulary if abs(len(known) - len(word)) <= 1}
    matches = difflib.get_close_matches(_jamo(word), similar, n=3, cutoff=0.75)
    near = f"; near spellings: {', '.join(similar[match] for match in matches)}" if matches else ""
    raise KovecError(f"{word} is not in the vocabulary{near}")


def _spellings(typed: str) -> Iterator[str]:
    word = normalise(typed)
    yield from (typed, word, word.replace(" ", ""), f"-{word}", word.removeprefix("-"))
    # An inflected word, or one with its particle, where one morpheme alone carries the meaning.
    if len(content := word_tokens(word, "content")) == 1:
        yield content[0]
        yield word_tokens(word, "surface")[0]


def _jamo(word: str) -> str:
    return unicodedata.normalize("NFD", word)
