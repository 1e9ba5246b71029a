"""Opening an encoder, from whatever a user gives."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from kovec.cache import CacheEntry
from kovec.encoders.base import PRETRAINED_PREFIX, UNKNOWN, Encoder, FunctionEncoder
from kovec.encoders.embedding import Embedding
from kovec.encoders.files.reading import VectorFormat, read_vectors
from kovec.encoders.saved import CONFIG_FILE, load_encoder, saved_folder
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.progress import notice
from kovec.text import normalise

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

    from kovec.store.records import RunRecord, Stored

R = TypeVar("R", bound="Stored")
Source: TypeAlias = "str | Path | Encoder | KeyedVectors | Callable[[list[str]], Any]"

_OWN_FILES = (CONFIG_FILE, "study.json", "record.json")


def load(source: Source, format: VectorFormat | None = None, encoding: str = "utf-8") -> Encoder:
    """A run, a study's folder for its best run, a saved model, a vector file, or "hf:NAME"."""
    return open_seeded(source, format, encoding)[0]


def searchable(
    encoder: Encoder, candidates: str | Path | None = None, asked: Sequence[str] = ()
) -> Embedding:
    """Its vocabulary, or else the vectors of the `asked` words and of a list of candidates."""
    if not candidates and encoder.has_vocabulary:
        return encoder.vocabulary
    from kovec.evaluations.candidates import candidate_words

    words = candidate_words(candidates or "krdict", map(normalise, asked))
    if not words:
        raise KovecError("no words were given, and this model has no vocabulary of its own")
    if not candidates:
        notice(
            f"The model has no vocabulary, so it takes {len(words):,} words from the learners' "
            "dictionary. --candidates names a file of other words"
        )
    found = encoder.look_up([(word,) for word in words])
    known = [word for word in words if found.rows[word] != UNKNOWN]
    return Embedding(known, found.vectors(np.array([found.rows[word] for word in known], int)))


def open_seeded(
    source: Any, format: VectorFormat | None = None, encoding: str = "utf-8"
) -> tuple[Encoder, int]:
    """The encoder, and the seed that its scoring takes: a run's own, or else 1."""
    if not isinstance(source, str | os.PathLike):
        return _in_memory(source), 1
    path = Path(source).expanduser()
    if pretrained := open_pretrained(source):
        return pretrained, 1
    # A run may be given by the start of its name, and a lookup in it should not wait for this.
    if not path.exists() and path.parent == Path():
        from kovec.evaluations.thesaurus import THESAURI

        if named := THESAURI.get(str(source)):
            return named(), 1
    if saved := saved_folder(path):
        return load_encoder(saved), 1
    if path.is_file():
        return StaticEncoder(read_vectors(path, format, encoding)), 1
    is_study = (path / "study.json").is_file()
    record = (_settled_run(path) or _best_run(path)) if is_study else _run_at(path)
    return _encoder_of(record), int(record.cell.settings.get("seed", 1))


def open_pretrained(source: str | os.PathLike[str], base: Path = Path()) -> Encoder | None:
    """The pretrained model that this names, or whose folder it is, if any."""
    folder, is_named = base / Path(source).expanduser(), str(source).startswith(PRETRAINED_PREFIX)

    def has(*names: str) -> bool:
        return any((folder / name).is_file() for name in names)

    if not is_named and (not has("config.json", "modules.json") or has(*_OWN_FILES)):
        return None
    from kovec.encoders.pretrained import ModelFiles, PretrainedEncoder

    if is_named:
        return PretrainedEncoder.named(str(source), base)
    return PretrainedEncoder(ModelFiles.in_folder(folder))


def _in_memory(source: Any) -> Encoder:
    if isinstance(source, Encoder):
        return source
    if isinstance(source, Embedding):
        return StaticEncoder(source)
    if hasattr(keyed := getattr(source, "wv", source), "index_to_key"):
        return StaticEncoder(Embedding.of(keyed))
    # A model of sentence-transformers can be called too, but not with texts.
    if callable(function := getattr(source, "encode", source)) and not isinstance(source, bytes):
        return FunctionEncoder(function)
    raise KovecError(
        f"a model is a path, word vectors or a function from texts to rows, not a "
        f"{type(source).__name__}"
    )


def _settled_run(path: Path) -> "RunRecord | None":
    """A search's winner or a study's one cell needs no ranking, which is slow to import."""
    from kovec.store.records import Manifest, RunRecord

    if not (manifest := _sound_record(path / "study.json", Manifest)):
        return None
    if manifest.winner == "":
        raise KovecError(
            f"the search in {path} has not ended, so it has no winner yet. Run it again to resume "
            f"it, or give one run as {path / 'runs' / 'RUN'}, with RUN from `kovec status {path}`"
        )
    if manifest.winner:
        notice(f"Taking run {manifest.winner} of {path}: the winner of its search")
        return _run_at(path / "runs" / manifest.winner)
    if len(manifest.cells) != 1:
        return None
    if record := _sound_record(path / "runs" / manifest.cells[0].run / "record.json", RunRecord):
        notice(f"Taking run {record.cell.run} of {path}: its only run")
    return record


def _best_run(path: Path) -> "RunRecord":
    from kovec.analysis.evidence import Evidence
    from kovec.analysis.ranking import best_overall
    from kovec.store.results import load_results

    evidence = Evidence(load_results([path]))
    finished = [one for one in evidence.variants if any(run.record for run in one.runs)]
    best = finished[0] if len(finished) == 1 else best_overall(evidence)
    if not best:
        raise KovecError(
            f"{path} has no best run, since no model in it has a score. Give one run as "
            f"{path / 'runs' / 'RUN'}, with RUN from `kovec status {path}`"
        )
    # The first seed, since the one that scores highest would only be the luckiest.
    record = next(run.record for run in best.runs if run.record)
    sets = ", ".join(evidence.results.sets)
    why = f"the best of {len(finished)} settings on {sets}" if finished[1:] else "its only setting"
    notice(f"Taking run {record.cell.run} of {path} ({best.label}): {why}")
    return record


def _run_at(path: Path) -> "RunRecord":
    from kovec.store.records import RunRecord

    if not (path.parent.name == "runs" and path.parent.is_dir()):
        raise KovecError(
            f"{path} is not a vector file, a saved model, a study's folder, or a run such as "
            "out/demo/runs/RUN. A model of the Hugging Face Hub is named as hf:NAME"
        )
    study = path.parent.parent
    runs = [run for run in path.parent.iterdir() if run.name.startswith(path.name)]
    if len(runs) != 1:
        raise KovecError(
            f"{path} names {len(runs)} runs: give one as {study / 'runs' / 'RUN'}, "
            f"with RUN from `kovec status {study}`"
        )
    if record := _sound_record(runs[0] / "record.json", RunRecord):
        return record
    from kovec.store.folder import OutputFolder

    OutputFolder(study).record(runs[0].name)
    raise KovecError(f"the run {runs[0].name} has not finished")


def _sound_record(path: Path, kind: type[R]) -> R | None:
    """`OutputFolder` names the fault of any other, but takes longer to import than a lookup."""
    from kovec.store.records import READABLE_FORMATS

    with suppress(OSError, ValueError):
        record = kind.model_validate_json(path.read_bytes())
        return record if record.format in READABLE_FORMATS else None
    return None


def _encoder_of(record: "RunRecord") -> Encoder:
    from kovec.models.base import model_of
    from kovec.store.encoders import stored_encoder, stored_record

    cell, entry = record.cell, CacheEntry("vectors", record.cell.vectors_key)
    if cell.baseline_of:
        raise KovecError(f"the run {cell.run} is a baseline, which has no vectors")
    if not entry.exists() or stored_record(entry.path).vectors != record.vectors:
        raise KovecError(
            f"the vectors of the run {cell.run} are not in this cache: they were trained "
            f"elsewhere, pruned, or not kept. Delete runs/{cell.run} and run the study again to "
            "retrain them"
        )
    encoder = stored_encoder(entry.path)
    if cell.corpus:
        return model_of(cell.settings).configure(encoder)
    return encoder.used_as(cell.settings)
