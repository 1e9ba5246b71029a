"""Reading and writing an output folder."""

import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from bench.atomic import atomic_file, write_text
from bench.corpus.statistics import CorpusStatistics
from bench.errors import KovecError
from bench.scoring.outcomes import AnalogyOutcome, Outcome, SetLayout, SimilarityOutcome
from bench.store.records import (
    FORMAT,
    CorpusRecord,
    Failure,
    Manifest,
    Record,
    RunRecord,
    SetRecord,
)

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    def manifest(self) -> Manifest:
        manifest = self._read("study.json", Manifest)
        if manifest is None:
            raise KovecError(f"{self.path} is not an output folder: it has no study.json")
        return manifest

    def has_manifest(self) -> bool:
        return self._read("study.json", Manifest) is not None

    def write_manifest(self, manifest: Manifest) -> None:
        self._write("study.json", manifest)

    def corpus(self, key: str) -> CorpusStatistics | None:
        record = self._read(f"corpora/{key}.json", CorpusRecord)
        return record.statistics if record else None

    def write_corpus(self, statistics: CorpusStatistics) -> None:
        self._write(f"corpora/{statistics.key}.json", CorpusRecord(statistics=statistics), None)

    def layout(self, key: str) -> SetLayout:
        record = self._read(f"sets/{key}.json", SetRecord)
        if record is None:
            raise KovecError(f"{self.path} lacks sets/{key}.json: run the study again")
        return record.layout

    def write_layout(self, layout: SetLayout) -> None:
        self._write(f"sets/{layout.key}.json", SetRecord(layout=layout), None)

    def record(self, run: str) -> RunRecord | None:
        return self._read(f"runs/{run}/record.json", RunRecord)

    def write_run(self, record: RunRecord, outcomes: dict[str, Outcome]) -> None:
        for key, outcome in outcomes.items():
            with atomic_file(self._outcome_path(record, key)) as staged, staged.open("wb") as file:
                np.savez_compressed(file, **asdict(outcome))
        self._write(f"runs/{record.cell.run}/record.json", record)
        self.clear_failure(record.cell.run)

    def outcome(self, record: RunRecord, key: str) -> Outcome:
        path = self._outcome_path(record, key)
        try:
            with np.load(path) as stored:
                fields: dict[str, Any] = {
                    name: array if array.ndim else array.item() for name, array in stored.items()
                }
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise KovecError(
                f"{path} cannot be read ({error}): delete {path.parent} and run the study again"
            ) from error
        return SimilarityOutcome(**fields) if "cosines" in fields else AnalogyOutcome(**fields)

    def failure(self, run: str) -> str | None:
        failure = self._read(f"runs/{run}/failure.json", Failure)
        return failure.cause if failure else None

    def write_failure(self, run: str, cause: str) -> None:
        self._write(f"runs/{run}/failure.json", Failure(cause=cause))

    def clear_failure(self, run: str) -> None:
        (self.path / f"runs/{run}/failure.json").unlink(missing_ok=True)

    def _outcome_path(self, record: RunRecord, key: str) -> Path:
        # Named by the vectors too, so that a retrained run never mixes old outcomes with new.
        return self.path / "runs" / record.cell.run / f"{key}-{record.vectors}.npz"

    def _read(self, name: str, kind: type[R]) -> R | None:
        path = self.path / name
        if not path.is_file():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] != FORMAT:
                raise KovecError(
                    f"{path} is in format {fields['format']}, and this version of kovec reads "
                    f"format {FORMAT}: upgrade kovec"
                )
            return kind.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise KovecError(f"{path} is damaged or is not one of kovec's records") from error

    def _write(self, name: str, record: Record, indent: int | None = 1) -> None:
        write_text(self.path / name, record.model_dump_json(indent=indent) + "\n")
