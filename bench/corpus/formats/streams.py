"""A source file as a stream of its uncompressed bytes."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bench.errors import KovecError

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
    ".xz": lzma.open,
}
_UNREAD_SUFFIXES = {".zip", ".tar", ".tgz", ".rar", ".zst", ".lz4"}


@contextmanager
def uncompressed(path: Path, raw: IO[bytes]) -> Iterator[io.BufferedReader]:
    """Decompress the open file `raw` by its name's ending. The block must read it to its end."""
    suffix = path.suffix.lower()
    if _UNREAD_SUFFIXES.intersection(path.suffixes[-2:]):
        raise KovecError(f"{path}: unpack it first; kovec reads gz, bz2, xz and 7z as they are")
    try:
        if suffix == ".7z":
            from bench.corpus.formats.sevenzip import stream_7z

            with stream_7z(path, raw) as stream:
                yield stream
        else:
            yield io.BufferedReader(_DECOMPRESSORS.get(suffix, lambda file: file)(raw), 1 << 16)
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise KovecError(f"{path} is truncated or corrupt: {error}") from error
