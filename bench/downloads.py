"""Downloading a file into the cache, or finding it in the mirror."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import pooch
import requests

from bench.cache import CacheEntry
from bench.errors import KovecError
from bench.keys import file_digest, make_key
from bench.progress import progress_bar

# Wikimedia refuses a library's default agent.
HEADERS = {"User-Agent": f"kovec/{version('kovec')} (Korean word-embedding benchmark)"}
TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Download:
    url: str
    # As "sha256:...", or "git:..." for the id of a git blob.
    checksum: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def entry(self) -> CacheEntry:
        return CacheEntry("downloads", make_key(self.checksum))

    def find(self) -> Path | None:
        """The file, where the mirror or the cache has it."""
        cached = self.entry.path / self.name
        mirrored = mirrored_files(self.name)
        for path in [*mirrored, cached]:
            if path.is_file() and self._matches(path):
                return path
        if mirrored:
            raise KovecError(f"{mirrored[0]} in KOVEC_MIRROR fails its checksum, {self.checksum}")
        return None

    def fetch(self) -> Path:
        if found := self.find():
            return found
        with self.entry.locked(f"Waiting for another kovec that is downloading {self.name}"):
            if not self.find():
                with self.entry.build() as folder:
                    self._download(folder)
        return self.entry.path / self.name

    def _matches(self, path: Path) -> bool:
        algorithm, _, digest = self.checksum.partition(":")
        if algorithm == "git":
            content = path.read_bytes()
            return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == digest
        return file_digest(path, algorithm) == digest

    def _download(self, folder: Path) -> None:
        pooch.get_logger().setLevel("WARNING")
        with progress_bar(f"Downloading {self.name}") as advance:
            downloader = pooch.HTTPDownloader(
                progressbar=_PoochProgress(advance), headers=HEADERS, timeout=TIMEOUT_SECONDS
            )
            try:
                pooch.retrieve(self.url, None, self.name, folder, downloader=downloader)
            except requests.RequestException as error:
                raise unreachable(self.url, error) from error
        if not self._matches(folder / self.name):
            raise KovecError(f"{self.url} fails its checksum, {self.checksum}")


def mirrored_files(pattern: str) -> list[Path]:
    mirror = os.environ.get("KOVEC_MIRROR")
    if not mirror:
        return []
    folder = Path(mirror).expanduser()
    if not folder.is_dir():
        raise KovecError(f"KOVEC_MIRROR names {mirror}, which is not a folder")
    return sorted(folder.rglob(pattern))


def unreachable(url: str, error: requests.RequestException) -> KovecError:
    response = error.response
    cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
    return KovecError(
        f"cannot download {url} ({cause}). Without a network, put the file in a folder and name "
        "that folder in KOVEC_MIRROR"
    )


class _PoochProgress:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self.total = self._done = 0
        self._advance = advance

    def update(self, size: int) -> None:
        self._done += size
        self._advance(min(self._done / self.total, 1) if self.total else 0)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass
