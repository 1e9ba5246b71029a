"""The `kovec` command. Each command imports what it needs when it runs, so that help is quick."""

import io
import os
import sys
from typing import Annotated

import typer

from kovec.cli import data, folders, results, searching, studies, training, vectors
from kovec.errors import KovecError
from kovec.progress import notice

app = typer.Typer(
    help="A benchmark for Korean word embeddings. Try: kovec run demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# So that a word like -은 is not taken for an option.
_TAKES_WORDS = {"ignore_unknown_options": True}

app.command()(training.train)
app.command()(studies.run)
app.command()(searching.search)
app.command()(studies.init)
app.command()(studies.prepare)
app.command()(folders.status)
app.command()(results.report)
app.command()(results.compare)
app.command()(vectors.score)
app.command()(vectors.export)
app.command(context_settings=_TAKES_WORDS)(vectors.neighbors)
app.command(context_settings=_TAKES_WORDS)(vectors.analogy)
app.command("map", context_settings=_TAKES_WORDS)(vectors.word_map)
app.command()(data.clean)
app.command()(data.tokenize)
app.command()(data.fetch)
app.command()(data.sets)
app.command()(folders.cache)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kovec {version('kovec')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="kovec")
    except KovecError as error:
        notice(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        notice(f"error: {place}{error.strerror or error}")
        # Or Python would try to flush to a full disk again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
