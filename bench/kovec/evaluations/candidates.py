"""The stated list of words that a search is limited to, so that every model has the same rivals."""

from collections.abc import Iterable
from pathlib import Path

from kovec.errors import KovecError, did_you_mean
from kovec.evaluations.dictionary import krdict
from kovec.evaluations.source import SetSource
from kovec.text import normalise

NAMED_LISTS = ("krdict", "own")


def candidate_words(
    given: str | Path, own: Iterable[str], base: Path = Path(), encoding: str = "utf-8"
) -> list[str]:
    """The `own` words, with the dictionary's headwords or with a file's words."""
    if given == "own":
        words = []
    elif given == "krdict":
        words = [entry.word for entry in krdict.read_entries(krdict.fetch())]
    elif not (path := base / Path(given).expanduser()).is_file():
        raise KovecError(
            f"candidates: {given} is neither {' nor '.join(NAMED_LISTS)} nor a file"
            + did_you_mean(str(given), NAMED_LISTS)
        )
    elif not (words := _first_words(SetSource(path, encoding))):
        raise KovecError(f"candidates: {path} has no words")
    return sorted({*own, *words} - {""})


def _first_words(source: SetSource) -> list[str]:
    """Of each row. An empty column, or one of ranks, may stand before the words."""
    rows = ([cell for cell in row.cells if any(map(str.isalpha, cell))] for row in source.rows)
    return [normalise(cells[0]) for cells in rows if cells]
