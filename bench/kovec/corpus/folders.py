"""The files of a folder or a glob, without those that are no part of its text."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from kovec.corpus.formats.streams import COMPRESSED_ENDINGS, uncompressed
from kovec.errors import KovecError
from kovec.progress import notice

# Whole names, so that license_plates.txt and notice.txt are still text.
_LEFT_OUT_BY_NAME = {
    "a README or licence": (
        r"((?i:read[ _-]?me|licen[cs]e|copying)|NOTICE|AUTHORS|CHANGELOG|CITATION|CONTRIBUTING"
        r"|읽어 ?[보주]세요|라이[선센]스)"
        r"(?i:([._-](ko|kr|kor|ko[_-]kr|en|eng|mit|apache|cc[\w.-]*))?"
        r"(\.(txt|md|markdown|rst|cff|html?|pdf|rtf|docx?|hwpx?))?)"
    ),
    "a backup": r".*(~|\.(?i:bak|swp|wbk))|#.*#",
    "a system file": (
        r"(?i:(eh)?thumbs\.db|desktop\.ini)|~\$.*|.*:Zone\.Identifier|Icon\r|__MACOSX|@eaDir"
        r"|lost\+found|\$RECYCLE\.BIN|System Volume Information"
    ),
    # A Wikimedia dump's index is a list of Korean titles, and would pass for text.
    "an index or checksum list": (
        r".*multistream-index.*|(dumpstatus|dataset_infos?)\.json"
        r"|(?i:.*(md5|sha1|sha256)sums(\.txt|\.json)?|.*\.(md5|sha1|sha256)|_SUCCESS)"
    ),
}
# Data has these endings too, so they mark a backup only beside its original.
_BACKUP_ENDINGS = {".orig", ".old", ".backup", ".save", ".tmp"}
# How each begins. A study.json of the user's own may well be text.
_OWN_FILES = {
    "kovec-model.json": rb"\{",
    "study.json": rb'\{\s*"format": ?\d',
    "study.toml": rb"# kovec train",
}
_MOST_LISTED = 20
_BLOCK = 1 << 20


def files_under(root: Path, pattern: tuple[str, ...]) -> list[Path]:
    """What the parts of a glob match in `root`, by name. A folder stands for all that it holds."""
    search = _Search(root, pattern)
    # Two links may lead to one file.
    files = {file.resolve(): file for file in search.walk(root, pattern)}
    kept = sorted(search.without_copies(files.values()))
    for reason, paths in search.left_out.items():
        names = sorted(str(path.relative_to(root)) for path in paths)
        more = f" and {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
        notice(f"Left out of {root} as {reason}: {', '.join(names[:_MOST_LISTED])}{more}")
    return kept


class _Search:
    def __init__(self, root: Path, pattern: tuple[str, ...]) -> None:
        self.left_out: dict[str, set[Path]] = defaultdict(set)
        self._root = root.resolve()
        self._walked: set[tuple[Path, tuple[str, ...]]] = set()
        # `*.bak` asks for backups.
        self._wanted = _reason_in_name(pattern[-1].replace("*", ""))

    def walk(self, folder: Path, pattern: tuple[str, ...]) -> Iterator[Path]:
        """The glob module passes over a folder that it cannot read, and goes round a loop."""
        real = folder.resolve()
        if (real, pattern) in self._walked:
            return
        self._walked.add((real, pattern))
        step, rest = pattern[0], pattern[1:]
        if step == "**":
            yield from self.walk(folder, rest or ("*",))
            step, rest = "*", pattern
        for path in sorted(folder.iterdir()):
            hidden = path.name.startswith(".") and not step.startswith(".")
            if hidden or not fnmatch(path.name, step) or (rest and path.is_file()):
                continue
            if reason := self._reason_to_leave_out(path, real):
                self.left_out[reason].add(path)
            elif path.is_dir():
                yield from self.walk(path, rest or ("*",))
            else:
                yield path

    def without_copies(self, files: Iterable[Path]) -> Iterator[Path]:
        """Of a file and its compressed copies, the one that is not compressed, or the first."""
        namesakes: dict[Path, Path] = {}
        for file in sorted(files, key=lambda file: (_is_compressed(file), file)):
            if not _is_compressed(file):
                # a.json is packed as a.json.gz, but as a.7z.
                namesakes.setdefault(file.with_suffix(""), file)
                namesakes[file] = file
            elif (namesake := namesakes.setdefault(file.with_suffix(""), file)) != file:
                if _hold_the_same(namesake, file):
                    self.left_out["a compressed copy of a file beside it"].add(file)
                    continue
                notice(f"warning: {namesake} and {file} hold different text, so both are read")
            yield file

    def _reason_to_leave_out(self, path: Path, real_parent: Path) -> str:
        reason = _reason_in_name(path.name)
        # A folder named license may well hold texts about licences.
        if reason not in ("", self._wanted) and (reason == "a system file" or not path.is_dir()):
            return reason
        if not path.exists():
            raise KovecError(f"{path} is a link to {os.path.realpath(path)}, which is not there")
        if path.is_dir() and _is_kovecs_own(path):
            return "a folder that kovec wrote"
        if path.is_dir():
            above = path.resolve() in (*real_parent.parents, *self._root.parents)
            return "a link to a folder above it" if above else ""
        if path.suffix.lower() in _BACKUP_ENDINGS and path.with_suffix("").is_file():
            return "a backup"
        return "" if path.is_file() else "a system file"


def _reason_in_name(name: str) -> str:
    return next((why for why, names in _LEFT_OUT_BY_NAME.items() if re.fullmatch(names, name)), "")


def _is_kovecs_own(folder: Path) -> bool:
    """A saved model, a study's output, or what a stopped `kovec train` left."""
    for name, sign in _OWN_FILES.items():
        if (path := folder / name).is_file():
            with path.open("rb") as file:
                if re.match(sign, file.read(100)):
                    return True
    return False


def _is_compressed(file: Path) -> bool:
    return file.suffix.lower() in COMPRESSED_ENDINGS


def _hold_the_same(first: Path, second: Path) -> bool:
    return all(a == b for a, b in zip(_blocks(first), _blocks(second), strict=True))


def _blocks(file: Path) -> Iterator[bytes]:
    """The last block is empty, so that a file differs from a longer one before it ends."""
    with file.open("rb") as raw, uncompressed(file, raw) as stream:
        while block := stream.read(_BLOCK):
            yield block
    yield b""
