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
    """The `own` words, with the dictionary's headwords or with the first column of a file."""
    if given == "own":
        words = []
    elif given == "krdict":
        words = [entry.word for entry in krdict.read_entries(krdict.fetch())]
    elif not (path := base / Path(given).expanduser()).is_file():
        raise KovecError(
            f"candidates: {given} is neither {' nor '.join(NAMED_LISTS)} nor a file"
            + did_you_mean(str(given), NAMED_LISTS)
        )
    elif not (words := [normalise(row.cells[0]) for row in SetSource(path, encoding).rows]):
        raise KovecError(f"candidates: {path} has no words")
    return sorted({*own, *words} - {""})
