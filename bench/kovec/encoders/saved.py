"""A saved model: a folder of safetensors and JSON, in which nothing can run code."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from kovec.atomic import atomic_file, write_text
from kovec.encoders.base import ENCODERS, Encoder, State
from kovec.errors import KovecError
from kovec.keys import file_digest, make_key

FORMAT = 1
CONFIG_FILE = "kovec-model.json"
_ARRAYS_FILE = "model.safetensors"
# A table of a config with this key and `names` points to files. They are saved with the model.
FOLDER_KEY = "kovec_folder"


def saved_folder(path: Path) -> Path | None:
    """The folder of the saved model that this is, or is a file of."""
    folder = path.parent if path.name in (CONFIG_FILE, _ARRAYS_FILE) else path
    if (folder / CONFIG_FILE).is_file():
        return folder
    if (folder / _ARRAYS_FILE).is_file():
        raise KovecError(
            f"{folder} has no {CONFIG_FILE}, so kovec did not save it, or it is damaged"
        )
    return None


def save_encoder(encoder: Encoder, folder: Path) -> Path:
    """It replaces a model that was saved there, and nothing else."""
    config, arrays = encoder.state()
    kind = ENCODERS.name_of(type(encoder))
    check_room(folder)
    config = json.loads(json.dumps(config), object_hook=partial(_with_files_copied, folder))
    with atomic_file(folder / _ARRAYS_FILE) as staged:
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, staged)
        saved = {"format": FORMAT, "encoder": kind, "sha256": file_digest(staged), "config": config}
        write_text(folder / CONFIG_FILE, json.dumps(saved, ensure_ascii=False))
        # safetensors lets only the owner read its file, whatever the umask.
        shutil.copymode(folder / CONFIG_FILE, staged)
    return folder


def _with_files_copied(folder: Path, table: dict[str, Any]) -> dict[str, Any]:
    if FOLDER_KEY not in table:
        return table
    source = Path(table[FOLDER_KEY])
    copy = f"files-{make_key([file_digest(source / name) for name in table['names']])}"
    for name in table["names"]:
        with atomic_file(folder / copy / name) as staged:
            shutil.copyfile(source / name, staged)
    return table | {FOLDER_KEY: copy}


def _with_files_found(folder: Path, table: dict[str, Any]) -> dict[str, Any]:
    return table | {key: str(folder.absolute() / table[key]) for key in table.keys() & {FOLDER_KEY}}


def check_room(folder: Path) -> None:
    if folder.is_file():
        raise KovecError(f"{folder} is a file, and a model is saved as a folder: give another name")
    if (folder / _ARRAYS_FILE).exists() and not (folder / CONFIG_FILE).is_file():
        raise KovecError(f"{folder} has a {_ARRAYS_FILE} that is not kovec's: give another folder")
    # There, `kovec.load` would take the saved model for the study or the run.
    if (folder / "study.json").exists() or (folder / "record.json").exists():
        raise KovecError(
            f"{folder} is a study's or a run's folder: give another, such as a subfolder"
        )


def load_encoder(folder: Path) -> Encoder:
    try:
        text = (folder / CONFIG_FILE).read_bytes()
        saved = json.loads(text, object_hook=partial(_with_files_found, folder))
        if saved["format"] != FORMAT:
            raise KovecError(
                f"{folder} is a model in format {saved['format']}, and this version of kovec reads "
                f"format {FORMAT}: upgrade kovec"
            )
        if file_digest(folder / _ARRAYS_FILE) != saved["sha256"]:
            raise KovecError(
                f"{folder / _ARRAYS_FILE} is not the file that was saved. It may be cut short, or "
                "a Git LFS pointer: copy the model again"
            )
        state = State(saved["config"], load_file(folder / _ARRAYS_FILE))
        return ENCODERS.named(saved["encoder"]).restore(state)
    except (ValueError, LookupError, TypeError, FileNotFoundError, SafetensorError) as error:
        raise KovecError(
            f"the saved model in {folder} is damaged: {type(error).__name__}: {error}"
        ) from error
