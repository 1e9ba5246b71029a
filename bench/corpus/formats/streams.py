"""A source file as a stream of its uncompressed bytes."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from bench.errors import KovecError

_BLOCK = 1 << 16
_UNREAD_SUFFIXES = {".zip", ".tar", ".tgz", ".rar", ".zst", ".lz4"}


class _Streams(io.RawIOBase):
    """Compressed streams, one after another.

    bz2.open and lzma.open take a damaged later stream for the end of the file, in silence.
    """

    def __init__(self, decompressor: Callable[[], Any], raw: IO[bytes]) -> None:
        self._new, self._raw = decompressor, raw
        self._stream = decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            if self._stream.eof:
                # xz may pad its streams with zeros.
                block = self._stream.unused_data.lstrip(b"\0")
                while not block and (more := self._raw.read(_BLOCK)):
                    block = more.lstrip(b"\0")
                if not block:
                    return 0
                self._stream = self._new()
            elif not self._stream.needs_input:
                block = b""
            elif not (block := self._raw.read(_BLOCK)):
                raise EOFError("it ends in the middle of a compressed stream")
            data = self._stream.decompress(block, len(buffer))
        buffer[: len(data)] = data
        return len(data)


_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".bz2": partial(_Streams, bz2.BZ2Decompressor),
    ".gz": gzip.open,
    ".xz": partial(_Streams, lzma.LZMADecompressor),
}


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
            yield io.BufferedReader(_DECOMPRESSORS.get(suffix, lambda file: file)(raw), _BLOCK)
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise KovecError(f"{path} is truncated or corrupt: {error}") from error
