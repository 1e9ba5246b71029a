"""Scoring and comparing models: runs, saved models, or anyone's."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from pydantic import ValidationError

from kovec.analysis.comparison import Comparison, compare_outcomes
from kovec.analysis.scores import score_rows, section_rows
from kovec.corpus.settings import CorpusSettings, TokenForm
from kovec.encoders.base import Encoder
from kovec.encoders.files.reading import VectorFormat
from kovec.encoders.lookup import Lookup
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation, Scoring
from kovec.evaluations.loading import OWN_SETS, SetEntry, load_sets
from kovec.evaluations.outcome import Outcome
from kovec.progress import progress_bar
from kovec.study.opening import Source, open_seeded

# A name, a path, a DataFrame, or an entry as in a study's `evalsets`.
OneSet: TypeAlias = str | Path | pd.DataFrame | dict[str, Any]


def score(
    vectors: Source,
    evalsets: OneSet | Sequence[OneSet] = OWN_SETS,
    *,
    format: VectorFormat | None = None,
    tokens: TokenForm | None = None,
    lookup: Lookup | None = None,
    encoding: str = "utf-8",
    vector_encoding: str = "utf-8",
    sections: bool = False,
    pooling: str | None = None,
    floors: bool = True,
) -> pd.DataFrame:
    """A row for each set and metric, or with `sections` for each section of the sets.

    What word overlap alone scores on sentences and in search is in the columns `floor_...`.
    """
    sets, rows = _load_sets(evalsets, encoding), []
    encoder, seed = _opened(vectors, format, vector_encoding, lookup, pooling, tokens)
    rows_of = section_rows if sections else score_rows
    for evaluation in sets:
        own = rows_of(evaluation, _outcome(evaluation, encoder, seed))
        with progress_bar(f"Scoring the floors of {evaluation.name}") as advance:
            below = evaluation.floors(encoder, Scoring(seed, advance)) if floors and own else {}
        for name, outcome in below.items():
            for row, floor in zip(own, rows_of(evaluation, outcome), strict=False):
                row[f"floor_{name.replace('-', '_')}"] = floor["value"]
        rows += [{"evalset": evaluation.name, **row} for row in own]
    frame = pd.DataFrame(rows)
    # A blank is NaN, also where all are blank.
    figures = [name for name in frame if name in ("value", "low", "high") or "floor_" in name]
    return frame.astype(dict.fromkeys(figures, float))


def compare_vectors(
    first: Source,
    second: Source,
    evalsets: OneSet | Sequence[OneSet] = OWN_SETS,
    *,
    format: VectorFormat | None = None,
    lookup: Lookup | None = None,
    encoding: str = "utf-8",
    vector_encoding: str = "utf-8",
    pooling: str | None = None,
) -> Comparison:
    """Two models on the same items. Of two files, one at a time is in memory."""
    sets, sides = _load_sets(evalsets, encoding), {"first": first, "second": second}

    def outcomes_of(side: Source) -> list[Outcome]:
        encoder, seed = _opened(side, format, vector_encoding, lookup, pooling)
        return [_outcome(evaluation, encoder, seed) for evaluation in sets]

    outcomes = map(outcomes_of, sides.values())
    ours, theirs = (str(s) if isinstance(s, str | os.PathLike) else n for n, s in sides.items())
    return compare_outcomes((ours, theirs), list(zip(sets, *outcomes, strict=True)))


def _load_sets(given: OneSet | Sequence[OneSet], encoding: str) -> list[Evaluation]:
    several = [given] if isinstance(given, str | Path | pd.DataFrame | dict) else given
    try:
        entries = list(map(SetEntry.model_validate, several))
    except ValidationError as error:
        raise KovecError(f"evalsets: {error.errors()[0]['msg']}") from error
    return load_sets(
        [one for at, one in enumerate(entries) if one not in entries[:at]], Path(), encoding
    )


def _opened(
    source: Source,
    format: VectorFormat | None,
    encoding: str,
    lookup: Lookup | None,
    pooling: str | None,
    tokens: TokenForm | None = None,
) -> tuple[Encoder, int]:
    encoder, seed = open_seeded(source, format, encoding)
    if isinstance(encoder, StaticEncoder):
        own = encoder.tokenizing
        tokenizing = replace(own or CorpusSettings(), tokens=tokens) if tokens else own
        encoder = replace(encoder, tokenizing=tokenizing, lookup=lookup or encoder.lookup)
    elif tokens or lookup:
        raise KovecError("tokens and lookup are for word vectors, and this model has none")
    return encoder.configured({"pooling": pooling}) if pooling else encoder, seed


def _outcome(evaluation: Evaluation, encoder: Encoder, seed: int) -> Outcome:
    with progress_bar(f"Scoring on {evaluation.name}") as advance:
        return evaluation.outcome(encoder, Scoring(seed, advance))
