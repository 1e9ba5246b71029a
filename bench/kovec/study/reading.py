"""Reading a study file, with each mistake in a line that names its key."""

import os
import re
import tomllib
import typing
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kovec.corpus.sources import catalogue, file_of_texts, is_catalogued
from kovec.errors import KovecError, did_you_mean
from kovec.study.schema import CorpusBlock, GridBlock, Study, explain, listed
from kovec.text import HANGUL

BUILT_IN = Path(__file__).parent / "built_in"

_LARGEST_FILE = 1_000_000
# The lists that a study adds to those of the one it extends. Its other values replace that one's.
_ADDED_TO = ("notes", "grid", "vectors", "claims", "references")
_OF_FILES = {"sources", "format", "text_field", "encoding"}
_FILE_ENDING = re.compile(r"\.(7z|[a-z][a-z0-9]{1,6})$")
# What gensim, old or new, calls the same things.
_OTHER_NAMES = {
    "alpha": "learning_rate",
    "lr": "learning_rate",
    "iter": "epochs",
    "size": "vector_size",
    "dim": "vector_size",
    "sg": "model",
    "workers": "threads",
    "max_final_vocab": "vocab_size",
}
_PLACES: dict[type[BaseModel], str] = {
    Study: "at the top, above any [table]",
    CorpusBlock: "under [corpus]",
    GridBlock: "under [[grid]]",
}


def built_in_studies() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))


def load_study(
    given: str | Path | Mapping[str, Any],
    sources: Sequence[str | Path] = (),
    engine: str | None = None,
    threads: int | None = None,
) -> tuple[Study, Path]:
    """The study, and the folder that its paths are relative to. The arguments replace its own."""
    if isinstance(given, Mapping):
        path, own = Path("study"), {"name": "study", **_with_texts_in_a_file(given)}
    else:
        path = _study_file(str(given))
        own = {"name": path.stem, **_read_toml(path)}
    inherited = _inherited(own, path)
    fields = _merged(inherited, own)
    if listed(sources) and isinstance(corpus := fields.setdefault("corpus", {}), dict):
        fields.pop("source_notes", None)
        corpus["sources"] = [
            entry if is_catalogued(entry) else str(Path(entry).expanduser().absolute())
            for entry in map(str, listed(sources))
        ]
    replaced = {"engine": engine, "threads": threads}
    fields |= {key: value for key, value in replaced.items() if value is not None}
    try:
        study = Study.model_validate(fields)
        if engine:
            study.grid = [block.model_copy(update={"engine": None}) for block in study.grid]
    except ValidationError as error:
        # A misspelt key also makes the right one missing, so it comes first.
        errors = sorted(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        problems = {_key(found, inherited): _problem(found) for found in reversed(errors)}
        lines = [f"{path}: {key}: {problem}" for key, problem in reversed(problems.items())]
        raise KovecError("\n".join(lines[:10])) from error
    study.inherit(len(inherited.get("claims", [])), len(inherited.get("references", [])))
    return study, path.parent


def _study_file(name: str) -> Path:
    if name in built_in_studies():
        return BUILT_IN / f"{name}.toml"
    if not (path := Path(name).expanduser()).is_file():
        names, hint = ", ".join(built_in_studies()), did_you_mean(name, built_in_studies())
        raise KovecError(f"{name} is neither a study file nor one of {names}{hint}")
    return path


def _with_texts_in_a_file(study: Mapping[str, Any]) -> dict[str, Any]:
    """In Python, a corpus may be its texts, or have them as `texts` in place of `sources`."""
    if (given := study.get("corpus")) is None:
        return dict(study)
    alone = "sources" if isinstance(given, str | Path) else "texts"
    corpus = dict(given) if isinstance(given, Mapping) else {alone: given}
    if "text" in corpus:
        raise KovecError("corpus.text: unknown key; did you mean texts?")
    if "texts" in corpus:
        for key in corpus.keys() & _OF_FILES:
            raise KovecError(f"corpus: `{key}` is for files, and does not go with `texts`")
        corpus["sources"] = [file_of_texts(_texts(corpus.pop("texts")))]
    elif (first := next(iter(listed(corpus.get("sources"))), None)) and is_prose(first):
        raise KovecError(
            f"corpus.sources: {first[:40]!r} is no file or folder. If these are the texts "
            "themselves, give them as corpus={'texts': [...]}"
        )
    return {**study, "corpus": corpus}


def _texts(given: Any) -> list[Any]:
    if hasattr(given, "columns") or isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise KovecError(
            "corpus: give the texts as a list of strings, or as one column of a table, and not "
            f"as a {type(given).__name__}"
        )
    if not (texts := [given] if isinstance(given, str) else list(given)):
        raise KovecError("corpus: there are no texts in it")
    if all(map(_names_a_source, texts)):
        raise KovecError(
            f"corpus: {texts[0]} names a source, and is not a text. Give files and named corpora "
            "as corpus={'sources': [...]}"
        )
    return texts


def _names_a_source(entry: Any) -> bool:
    if not isinstance(entry, str):
        return isinstance(entry, Path)
    is_file_name = " " not in entry and _FILE_ENDING.search(entry)
    return bool(is_file_name or entry in catalogue() or os.path.exists(entry))  # noqa: PTH110


def is_prose(entry: Any) -> bool:
    if not isinstance(entry, str) or _names_a_source(entry) or _FILE_ENDING.search(entry):
        return False
    return bool(re.search(f"[ {HANGUL}]", entry)) and not re.search(r"[/\\*]", entry)


def _inherited(own: dict[str, Any], path: Path) -> dict[str, Any]:
    """What the built-in study that a file extends says, and the file does not outdate."""
    if "extends" not in own:
        return {}
    if (name := own["extends"]) not in built_in_studies():
        names = ", ".join(built_in_studies())
        raise KovecError(f"{path}: extends: {name!r} is not a built-in study; those are {names}")
    fields = _read_toml(BUILT_IN / f"{name}.toml")
    if isinstance(own.get("corpus"), dict) and "sources" in own["corpus"]:
        fields.pop("source_notes", None)
    if "evalsets" in own:
        entries = (
            one.get("path") if isinstance(one, dict) else one for one in listed(own["evalsets"])
        )
        scored = {entry.strip() for entry in entries if isinstance(entry, str)}
        for key in fields.keys() & {"claims", "references"}:
            fields[key] = [one for one in fields[key] if _sets_named(one) <= scored]
    return fields


def _sets_named(entry: dict[str, Any]) -> set[str]:
    parts = (entry, entry.get("minus", {}))
    return {name for part in parts for name in listed(part.get("evalset", []))}


def _merged(inherited: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    fields = inherited | own
    for key in inherited.keys() & own.keys():
        if key in _ADDED_TO:
            fields[key] = [*inherited[key], *listed(own[key])]
        elif isinstance(inherited[key], dict) and isinstance(own[key], dict):
            fields[key] = inherited[key] | own[key]
    return fields


def _read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _LARGEST_FILE:
        raise KovecError(f"{path} is too large for a study file; give a corpus with --source")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise KovecError(
            f"{path} is not UTF-8, which TOML must be. Korean Windows saves text as CP949: "
            "save it again with UTF-8 as its encoding"
        ) from error
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
        hint = ""
        if "\\" in line:
            hint = " Write a Windows path with / or in 'single quotes'."
        elif re.search("[“”‘’]", line):
            hint = " TOML needs straight quotes."
        elif re.search("[\xa0\u3000]", line):
            hint = " It has a no-break or full-width space, and TOML needs plain ones."
        raise KovecError(f"{path}: {error}: {line}.{hint}") from error


def _key(error: ErrorDetails, inherited: dict[str, Any]) -> str:
    """The place of a mistake in the file, as grid[2].window."""
    key, model = "", typing.cast(type[BaseModel] | None, Study)
    for part in error["loc"]:
        if model and isinstance(part, int):
            before = inherited.get(key[1:], []) if key[1:] in _ADDED_TO else []
            key += f"[{part + 1 - len(before)}]"
        elif model:
            key += f".{part}"
            model = _table_under(model, str(part))
    return key.lstrip(".")


def _problem(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return "this key is missing"
    if error["type"] == "extra_forbidden":
        return "unknown key" + _nearest_key(error)
    return explain(error)


def _nearest_key(error: ErrorDetails) -> str:
    *tables, wrong = (part for part in error["loc"] if isinstance(part, str))
    model: type[BaseModel] = Study
    for table in tables:
        model = _table_under(model, table) or model
    meant = _OTHER_NAMES.get(wrong, wrong.lower())
    if close := did_you_mean(meant, model.model_fields, cutoff=0.85):
        return close
    for other, place in _PLACES.items():
        if meant in other.model_fields:
            return f"; {meant} belongs {place}"
    return (
        did_you_mean(meant, model.model_fields)
        or f"; the keys here are {', '.join(model.model_fields)}"
    )


def _table_under(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    field = model.model_fields.get(key)
    kinds: list[Any] = [field.annotation] if field else []
    for kind in kinds:
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            return kind
        kinds += typing.get_args(kind)
    return None
