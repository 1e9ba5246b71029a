"""kovec score, export, neighbors, analogy and map."""

import json
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import kovec
from kovec.atomic import atomic_file
from kovec.cli.options import (
    MODEL,
    Format,
    FormatOption,
    LookupOption,
    PoolingOption,
    SetEncoding,
    VectorEncoding,
    values_after,
)
from kovec.cli.printing import json_rows, print_table
from kovec.corpus.settings import TokenForm
from kovec.errors import KovecError
from kovec.progress import notice

Top = Annotated[int, Option(min=1, help="How many words to show.")]
Candidates = Annotated[
    str | None,
    Option(help="krdict, or a file of words.  [default: the model's vocabulary, or else krdict]"),
]
SEVERAL = f"{MODEL} Several are shown side by side."


def score(
    vectors: Annotated[Path, Argument(help=MODEL)],
    more_sets: Annotated[list[str] | None, Argument(hidden=True, metavar="SET")] = None,
    sets: Annotated[
        list[str] | None,
        Option("--set", help="Names or files.  [default: wordsim-ko analogy-ko]"),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a list of rows.")] = False,
    sections: Annotated[bool, Option("--sections", help="Score each section of the sets.")] = False,
    format: FormatOption = None,
    tokens: Annotated[
        TokenForm | None,
        Option(help="The vectors' token form.  [default: judged from their words]"),
    ] = None,
    lookup: LookupOption = None,
    encoding: SetEncoding = "utf-8",
    vector_encoding: VectorEncoding = "utf-8",
    pooling: PoolingOption = None,
    floors: Annotated[
        bool, Option(help="Show what word overlap alone scores on sentences and in search.")
    ] = True,
) -> None:
    """Score a run, a saved model or anyone's vectors."""
    frame = kovec.score(
        vectors,
        values_after("--set", sets, more_sets) or ["wordsim-ko", "analogy-ko"],
        format=format,
        tokens=tokens,
        lookup=lookup,
        encoding=encoding,
        vector_encoding=vector_encoding,
        sections=sections,
        pooling=pooling,
        floors=floors,
    )
    rows = json_rows(frame)
    if as_json:
        print(json.dumps(rows, ensure_ascii=False, indent=1))
        return
    what = "section" if sections else "metric"
    below = [name for name in frame if name.startswith("floor_")]
    header = ["evalset", what, "value", "95% interval", "covered"]
    print_table(header, ([row["evalset"], row[what], *_figures(row)] for row in rows), header[2:])
    if below:
        print("\nFloors, which know only the words that texts share:")
        header = ["evalset", what, *(n.removeprefix("floor_").replace("_", "-") for n in below)]
        having = [row for row in rows if any(row[name] is not None for name in below)]
        cells = ([r["evalset"], r[what], *(_figure(r[name]) for name in below)] for r in having)
        print_table(header, cells, header[2:])
    for name, note in dict.fromkeys((row["evalset"], row.get("note")) for row in rows):
        if note:
            print(f"{name}: {note}")


def export(
    run: Annotated[Path, Argument(help=MODEL)],
    file: Annotated[Path, Argument(help=".bin is binary, .kv is gensim's, and the rest text.")],
    format: Annotated[
        Format | None, Option(help="Overrides the ending. fasttext and gensim keep n-grams.")
    ] = None,
    candidates: Candidates = None,
) -> None:
    """Write word vectors in word2vec's, gensim's or fastText's format."""
    notice(f"Wrote {kovec.export(run, file, format, candidates=candidates)}")


def _figure(value: float | None) -> str:
    return "no figure" if value is None else f"{value:.3f}"


def _figures(row: dict[Any, Any]) -> list[str]:
    return [
        _figure(row["value"]),
        "" if row["low"] is None else f"{row['low']:.3f} to {row['high']:.3f}",
        f"{row['covered']:,} of {row['items']:,}",
    ]


def neighbors(
    vectors: Annotated[list[Path], Argument(help=SEVERAL)],
    word: str,
    top: Top = 10,
    candidates: Candidates = None,
    format: FormatOption = None,
    vector_encoding: VectorEncoding = "utf-8",
) -> None:
    """Show the words nearest to a word."""
    _side_by_side(vectors, format, vector_encoding, [word], top, candidates)


def analogy(
    vectors: Annotated[list[Path], Argument(help=SEVERAL)],
    a: str,
    b: str,
    c: str,
    top: Top = 10,
    candidates: Candidates = None,
    format: FormatOption = None,
    vector_encoding: VectorEncoding = "utf-8",
) -> None:
    """Show the best answers to: A is to B as C is to what?"""
    _side_by_side(vectors, format, vector_encoding, [a, b, c], top, candidates)


def word_map(
    vectors: Annotated[Path, Argument(help=MODEL)],
    words: Annotated[list[str] | None, Argument(help="Words, or pairs as 한국:서울.")] = None,
    section: Annotated[str | None, Option(help="A section's name, or part of it.")] = None,
    evalset: Annotated[str, Option("--set", help="The section's analogy set.")] = "analogy-ko",
    out: Annotated[Path, Option(help="A new .png, .svg or .pdf file.")] = Path("map.png"),
    format: FormatOption = None,
    encoding: SetEncoding = "utf-8",
    vector_encoding: VectorEncoding = "utf-8",
) -> None:
    """Draw words or an analogy section in two dimensions."""
    from kovec.reporting.figures.style import FORMATS, render

    if (suffix := out.suffix.lower().lstrip(".")) not in FORMATS:
        raise KovecError(f"--out: {out} must end in .png, .svg or .pdf")
    if out.exists():
        raise KovecError(f"{out} exists already: give another name with --out")
    loaded = kovec.load(vectors, format, vector_encoding)
    figure = kovec.word_map(
        loaded, words or [], evalset=evalset, section=section, encoding=encoding
    )
    with atomic_file(out) as staged:
        staged.write_bytes(render(figure, suffix))
    notice(f"Wrote {out}")


def _side_by_side(
    sources: list[Path],
    format: FormatOption,
    encoding: str,
    words: list[str],
    top: int,
    candidates: str | None,
) -> None:
    from kovec.api.looking import headings, nearest

    columns, unknown = [], []
    for source in sources:
        vectors = kovec.load(source, format, encoding)
        try:
            found = nearest(vectors, words, top, candidates)
            columns.append([f"{cosine:6.3f} {word}" for word, cosine in found])
        except KovecError as error:
            columns.append([])
            unknown.append(f"{source}: {error}")
    if len(unknown) == len(sources):
        raise KovecError("\n".join(unknown))
    print_table(headings(sources), zip_longest(*columns, fillvalue=""))
    for message in unknown:
        notice(message)
