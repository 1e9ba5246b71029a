"""kovec compare and report."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kovec.cli.options import (
    MODEL,
    FormatOption,
    LanguageOption,
    LookupOption,
    PoolingOption,
    SetEncoding,
    VectorEncoding,
    values_after,
)
from kovec.cli.printing import json_rows, output
from kovec.errors import KovecError
from kovec.progress import notice

SIDE = f"{MODEL} With --in: a run's name, or settings as model=cbow,window=5."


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
    lookup: LookupOption = None,
    pooling: PoolingOption = None,
    encoding: SetEncoding = "utf-8",
    vector_encoding: VectorEncoding = "utf-8",
    flips: Annotated[int, Option(min=0, help="Flipped items to list, each way.")] = 5,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with every flipped item.")] = False,
) -> None:
    """Compare two runs, settings or vector files on the same items."""
    from rich.console import Console

    from kovec.analysis.comparison import compare_run_folders, compare_stored, is_run_folder
    from kovec.reporting.terminal.comparison import print_comparison
    from kovec.store.results import load_results

    sets = values_after("--set", sets, more_sets)
    stored = folders or (is_run_folder(Path(first)) and is_run_folder(Path(second)))
    if (lookup or pooling) and stored:
        option = "--lookup" if lookup else "--pooling"
        raise KovecError(f"{option} is for vector files: a run is compared as it was scored")
    if folders:
        comparison = compare_stored(load_results(folders), first, second, sets)
    elif stored:
        comparison = compare_run_folders(Path(first), Path(second), sets)
    else:
        from kovec.api.vectors import compare_vectors
        from kovec.encoders.base import PRETRAINED_PREFIX
        from kovec.evaluations.loading import OWN_SETS
        from kovec.evaluations.thesaurus import THESAURI

        paths = (
            side
            for side in (first, second)
            if side not in THESAURI and not side.startswith(PRETRAINED_PREFIX)
        )
        for source in filter(lambda side: not Path(side).expanduser().exists(), paths):
            raise KovecError(
                f"{source} is no file or folder. For a run's name or settings, give --in DIR"
            )
        comparison = compare_vectors(
            first,
            second,
            sets or OWN_SETS,
            format=format,
            lookup=lookup,
            pooling=pooling,
            encoding=encoding,
            vector_encoding=vector_encoding,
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


def report(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Output folders. Several are read as one.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write. Needed for several folders.")
    ] = None,
    lang: LanguageOption = "en",
) -> None:
    """Redraw tables, figures and the page from stored results alone."""
    from kovec.reporting.terminal.rankings import print_rankings
    from kovec.reporting.terminal.summary import print_summary
    from kovec.reporting.write import report_folder, write_report
    from kovec.store.results import load_results

    results = load_results(folders)
    target = report_folder(folders, out)
    summary = write_report(results, target, lang)
    print_rankings(summary, output())
    print_summary(summary, output(), folders)
    notice(f"Wrote {target / 'report.html'}")
