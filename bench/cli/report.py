"""kovec report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bench.cli.options import LanguageOption
from bench.progress import notice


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
    from rich.console import Console

    from bench.report.terminal import print_summary
    from bench.report.write import report_folder, write_report
    from bench.store.results import load_results

    results = load_results(folders)
    target = report_folder(folders, out)
    write_report(results, target, lang)
    print_summary(results, Console())
    notice(f"Wrote {target / 'report.html'}")
