"""One call from a user's text to a saved model."""

import math
import os
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import pandas as pd
import tomli_w

from kovec.analysis.ranking import best_overall
from kovec.analysis.summary import Summary
from kovec.atomic import write_text
from kovec.cache import CacheEntry, generated_file
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.sources import is_catalogued
from kovec.encoders.base import Encoder
from kovec.encoders.saved import check_room
from kovec.errors import KovecError
from kovec.evaluations.loading import OWN_SETS
from kovec.evaluations.source import listed_sets
from kovec.keys import make_key
from kovec.processes import usable_cores
from kovec.progress import counted, duration, notice
from kovec.reporting.card import CARD_FILE, CARD_START, STUDY_FILE, model_card, what_to_expect
from kovec.running.runner import Runner
from kovec.store.folder import OutputFolder
from kovec.store.results import load_results
from kovec.study.expansion import corpus_recipes, study_cells, study_manifest, study_sets
from kovec.study.opening import load
from kovec.study.reading import is_prose, load_study
from kovec.study.recipe import Member, fit_to_time, least_seconds, weighings
from kovec.study.schema import CORPUS_PATHS, Study, listed

OwnSet: TypeAlias = str | Path | pd.DataFrame

# Small enough to download while the text is prepared.
_PUBLIC_SETS = ("kats", "ws353-park", "korsts", "korquad")
_STUDY_START = "# kovec train"
_MOST_MINUTES = 100_000


def train(
    sources: str | Path | Iterable[str | Path],
    out: str | Path = "model",
    minutes: float = 10,
    *,
    evalsets: OwnSet | Sequence[OwnSet] = (),
    set_encoding: str = "utf-8",
    vector_size: int | None = None,
    **corpus: Any,
) -> Encoder:
    """Train the best model that the time allows, and save it in `out` with a card.

    `sources` are files, folders or named corpora, or the texts themselves. `evalsets` are sets of
    your own that steer it, and further keywords are the settings of a study's [corpus].
    """
    if isinstance(minutes, bool) or not isinstance(minutes, int | float):
        raise KovecError(f"minutes: give a number, not {minutes!r}")
    if not 0 < minutes <= _MOST_MINUTES:
        raise KovecError(f"minutes: give a number above 0, and at most {_MOST_MINUTES:,}")
    started, folder = time.monotonic(), Path(out).expanduser().absolute()
    _check_folder(folder)
    steering = list(map(_as_file, listed(evalsets)))
    asked = {
        "name": "model",
        "evalsets": steering or OWN_SETS,
        "encoding": set_encoding,
        "corpus": {"keep_latin": True, **corpus, **_sources_or_texts(sources)},
        "grid": {} if vector_size is None else {"vector_size": vector_size},
    }
    spec = load_study(asked)[0]  # As a study, the request gets a study's checks.
    own_sets = study_sets(spec, Path()) if steering else []
    with TemporaryDirectory() as scratch:
        recipe, *others = corpus_recipes(spec, Path(), OutputFolder(Path(scratch))).values()
        if others:
            raise KovecError("train takes one value for each setting; a study can compare several")
        request = make_key(recipe.key, float(minutes), [one.key for one in own_sets], vector_size)
        study = _portable(spec, recipe, folder)
        with _downloading_public_sets():
            members = _earlier_members(folder, request) or _planned(
                recipe, started, minutes * 60, vector_size or 1, bool(steering)
            )
        block = {"model": "ensemble", "members": members}
        study["grid"] = [block | ({"vector_size": vector_size} if vector_size else {})]
        _write_study(folder, study, request)
        if steering:
            study["grid"][0]["members"] = _steered(folder, members, Path(scratch, "steering"))
        at_hand = [name for name in _PUBLIC_SETS if listed_sets()[name].is_at_hand()]
        own = study["evalsets"] if steering else []
        study["evalsets"] = list(dict.fromkeys([*own, *at_hand, *OWN_SETS]))
        _write_study(folder, study, request)
        summary = _results(load_study(folder / STUDY_FILE)[0], folder, Path(scratch, "scores"))
        model = load(Path(scratch, "scores", "runs", summary.results.runs[0].cell.run))
        model.save(folder)
    card = model_card(summary, recipe.prepare(), study["grid"][0], [one.name for one in own_sets])
    write_text(folder / CARD_FILE, card)
    notice(f"Saved the model in {folder} after {duration(time.monotonic() - started)}.")
    return model


def _as_file(evalset: OwnSet) -> str:
    """A study file can only name a set."""
    if isinstance(evalset, pd.DataFrame):
        return str(generated_file("table.csv", evalset.to_csv(index=False)))
    if not isinstance(evalset, str | Path):
        raise KovecError("evalsets: give a set's name, its path or a DataFrame")
    return str(evalset)


def _sources_or_texts(given: Any) -> dict[str, Any]:
    if isinstance(given, str | Path):
        return {"sources": given}
    if isinstance(given, Iterable) and not isinstance(given, pd.DataFrame | Mapping):
        given = list(given)
        if given and not any(map(is_prose, given)):
            return {"sources": given}
    return {"texts": given}


def _portable(spec: Study, recipe: CorpusRecipe, folder: Path) -> dict[str, Any]:
    """Its corpus and its sets, with paths that start from the folder and so name no home folder."""

    def from_folder(entry: str) -> str:
        path = Path(entry).expanduser().absolute()
        path = path.parent.resolve() / path.name
        with suppress(ValueError):  # Windows has no path from one drive to another.
            return Path(os.path.relpath(path, folder.resolve())).as_posix()
        return path.as_posix()

    assert spec.corpus
    given = spec.corpus.axes()
    corpus = {name: given[name][0] for name in ["sources", *recipe.settings.changed()]}
    corpus |= {name: from_folder(corpus[name]) for name in CORPUS_PATHS & corpus.keys()}
    corpus["sources"] = [s if is_catalogued(s) else from_folder(s) for s in corpus["sources"]]
    named = [one.path.partition(":")[0] in listed_sets() for one in spec.evalsets]
    paths = [one.path for one in spec.evalsets]
    sets = [
        path if is_name else from_folder(path) for path, is_name in zip(paths, named, strict=True)
    ]
    return {"name": spec.name, "evalsets": sets, "encoding": spec.encoding, "corpus": corpus}


def _planned(
    recipe: CorpusRecipe, started: float, seconds: float, size: int, steered: bool
) -> list[Member]:
    cores, allowed = usable_cores(), duration(seconds)
    too_long = (least := least_seconds(recipe, cores)) > seconds
    if too_long:
        notice(
            f"This text needs at least {duration(least)} on this machine, and you allowed "
            f"{allowed}. kovec goes on with the quickest recipe. For a better model, stop it and "
            f"give --minutes {math.ceil(3 * least / 60)}; to keep to the time, use less text."
        )
    if warning := what_to_expect(recipe.prepare()):
        notice(warning)
    notice("Timing the training, to see how much of it fits")
    members, expected = fit_to_time(recipe, started + seconds, cores, size, steered)
    epochs = counted(members[-1]["epochs"], "epoch")
    notice(f"Training for {epochs}, which should take about {duration(expected)} more.")
    if not too_long and time.monotonic() + expected > started + 1.15 * seconds:
        notice(f"Even the quickest recipe will go over the {allowed} that you allowed.")
    return members


def _steered(folder: Path, members: list[Member], out: Path) -> list[Member]:
    """The members with the weights that do best on the study's sets."""
    spec, candidates = load_study(folder / STUDY_FILE)[0], weighings(members)
    spec.grid[0] = spec.grid[0].model_copy(update={"members": candidates})
    summary = _results(spec, folder, out)
    runs = summary.results.runs
    if not (best := best_overall(summary.evidence)):
        notice("The model knows too little of your sets to be steered by them.")
    chosen = [run.cell for run in runs].index(best.runs[0].cell) if best else 0
    for run in runs[:chosen] + runs[chosen + 1 :]:
        CacheEntry("vectors", run.cell.vectors_key).delete()
    return candidates[chosen]


def _results(spec: Study, base: Path, out: Path) -> Summary:
    folder, sets = OutputFolder(out), study_sets(spec, base)
    cells = study_cells(spec, base, sets, corpus_recipes(spec, base, folder), folder)
    manifest = study_manifest(spec, sets, cells)
    for run in Runner(out, sets).run(cells, on_start=lambda: folder.begin(manifest)):
        if run.failure:
            raise KovecError(f"training failed: {run.failure}")
    return Summary(load_results([out]))


@contextmanager
def _downloading_public_sets() -> Iterator[None]:
    """Nothing waits for them: the model is scored on those that have come by the end of this."""
    if not (missing := [name for name in _PUBLIC_SETS if not listed_sets()[name].is_at_hand()]):
        yield
        return
    command = [sys.executable, "-P", "-m", "kovec", "fetch", *missing]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as fetch:
        try:
            yield
        finally:
            fetch.kill()


def _check_folder(folder: Path) -> None:
    check_room(folder)
    for name, start in ((STUDY_FILE, _STUDY_START), (CARD_FILE, CARD_START)):
        if (path := folder / name).exists() and not path.read_bytes().startswith(start.encode()):
            raise KovecError(f"{folder} has a {name} that would be overwritten: give another --out")


def _heading(request: str) -> str:
    return f"{_STUDY_START} wrote this study for request {request}. `kovec run` repeats it.\n"


def _write_study(folder: Path, study: dict[str, Any], request: str) -> None:
    write_text(folder / STUDY_FILE, f"{_heading(request)}\n{tomli_w.dumps(study)}")


def _earlier_members(folder: Path, request: str) -> list[Member]:
    """A second run keeps the first one's recipe, or it could not use what that one trained."""
    with suppress(OSError, ValueError, LookupError):
        if (text := (folder / STUDY_FILE).read_text("utf-8")).startswith(_heading(request)):
            members = tomllib.loads(text)["grid"][0]["members"]
            notice(f"Going on with the recipe in {folder / STUDY_FILE}")
            return [{k: v for k, v in member.items() if k != "weight"} for member in members]
    return []
