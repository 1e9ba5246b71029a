"""Reading and writing an output folder."""

import json
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

import numpy as np
from filelock import FileLock, Timeout

from kovec.atomic import atomic_file, write_text
from kovec.corpus.statistics import CorpusStatistics
from kovec.errors import KovecError
from kovec.evaluations.base import EVALUATIONS, Evaluation
from kovec.evaluations.outcome import Outcome
from kovec.keys import make_key
from kovec.progress import counted, notice
from kovec.store.records import (
    FORMAT,
    READABLE_FORMATS,
    CellRecord,
    CorpusRecord,
    Failure,
    Manifest,
    RunRecord,
    SearchRecord,
    SetRecord,
    Stored,
)

R = TypeVar("R", bound=Stored)

_REPORT = ("scores.csv", "report.html", "figures", "tables")
_OF_EVERY_OUTCOME = ("rarest", "lookup", "note", "seeded", "blank")
_RUNNING = ".running"
# Holds each study.json that was replaced while it listed finished runs.
EARLIER = "earlier"


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    def manifest(self, name: str = "study.json") -> Manifest:
        manifest = self._read(name, Manifest)
        if manifest is None:
            raise KovecError(f"{self.path} is not an output folder: it has no {name}")
        return manifest

    def check_writable(self) -> None:
        """Refuse a folder where a study would overwrite what is not kovec's."""
        if self.path.exists() and not self.path.is_dir():
            raise KovecError(f"{self.path} is a file, not a folder")
        if self._read("study.json", Manifest) is None:
            for name in filter(lambda name: (self.path / name).exists(), _REPORT):
                raise KovecError(f"{self.path} has a {name} that is not kovec's: use another --out")

    def check_study(self, name: str) -> None:
        """Refuse a folder that belongs to a study of another name."""
        earlier = self._read("study.json", Manifest)
        if earlier and normalize("NFC", earlier.name) != normalize("NFC", name):
            raise KovecError(
                f'{self.path} holds the study "{earlier.name}", and this one is named "{name}": '
                f'give it another folder with --out, or set name = "{earlier.name}" if it is the '
                "same study"
            )

    def begin(self, manifest: Manifest) -> None:
        with self._study_lock():
            # Another study may have begun here since the first check.
            self.check_study(manifest.name)
            self._replace_manifest(manifest)

    @contextmanager
    def showing(self, manifest: Manifest) -> Iterator[None]:
        """Keep study.json on these cells, though a command with others may share the folder."""
        with self._study_lock():
            self._replace_manifest(manifest)
            yield

    def runs_outside(self, cells: Iterable[CellRecord]) -> set[str]:
        """The finished runs of the folder's report that a report on these cells would lack."""
        others = {cell.run for cell in self.cells()} - {cell.run for cell in cells}
        return {run for run in others if (self.path / f"runs/{run}/record.json").is_file()}

    def write_manifest(self, manifest: Manifest) -> None:
        self._write("study.json", manifest)

    def cells(self) -> list[CellRecord]:
        """Those of the study as last run."""
        manifest = self._read("study.json", Manifest)
        return manifest.cells if manifest else []

    def corpora(self) -> list[CorpusStatistics]:
        keys = dict.fromkeys(one.corpus for cell in self.cells() for one in cell.family)
        return list(filter(None, map(self.corpus, keys)))

    def corpus(self, key: str) -> CorpusStatistics | None:
        record = self._read(f"corpora/{key}.json", CorpusRecord)
        return record.statistics if record else None

    def write_corpus(self, statistics: CorpusStatistics) -> None:
        self._write(f"corpora/{statistics.key}.json", CorpusRecord(statistics=statistics), None)

    def evaluation(self, name: str, key: str) -> Evaluation:
        record = self._read(f"sets/{key}.json", SetRecord)
        if record is None:
            raise KovecError(f"{self.path} lacks sets/{key}.json: run the study again")
        fields = record.layout
        fields |= {"name": name, "quotable": bool(fields.get("words"))}
        if (kind := fields.get("kind")) and kind not in EVALUATIONS:
            raise KovecError(
                f"{self.path} has scores on {name}, a set of the kind {kind}, which no installed "
                "package provides: install the plug-in that the study was run with"
            )
        try:
            if record.format == 1:
                items = len(fields["ratings"] or fields["section_of"] or fields["labels"])
                fields |= {"items": items, "words": fields["words"] or []}
            return EVALUATIONS[fields["kind"]].model_validate(fields)
        except (ValueError, KeyError) as error:
            raise _damaged(self.path / f"sets/{key}.json") from error

    def write_evaluation(self, evaluation: Evaluation) -> None:
        fields = evaluation.model_dump(
            mode="json", exclude=None if evaluation.quotable else {"words"}
        )
        layout = {"kind": EVALUATIONS.name_of(type(evaluation)), **fields}
        self._write(f"sets/{evaluation.key}.json", SetRecord(layout=layout), None)

    def search(self) -> SearchRecord | None:
        return self._read("search.json", SearchRecord)

    def write_search(self, record: SearchRecord) -> None:
        self._write("search.json", record, None)

    def record(self, run: str) -> RunRecord | None:
        return self._read(f"runs/{run}/record.json", RunRecord)

    def has_scores(self, run: str, set_keys: Iterable[str]) -> bool:
        record = self.record(run)
        return record is not None and set(set_keys) <= set(record.scored)

    def write_run(self, record: RunRecord, outcomes: dict[str, Outcome]) -> None:
        """Replace what the run has with these outcomes, which are by the keys of their sets."""
        record = record.model_copy(update={"format": FORMAT, "scored": list(outcomes)})
        path = self._outcomes_path(record)
        _write_outcomes(path, outcomes)
        self._write(f"runs/{record.cell.run}/record.json", record)
        self.clear_failure(record.cell.run)
        for outdated in set(path.parent.glob("*-*.npz")) - {path}:
            outdated.unlink()

    def outcomes(self, record: RunRecord) -> dict[str, Outcome]:
        path = self._outcomes_path(record)
        if record.format > 1:
            return {key: one for key, one in _read_outcomes(path).items() if key in record.scored}
        files = {key: path.with_name(f"{key}-{record.vectors}.npz") for key in record.scored}
        return {key: _read_outcomes(file)[""] for key, file in files.items()}

    def failure(self, run: str) -> str | None:
        failure = self._read(f"runs/{run}/failure.json", Failure)
        return failure.cause if failure else None

    def write_failure(self, run: str, cause: str) -> None:
        self._write(f"runs/{run}/failure.json", Failure(cause=cause))

    def clear_failure(self, run: str) -> None:
        (self.path / f"runs/{run}/failure.json").unlink(missing_ok=True)

    @property
    def borrowed(self) -> Path:
        """Lists the vectors that are in the cache only until other cells are made from them."""
        return self.path / _RUNNING / "borrowed"

    def run_lock(self, run: str) -> FileLock:
        """Held while the cell runs. The system frees it when its holder dies."""
        return FileLock(self.path / _RUNNING / f"{run}.lock", blocking=False)

    def is_running(self, run: str) -> bool:
        if not (self.path / _RUNNING / f"{run}.progress").is_file():
            return False
        try:
            with self.run_lock(run):
                return False
        except Timeout:
            return True

    def progress(self, run: str) -> float:
        try:
            return float((self.path / _RUNNING / f"{run}.progress").read_text())
        except (OSError, ValueError):
            return 0.0

    def write_progress(self, run: str, share: float) -> None:
        # Overwritten in place at a fixed width, so that a reader never finds it empty.
        path = self.path / _RUNNING / f"{run}.progress"
        with path.open("r+" if path.exists() else "w") as file:
            file.write(f"{share:.4f}")

    def _study_lock(self) -> FileLock:
        return FileLock(self.path / _RUNNING / "study.lock")

    def _replace_manifest(self, manifest: Manifest) -> None:
        if self._read("study.json", Manifest) == manifest:
            return
        if left := self.runs_outside(manifest.cells):
            text = (self.path / "study.json").read_text("utf-8")
            write_text(kept := self.path / EARLIER / f"{make_key(text)[:8]}.json", text)
            notice(
                f"{counted(len(left), 'run')} of an earlier grid left the report. Nothing is "
                f"deleted, and `kovec report {kept} --out DIR` shows that grid."
            )
        # Were this run cut short, the report of the study as it was would pass for its own.
        for name in _REPORT[:2]:
            (self.path / name).unlink(missing_ok=True)
        self.write_manifest(manifest)

    def _outcomes_path(self, record: RunRecord) -> Path:
        # Named by the vectors too, so that a retrained run never mixes old outcomes with new.
        return self.path / "runs" / record.cell.run / f"outcomes-{record.vectors}.npz"

    def _read(self, name: str, kind: type[R]) -> R | None:
        path = self.path / name
        if not path.is_file():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] not in READABLE_FORMATS:
                raise KovecError(
                    f"{path} is in format {fields['format']}, and this version of kovec reads "
                    f"formats up to {FORMAT}: upgrade kovec"
                )
            return kind.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(path) from error

    def _write(self, name: str, record: Stored, indent: int | None = 1) -> None:
        write_text(self.path / name, record.model_dump_json(indent=indent) + "\n")


def _damaged(path: Path) -> KovecError:
    return KovecError(f"{path} is damaged or is not one of kovec's records")


def _write_outcomes(path: Path, outcomes: dict[str, Outcome]) -> None:
    """As one file of arrays, named SET/NAME."""
    arrays: dict[str, Any] = {}
    for key, outcome in outcomes.items():
        own = {name: getattr(outcome, name) for name in _OF_EVERY_OUTCOME}
        for name, value in (outcome.values | outcome.figures).items():
            if name in own or np.asarray(value).dtype == object:
                raise KovecError(
                    f"an outcome's {name} cannot be stored: rename it, or use numbers or strings"
                )
            own[name] = value
        arrays |= {f"{key}/{name}": value for name, value in own.items()}
    with atomic_file(path) as staged, staged.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _read_outcomes(path: Path) -> dict[str, Outcome]:
    """By the keys of their sets. A file of format 1 has one, whose key is empty."""
    stored: dict[str, dict[str, Any]] = defaultdict(dict)
    try:
        with np.load(path) as arrays:
            for place, array in arrays.items():
                key, _, name = place.rpartition("/")
                stored[key][name] = array if array.ndim else array.item()
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise KovecError(
            f"{path} cannot be read ({error}): delete {path.parent} and run the study again"
        ) from error
    return {key: _outcome(fields) for key, fields in stored.items()}


def _outcome(fields: dict[str, Any]) -> Outcome:
    common = {name: fields.pop(name) for name in _OF_EVERY_OUTCOME if name in fields}
    values = {name: value for name, value in fields.items() if isinstance(value, np.ndarray)}
    figures = {name: value for name, value in fields.items() if name not in values}
    return Outcome(values=values, figures=figures, **common)
