"""A run's encoder in the cache. Its arrays are mapped from their files, so opening one is quick."""

import hashlib
import json
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from kovec.cache import CacheEntry
from kovec.corpus.encoded import COUNTS_FILE
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import ENCODERS, Encoder, State, Unsupported
from kovec.keys import KEY_LENGTH, make_key
from kovec.store.records import RunRecord

_ROWS_AT_ONCE = 10_000


def state_of(encoder: Encoder) -> State | None:
    try:
        return encoder.state()
    except Unsupported:
        return None


def encoder_digest(encoder: Encoder) -> str:
    """Of its arrays. An encoder that shows none is never taken for an earlier one."""
    if not (state := state_of(encoder)):
        return uuid.uuid4().hex[:KEY_LENGTH]
    digest = hashlib.sha256()
    # The mean uses no counts, and vectors that were stored without them are given them later.
    unused = ["counts"] * (state.config.get("pooling") == "mean")
    for array in (np.atleast_1d(one) for name, one in state.arrays.items() if name not in unused):
        for start in range(0, len(array), _ROWS_AT_ONCE):
            digest.update(array[start : start + _ROWS_AT_ONCE].tobytes())
    return digest.hexdigest()[:KEY_LENGTH] if state.arrays else make_key(state.config)


def store_encoder(entry: CacheEntry, record: RunRecord, encoder: Encoder) -> None:
    """One that cannot be saved is not kept."""
    if not (state := state_of(encoder)):
        return
    with entry.build() as folder:
        for name, array in state.arrays.items():
            np.save(folder / f"{name}.npy", array, allow_pickle=False)
        described = {"encoder": ENCODERS.name_of(type(encoder)), "config": state.config}
        (folder / "encoder.json").write_text(json.dumps(described))
        (folder / "record.json").write_text(record.model_dump_json(), encoding="utf-8")


def stored_record(folder: Path) -> RunRecord:
    return RunRecord.model_validate_json((folder / "record.json").read_bytes())


def stored_encoder(folder: Path) -> Encoder:
    path = folder / "encoder.json"
    described = json.loads(path.read_bytes()) if path.is_file() else _of_format_1(folder)
    arrays = {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}
    if described["encoder"] == "static" and "pooling" not in described["config"]:
        arrays |= _counts_of_corpus(folder, len(described["config"]["words"]))
    return ENCODERS.named(described["encoder"]).restore(State(described["config"], arrays))


def _counts_of_corpus(folder: Path, words: int) -> dict[str, Any]:
    """Vectors that were cached without their counts must not pool otherwise than a new training."""
    key = stored_record(folder).cell.corpus
    if not (key and (corpus := CacheEntry("corpora", key)).exists()):
        return {}
    return {"counts": np.load(corpus.path / COUNTS_FILE)[:words]}


def _of_format_1(folder: Path) -> dict[str, Any]:
    """Its record names a dictionary of the user's by content, so that cannot be found again."""
    settings: dict[str, Any] = stored_record(folder).cell.settings
    tokenizing = CorpusSettings(tokenizer=settings["tokenizer"], tokens=settings["tokens"])
    usual, ngrams = settings.get("dictionary", "default") == "default", folder / "ngrams.json"
    config = {
        "tokenizing": tokenizing.of_tokens() if usual else None,
        "own_dictionary": {},
        "lookup": None,
        "ngrams": json.loads(ngrams.read_bytes()) if ngrams.is_file() else None,
        "words": json.loads((folder / "words.json").read_bytes()),
    }
    return {"encoder": "static", "config": config}
