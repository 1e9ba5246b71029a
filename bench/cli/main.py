"""The `kovec` command. Each command imports what it needs when it runs, so that help is quick."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from bench.cli import catalogues, compare, folders, report, studies, text, vectors
from bench.errors import KovecError
from bench.progress import notice

app = typer.Typer(
    help="A benchmark for Korean word embeddings. Try: kovec run demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command in (studies.run, studies.init, studies.prepare, folders.status, report.report):
    app.command()(command)
app.command()(compare.compare)
app.command(context_settings={"allow_extra_args": True})(vectors.score)
for command in (vectors.export, text.clean, text.tokenize, catalogues.fetch, catalogues.sets):
    app.command()(command)
app.command()(folders.cache)


def _show_version(asked: bool) -> None:
    if asked:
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
