"""Test sets by name or by path."""

import tomllib
from functools import cache
from itertools import permutations
from pathlib import Path

from pydantic import BaseModel

from bench.downloads import Download
from bench.errors import KovecError, did_you_mean
from bench.locations import data_folder
from bench.scoring.evalset import EvalSet, Item, analogy_set
from bench.scoring.outcomes import Group, Kind, Section
from bench.scoring.set_files import read_set


class ListedSet(BaseModel):
    """An entry of the catalogue: the project's own `file`, or a `url` with its `sha256`."""

    kind: Kind
    items: int
    source: str
    licence: str
    flaws: str
    file: str = ""
    url: str = ""
    sha256: str = ""
    group: Group | None = None

    def fetch(self) -> Path:
        return data_folder("evalsets") / self.file if self.file else self._download().fetch()

    def is_at_hand(self) -> bool:
        return bool(self.file or self._download().find())

    def _download(self) -> Download:
        return Download(self.url, f"sha256:{self.sha256}")


@cache
def listed_sets() -> dict[str, ListedSet]:
    entries = tomllib.loads((data_folder("evalsets") / "catalogue.toml").read_text("utf-8"))
    return {name: ListedSet(**entry) for name, entry in entries.items()}


def load_set(name_or_path: str, *, base: Path = Path(), encoding: str = "utf-8") -> EvalSet:
    """A catalogue's set, downloaded if it has to be, or a file's, named as the file is."""
    if listed := listed_sets().get(name_or_path):
        path = listed.fetch()
        if path.suffix == ".toml":
            return _from_word_pairs(name_or_path, path)
        return read_set(path, name_or_path, group=listed.group, quotable=bool(listed.file))
    path = base / Path(name_or_path).expanduser()
    if not path.is_file():
        hint = did_you_mean(name_or_path, listed_sets()) or "; `kovec sets` lists the names"
        raise KovecError(f"{name_or_path} is neither a test set's name nor a file{hint}")
    return read_set(path, set_name(name_or_path), encoding)


def set_name(name_or_path: str) -> str:
    return Path(name_or_path).name


def _from_word_pairs(name: str, path: Path) -> EvalSet:
    """Every ordering of two pairs of a section, unless its answer is among its inputs."""
    sections: list[tuple[Section, list[Item]]] = []
    for section in tomllib.loads(path.read_text("utf-8"))["section"]:
        pairs = [tuple(pair.split()) for pair in section["pairs"]]
        questions = [first + second for first, second in permutations(pairs, 2)]
        heading = Section(name=section["name"], group=section["group"])
        sections.append((heading, [words for words in questions if words[3] not in words[:3]]))
    return analogy_set(name, sections, quotable=True)
