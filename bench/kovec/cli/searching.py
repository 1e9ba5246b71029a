"""kovec search."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import kovec
from kovec.cli.options import LanguageOption, values_after
from kovec.cli.printing import json_rows, output, print_table
from kovec.cli.studies import Sources
from kovec.progress import counted, notice

if TYPE_CHECKING:
    from kovec.api.searching import SearchResult

_MOST_SHOWN = 10


def search(
    study: Annotated[str, Argument(metavar="STUDY", help="A TOML file with [search.ranges].")],
    more_sources: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    out: Annotated[Path | None, Option(help="The output folder.  [default: out/NAME]")] = None,
    minutes: Annotated[float | None, Option(help="The budget of time, in all.")] = None,
    trials: Annotated[int | None, Option(help="The budget of trials, in all.")] = None,
    source: Sources = None,
    engine: Annotated[str | None, Option(help="Replaces the starting setting's engine.")] = None,
    threads: Annotated[int | None, Option(help="Threads for each trial.")] = None,
    scheduler: Annotated[str | None, Option(help="A Dask scheduler: tcp://HOST:PORT.")] = None,
    lang: LanguageOption = "en",
) -> None:
    """Search ranges of settings within a budget. Run it again to resume."""
    try:
        result = kovec.search(
            study,
            out,
            minutes=minutes,
            trials=trials,
            sources=values_after("--source", source, more_sources),
            engine=engine,
            threads=threads,
            scheduler=scheduler,
            lang=lang,
        )
    except KeyboardInterrupt:
        notice("Stopped. Finished trials are kept, and the same command resumes.")
        raise
    _print_result(result)


def _print_result(result: "SearchResult") -> None:
    from kovec.analysis.variants import describe, show_level
    from kovec.reporting.terminal.comparison import print_comparison

    trials = result.trials.sort_values(["share", "gain"], ascending=False, kind="stable")
    rows = [
        {name: "" if value is None else show_level(value) for name, value in row.items()}
        | {"gain": "" if row["gain"] is None else f"{row['gain']:+.3f}", "run": row["run"][:8]}
        | ({} if row["trial"] else {"trial": "start"})
        for row in json_rows(trials.head(_MOST_SHOWN))
    ]
    print_table(list(trials), [list(row.values()) for row in rows], ["share", "gain"])
    states = trials[trials["trial"] > 0]["state"].value_counts()
    counts = "".join(f"; {count} {state}" for state, count in states.items())
    print(f"\n{counted(len(trials) - 1, 'trial')}{counts}.")
    print("The gain is over the start, on the sets that the search chose on, and so is too high.")
    best = describe(result.best, list(result.best)) or "the starting setting, which no trial beat"
    print(f"Winner: {best}")
    if result.comparison:
        print()
        print_comparison(result.comparison, output(), flips=0)
    print(f"Its run: {result.run}")
    for title, folder in (("Trials", result.out), ("Held-out scores", result.held_out)):
        if folder:
            print(f"{title}: {folder / 'report.html'}")
