"""kovec compare."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from bench.cli.options import Format, FormatOption, SetEncoding, VectorEncoding, values_after
from bench.cli.printing import json_rows
from bench.errors import KovecError

if TYPE_CHECKING:
    from bench.analysis.compare import Comparison

SIDE = "A vector file or DIR/runs/RUN. With --in: a run's name, or settings as model=cbow,window=5."


def compare(
    first: Annotated[str, Argument(help=SIDE)],
    second: Annotated[str, Argument(help="The same, for the other side.")],
    # So that `--set kats ws353-park` works, as it does for `kovec score`.
    more_sets: Annotated[list[str] | None, Argument(hidden=True, metavar="SET")] = None,
    folders: Annotated[
        list[Path] | None,
        Option("--in", metavar="DIR", help="The output folder that holds both. Repeatable."),
    ] = None,
    sets: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="SET",
            help="Names or files.  [default: all stored; for vector files, wordsim-ko analogy-ko]",
        ),
    ] = None,
    format: FormatOption = None,
    encoding: SetEncoding = "utf-8",
    vector_encoding: VectorEncoding = "utf-8",
    flips: Annotated[int, Option(min=0, help="Flipped items to list, each way.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every flipped item.")] = False,
) -> None:
    """Compare two runs, settings or vector files on the same items."""
    from rich.console import Console

    from bench.analysis.compare_stored import compare_run_folders, compare_stored, is_run_folder
    from bench.report.terminal import print_comparison
    from bench.store.results import load_results

    sets = values_after("--set", sets, more_sets)
    if folders:
        comparison = compare_stored(load_results(folders), first, second, sets)
    elif is_run_folder(Path(first)) and is_run_folder(Path(second)):
        comparison = compare_run_folders(Path(first), Path(second), sets)
    else:
        comparison = _compare_files(
            first, second, sets or ["wordsim-ko", "analogy-ko"], format, encoding, vector_encoding
        )
    if not as_json:
        print_comparison(comparison, Console(), flips)
        return
    rows = {
        "differences": json_rows(comparison.differences),
        "flipped": json_rows(comparison.flipped),
    }
    sides = {"first": comparison.first, "second": comparison.second}
    print(json.dumps(sides | rows, ensure_ascii=False, indent=1))


def _compare_files(
    first: str,
    second: str,
    sets: list[str],
    format: Format | None,
    encoding: str,
    vector_encoding: str,
) -> "Comparison":
    for source in (first, second):
        if not Path(source).expanduser().exists():
            raise KovecError(
                f"{source} is no file or folder. For a run's name or settings, give --in DIR"
            )

    from bench.analysis.compare import compare_outcomes
    from bench.api import load_vectors
    from bench.scoring.outcomes import Outcome
    from bench.scoring.score import score_set
    from bench.scoring.sets import load_set

    evalsets = [load_set(name, encoding=encoding) for name in dict.fromkeys(sets)]

    # One side at a time, so that only one set of vectors is ever in memory.
    def score(source: str) -> list[Outcome]:
        vectors = load_vectors(source, format, vector_encoding)
        return [score_set(vectors, evalset) for evalset in evalsets]

    scored = list(zip(evalsets, score(first), score(second), strict=True))
    return compare_outcomes((first, second), scored)
