"""A file as a stream of its uncompressed bytes. One that no reader takes is refused by name."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

from kovec.errors import KovecError

_BLOCK = 1 << 16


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
COMPRESSED_ENDINGS = {*_DECOMPRESSORS, ".7z"}


@contextmanager
def uncompressed(path: Path, raw: IO[bytes]) -> Iterator[io.BufferedReader]:
    """Decompress the open file `raw` by its name's ending. The block must read it to its end.

    A file of a kind that no reader takes is refused by name, whether it is compressed or not.
    """
    compression = _checked_compression(path, raw)
    try:
        with _decompressed(path, raw, compression) as stream:
            if compression:
                if _compression_of(stream.peek()):
                    raise KovecError(f"{path} is compressed twice: unpack it first")
                _refuse_foreign(path, stream.peek(), "holds")
            yield stream
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise KovecError(f"{path} is truncated or corrupt: {error}") from error


def _checked_compression(path: Path, raw: IO[bytes]) -> str:
    """The compression's ending, or an empty string. The name and the content must agree on it."""
    start = raw.read(_BLOCK)
    raw.seek(0)
    ending = path.suffix.lower().replace(".tgz", ".gz")
    if found := _compression_of(start):
        if found != ending:
            raise KovecError(f"{path} is compressed as {found[1:]}: rename it to end in {found}")
        return found
    _refuse_foreign(path, start)
    if ending in COMPRESSED_ENDINGS:
        raise KovecError(
            f"{path} is truncated or corrupt, or is not compressed at all. If a browser unpacked "
            f"it as it came, take {path.suffix} off its name"
        )
    return ""


def _decompressed(
    path: Path, raw: IO[bytes], compression: str
) -> AbstractContextManager[io.BufferedReader]:
    if compression == ".7z":
        from kovec.corpus.formats.sevenzip import stream_7z

        return stream_7z(path, raw)
    decompress = _DECOMPRESSORS.get(compression, lambda file: file)
    return nullcontext(io.BufferedReader(decompress(raw), _BLOCK))


_COMPRESSIONS = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    ".xz": rb"\xfd7zXZ\0",
    ".7z": rb"7z\xbc\xaf\x27\x1c",
}

_SAVE_AS_TEXT = "save its text as .txt, or its table as .csv"
_SAVE_AS_TABLE = "save it as .xlsx or as CSV"
_UNPACK = "unpack it first; kovec reads gz, bz2, xz and 7z as they are"
_LEAVE_OUT = "it holds no text, so leave it out"
_EXPORT = "export what it holds to a text file"

# Two containers hold most office formats. The names of the parts inside tell which it is.
_OLE = rb"\xd0\xcf\x11\xe0"
_ZIP = rb"PK(\x03\x04|\x05\x06|\x07\x08)"
_OFFICE_ZIP = rb"PK\x03\x04.{26}(?=\[Content_Types\]|(_rels|docProps|customXml|word|ppt|xl)/)"
_TYPED_ZIP = rb"PK\x03\x04.{26}mimetype.{0,200}?"


def _ole_with(part: str) -> bytes:
    return _OLE + b".*" + part.encode("utf-16-le")


# What a file is, what to do, and how it begins. The first that matches is taken. Signature
# libraries go by as little as two letters, and take a text that begins with MZ세대 for a program.
_KINDS: dict[str, tuple[str, bytes]] = {
    "an HWP (한글) document": (
        _SAVE_AS_TEXT,
        rb"HWP Document File V|%b|%bhwp\+zip" % (_ole_with("HwpSummary"), _TYPED_ZIP),
    ),
    "a Word document": (
        _SAVE_AS_TEXT,
        rb"%b|%b.*word/[a-z_]" % (_ole_with("WordDocument"), _OFFICE_ZIP),
    ),
    "a PowerPoint file": (
        _SAVE_AS_TEXT,
        rb"%b|%b.*ppt/[a-z_]" % (_ole_with("PowerPoint"), _OFFICE_ZIP),
    ),
    "an old Excel workbook (.xls)": (_SAVE_AS_TABLE, _ole_with("Workbook")),
    "an Office file with a password": ("save it without one", _ole_with("EncryptedPackage")),
    "a Windows thumbnail cache (Thumbs.db)": (_LEAVE_OUT, _ole_with("Catalog")),
    "an OpenDocument spreadsheet": (_SAVE_AS_TABLE, _TYPED_ZIP + rb"opendocument\.spreadsheet"),
    "an OpenDocument file": (_SAVE_AS_TEXT, _TYPED_ZIP + b"opendocument"),
    "an EPUB book": (_SAVE_AS_TEXT, _TYPED_ZIP + b"epub"),
    "an RTF document": (_SAVE_AS_TEXT, rb"\{\\rtf1"),
    "a PDF document": (_SAVE_AS_TEXT, rb"%PDF-\d"),
    "an old Office or HWP file": (_SAVE_AS_TEXT, _OLE),
    "a zip archive": (_UNPACK, rb"(?!%b)%b" % (_OFFICE_ZIP, _ZIP)),
    "a tar archive": (_UNPACK, rb".{257}ustar(\0|  \0)"),
    "a RAR archive": (_UNPACK, rb"Rar!\x1a\x07"),
    "an ALZip archive": (_UNPACK, rb"ALZ\x01|EGGA\0\x01"),
    "a Zstandard file": (_UNPACK, rb"\x28\xb5\x2f\xfd"),
    "an LZ4 file": (_UNPACK, rb"\x04\x22\x4d\x18"),
    "a PNG image": (_LEAVE_OUT, rb"\x89PNG"),
    "a JPEG image": (_LEAVE_OUT, rb"\xff\xd8\xff"),
    "a GIF image": (_LEAVE_OUT, rb"GIF8[79]a.{0,6}[\0-\x08]"),
    "an image": (_LEAVE_OUT, rb"BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|\0.{3}ftyp(hei|avif)"),
    "sound or video": (
        _LEAVE_OUT,
        rb"ID3[\x02-\x04]|(OggS|fLaC)\0|RIFF.{4}(WAVE|AVI )|\0.{3}ftyp|\x1a\x45\xdf\xa3",
    ),
    "a program": (_LEAVE_OUT, rb"\x7fELF|MZ.[\0\x01].{58}\0\0"),
    "a Windows shortcut": ("give the file that it leads to", rb"L\0\0\0\x01\x14\x02\0"),
    "a macOS folder record": (_LEAVE_OUT, rb"\0\0\0\x01Bud1|\0\x05\x16\x07"),
    "an SQLite database": (_EXPORT, rb"SQLite format 3\0"),
    "a NumPy array": (_EXPORT, rb"\x93NUMPY"),
    "an HDF5 file": (_EXPORT, rb"\x89HDF\r\n"),
    "an Arrow table": (_EXPORT, rb"ARROW1\0\0|\xff{4}..\0\0\x10\0\0\0"),
    "a Git LFS pointer, not the file itself": (
        "run `git lfs pull` in its repository, or download the file itself",
        rb"(\xef\xbb\xbf)?version https://git-lfs\.github\.com/spec/",
    ),
    "a web page (HTML)": (
        "if it came in place of a download, get the file itself by its raw or download link; "
        f"otherwise {_SAVE_AS_TEXT}",
        # In a file of vectors, <html> may be the first word.
        rb"(?i)(\xef\xbb\xbf)?(?>(\s|<\?xml[^>]*>|<!--.*?-->)*)"
        rb"<(!doctype\s+html|html|head|body|meta|script)(\s|>(?![ \t]-?\d))",
    ),
}
# A large container may list its parts only at its end. Its name then tells what it is.
_KINDS_BY_ENDING = {
    ".hwp .hwpx": "an HWP (한글) document",
    ".doc .docx": "a Word document",
    ".ppt .pptx": "a PowerPoint file",
    ".xls": "an old Excel workbook (.xls)",
    ".db": "a Windows thumbnail cache (Thumbs.db)",
}


def _compression_of(start: bytes) -> str:
    """The ending that goes with the compression of a file that begins so, if it has one."""
    return next((ending for ending, sign in _COMPRESSIONS.items() if re.match(sign, start)), "")


def _refuse_foreign(path: Path, start: bytes, verb: str = "is") -> None:
    kind = next((kind for kind, (_, sign) in _KINDS.items() if re.match(sign, start, re.S)), "")
    if kind in ("an old Office or HWP file", "a zip archive"):
        ending = path.suffix.lower()
        if (kind, ending) == ("a zip archive", ".xlsx"):
            return
        kind = next((k for ends, k in _KINDS_BY_ENDING.items() if ending in ends.split()), kind)
    if kind:
        raise KovecError(f"{path} {verb} {kind}: {_KINDS[kind][0]}")
