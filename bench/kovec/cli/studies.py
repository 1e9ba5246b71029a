"""kovec run, init and prepare."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import kovec
from kovec.cli.options import LanguageOption, values_after
from kovec.cli.printing import json_rows, output, print_table
from kovec.errors import KovecError
from kovec.progress import counted, duration, file_size, notice

if TYPE_CHECKING:
    from kovec.corpus.statistics import CorpusStatistics
    from kovec.store.results import Results
    from kovec.study.preview import Preview

StudyName = Annotated[
    str, Argument(metavar="STUDY", help="A TOML file, or a built-in name such as demo.")
]
Sources = Annotated[
    list[str] | None,
    Option(
        "--source", help="Replaces the corpus: a file, folder, quoted glob or name. Repeatable."
    ),
]

_NOT_SETTINGS = ("vocabulary", "state", "seconds", "memory", "disk")


def run(
    study: StudyName,
    more_sources: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    out: Annotated[Path | None, Option(help="The output folder.  [default: out/NAME]")] = None,
    source: Sources = None,
    engine: Annotated[
        str | None, Option(help="Replaces every cell's engine: gensim, native or native-shared.")
    ] = None,
    threads: Annotated[int | None, Option(help="Threads for each cell.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List the cells and their needs.")] = False,
    only: Annotated[
        list[str] | None,
        Option(metavar="SETTINGS", help="Run only cells with these: window=5,seed=1. Repeatable."),
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Run only the Ith of N shares.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="A Dask scheduler: tcp://HOST:PORT.")] = None,
    lang: LanguageOption = "en",
) -> None:
    """Prepare, train, score and report. Run it again to resume."""
    chosen: dict[str, Any] = {
        "sources": values_after("--source", source, more_sources),
        "engine": engine,
        "threads": threads,
        "only": only or [],
        "shard": _shard(shard),
    }
    if dry_run:
        _print_preview(kovec.dry_run(study, out, **chosen))
        return
    try:
        kovec.run(study, out, **chosen, scheduler=scheduler, lang=lang, on_report=_print_results)
    except KeyboardInterrupt:
        notice("Stopped. Finished cells are kept, and the same command resumes.")
        raise


def init(file: Annotated[Path, Argument()] = Path("study.toml")) -> None:
    """Write a commented study file to start from."""
    notice(f"Wrote {kovec.init(file)}. Edit it, then: kovec run {file} --dry-run")


def prepare(
    study: StudyName,
    more_sources: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    source: Sources = None,
) -> None:
    """Prepare a study's corpus. Show its statistics, its losses and words that it cuts apart."""
    corpora = kovec.prepare(study, sources=values_after("--source", source, more_sources))
    for at, corpus in enumerate(corpora):
        own = corpus.settings
        form = f"{own['tokens']} tokens" if "tokens" in own else "pieces"
        differing = [
            f"{name} = {str(value).lower()}"
            for name, value in own.items()
            if name not in ("tokens", "tokenizer")
            and any(other.settings.get(name, value) != value for other in corpora)
        ]
        print(f"{corpus.label}: {', '.join([form, *differing, *corpus.analyser.values()])}")
        counts = corpus.model_dump(include={"documents", "paragraphs", "sentences", "tokens"})
        counts |= {f"words at min_count {n}": corpus.vocabulary_size(n) for n in (1, 3, 10, 100)}
        counts |= {f"dropped: {reason}": count for reason, count in corpus.dropped.items()}
        print_table(["", "count"], ([name, f"{n:,}"] for name, n in counts.items()), ["count"])
        _print_words(corpus)
        if corpus.candidates not in [[], *(earlier.candidates for earlier in corpora[:at])]:
            _print_candidates(corpus)


def _print_words(corpus: "CorpusStatistics") -> None:
    def listed(words: list[tuple[str, int]]) -> str:
        return ", ".join(f"{word} ({count:,})" for word, count in words)

    print()
    if losses := corpus.losses:
        print(f"hangul_only dropped {losses.share:.1%} of the tokens, marks and numbers included.")
        if losses.commonest:
            print(
                f"Set keep_latin = true to keep the words in Latin letters, about {losses.latin:,} "
                f"in all. The commonest are {listed(losses.commonest)}."
            )
        print()
    if corpus.commonest_phrases:
        found = counted(corpus.phrases, "phrase")
        print(f"It has {found}. The commonest are {listed(corpus.commonest_phrases)}.\n")
    elif corpus.settings.get("phrases"):
        print("No pair of words stands together often enough to be a phrase.\n")


def _print_candidates(corpus: "CorpusStatistics") -> None:
    print("The analyser keeps cutting these apart. To keep one whole, list it in user_words.")
    rows = ([one.word, f"{one.count:,}", " + ".join(one.pieces)] for one in corpus.candidates)
    print_table(["string", "seen", "cut as"], rows, ["seen"])
    print()


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d+)/(\d+)", text)):
        raise KovecError(f"--shard: write it as I/N, such as 2/8, not {text}")
    return int(match[1]), int(match[2])


def _print_results(results: "Results", folder: Path) -> None:
    from kovec.reporting.terminal.summary import print_summary

    print_summary(results, output(), [folder])
    print(f"Report: {folder / 'report.html'}")


def _print_preview(preview: "Preview") -> None:
    from kovec.models.base import LEADING_SETTINGS
    from kovec.running.labels import naming_settings, spelt

    cells = preview.cells
    listed = json_rows(cells)
    named = naming_settings(
        [
            {n: value for n, value in cell.items() if value is not None and n not in _NOT_SETTINGS}
            for cell in listed
        ]
    )
    # A setting that only some models have would make a column of blanks.
    columns = [n for n in cells if n in LEADING_SETTINGS or all(n in one for one in named)]
    others = [spelt({n: one[n] for n in one if n not in columns}) for one in named]
    rows = [
        [
            *(settings.get(name, "") for name in columns),
            f"{cell['vocabulary']:,}" if cell["vocabulary"] else "",
            cell["state"],
            duration(cell["seconds"]),
            file_size(cell["memory"]),
            *[other] * any(others),
        ]
        for cell, settings, other in zip(listed, named, others, strict=True)
    ]
    header = [*columns, "words", "state", "time", "memory", *["other settings"] * any(others)]
    print_table(
        header, rows, set(header) - {"model", "engine", "sources", "state", "other settings"}
    )
    states = list(cells.get("state", []))
    print(
        f"\n{counted(len(cells), 'cell')}: {states.count('done')} done, "
        f"{states.count('score')} only to score, {states.count('train')} to train. "
        f"Expect about {duration(preview.seconds)}, "
        f"{file_size(preview.memory)} of memory and {file_size(preview.disk)} of disk."
    )
    for note in preview.notes:
        print(note)
    if preview.refusal:
        raise KovecError(preview.refusal)
