"""Finding the files that a path, a folder, a glob or a catalogue name stands for."""

import glob
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from bench.corpus.catalogue import catalogue, fetch_corpus
from bench.corpus.wikimedia import known_dump
from bench.errors import KovecError, did_you_mean
from bench.keys import file_digest
from bench.progress import notice

# Wikimedia puts these beside a dump. The index is a list of Korean titles, and would pass for text.
_DUMP_COMPANION = re.compile(r"multistream-index|(md5|sha1)sums\.(txt|json)$|^dumpstatus\.json$")


@dataclass(frozen=True)
class Source:
    path: Path
    sha256: str
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        return cls(path, file_digest(path), status.st_size, status.st_mtime_ns)

    def check_unchanged(self) -> None:
        status = self.path.stat()
        if (status.st_size, status.st_mtime_ns) != (self.size, self.modified):
            raise KovecError(f"{self.path} changed while it was being read: run again")


def find_files(entry: str, base: Path = Path()) -> list[Path]:
    """The files of one entry, by name. A catalogue name is downloaded if it has to be."""
    if is_catalogued(entry):
        return fetch_corpus(entry)
    path = base / Path(entry).expanduser()
    if path.is_file():
        return [path]
    # The folders that exist are taken as they are spelled, even with [ ] in their names.
    root = next((folder for folder in path.parents if folder.is_dir()), path.parent)
    # Path.glob would match hidden files.
    matches = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    files: set[Path] = set()
    for match in [path] if path.is_dir() else [root / name for name in matches]:
        inside = (file for file in match.rglob("*") if not _is_hidden(file.relative_to(match)))
        files.update(inside if match.is_dir() else [match])
    found = sorted(f for f in files if f.is_file() and not _DUMP_COMPANION.search(f.name))
    if not found:
        raise KovecError(f"no file matches {path}{did_you_mean(entry, catalogue())}")
    return found


def find_sources(entries: Sequence[str], base: Path = Path()) -> list[Source]:
    """The entries in their order. One entry's files go by digest, so renaming changes nothing."""
    sources = [
        source
        for entry in entries
        for source in sorted(map(Source.of, find_files(entry, base)), key=lambda s: s.sha256)
    ]
    times = Counter(source.sha256 for source in sources)
    for digest, path in {source.sha256: source.path for source in sources}.items():
        if times[digest] > 1:
            notice(f"warning: the text of {path} is in the corpus {times[digest]} times")
    return sources


def is_catalogued(entry: str) -> bool:
    return entry.partition("@")[0] in catalogue()


def needs_download(entry: str) -> bool:
    name, _, date = entry.partition("@")
    listed = catalogue().get(name, {})
    if listed.get("kind") != "wikimedia":
        return False
    shards = known_dump(listed["address"], listed["wiki"], date or None)[: listed.get("shards")]
    return not shards or not all(shard.find() for shard in shards)


def pin_dump_date(entry: str, file_names: Sequence[str]) -> str:
    """`kowiki` as `kowiki@20260101`, where one of these files is of that dump."""
    if wiki := catalogue().get(entry, {}).get("wiki"):
        for name in file_names:
            if dated := re.match(rf"{wiki}-(\d{{8}})-pages", name):
                return f"{entry}@{dated[1]}"
    return entry


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(".") for part in relative.parts)
