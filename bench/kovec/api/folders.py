"""Where each cell of an output folder stands, what the cache holds, and making room in it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from filelock import Timeout

from kovec.cache import SHELVES, CacheEntry, cache_entries
from kovec.errors import KovecError
from kovec.progress import notice
from kovec.running.labels import describe
from kovec.store.folder import OutputFolder
from kovec.store.results import outcome_keys

STATES = ("done", "running", "failed", "waiting")


def status(out: str | Path) -> pd.DataFrame:
    """A row for each cell: `run`, `cell`, `state`, and the progress or the cause in `detail`."""
    folder = OutputFolder(Path(out))
    manifest = folder.manifest()
    rows = []
    cells = [*manifest.cells, *manifest.baselines]
    for cell, label in zip(cells, describe(cells).values(), strict=True):
        keys = outcome_keys(cell, folder.record(cell.run), manifest.sets)
        if folder.has_scores(cell.run, keys.values()):
            state, detail = "done", ""
        elif folder.is_running(cell.run):
            state, detail = "running", f"{folder.progress(cell.run):.0%}"
        elif cause := folder.failure(cell.run):
            state, detail = "failed", cause
        else:
            busy = [one for one in cell.family if folder.is_running(one.run)]
            state = "running" if busy else "waiting"
            detail = ", ".join(
                f"{one.settings['model']} {folder.progress(one.run):.0%}" for one in busy
            )
        rows.append({"run": cell.run, "cell": label, "state": state, "detail": detail})
    return pd.DataFrame(rows)


def cache_usage() -> pd.DataFrame:
    """A row for each thing that kovec has put in the cache: `kind`, `key` and `bytes`."""
    rows = [
        {"kind": kind, "key": entry.key, "bytes": size}
        for entry in cache_entries()
        for kind, size in _sizes(entry).items()
    ]
    return pd.DataFrame(rows, columns=["kind", "key", "bytes"])


def prune_cache(kinds: Collection[str], keep: Sequence[str | Path] = ()) -> int:
    """Delete these kinds, or "all", except what the output folders in `keep` use.

    Returns the bytes freed.
    """
    known = (*SHELVES, "unfinished", "all")
    kinds = [kinds] if isinstance(kinds, str) else kinds
    for kind in (kind for kind in kinds if kind not in known):
        raise KovecError(f"the cache has no kind {kind!r}: choose from {', '.join(known)}")
    cells = [cell for path in keep for cell in OutputFolder(Path(path)).manifest().cells]
    kept = {key for cell in cells for one in cell.family for key in (one.vectors_key, one.corpus)}
    entries = cache_entries()
    # A study that is training needs its corpus for the cells still to come.
    training = any(entry.shelf == "vectors" and _in_use(entry) for entry in entries)
    if training and {"corpora", "all"} & set(kinds):
        notice("A study is training, so the corpora stay.")
    freed = 0
    for entry in entries:
        if entry.key in kept or (training and entry.shelf == "corpora"):
            continue
        with suppress(Timeout), entry.lock():
            for kind, size in _sizes(entry).items():
                if kind in kinds or "all" in kinds:
                    entry.discard_unfinished() if kind == "unfinished" else entry.delete()
                    freed += size
    return freed


def _sizes(entry: CacheEntry) -> dict[str, int]:
    files = {entry.shelf: entry.files(), "unfinished": list(entry.unfinished.rglob("*"))}
    return {
        kind: sum(path.stat().st_size for path in paths if path.is_file())
        for kind, paths in files.items()
        if paths
    }


def _in_use(entry: CacheEntry) -> bool:
    try:
        with entry.lock():
            return False
    except Timeout:
        return True
