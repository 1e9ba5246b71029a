"""Reading anyone's word vectors, strictly: a damaged file is an error, never a lower score."""

import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bench.corpus.formats.streams import uncompressed
from bench.embedding import Embedding
from bench.errors import KovecError
from bench.progress import notice, progress_bar
from bench.text import codec, undecodable

VectorFormat = Literal["text", "binary", "fasttext", "gensim"]

_HEADER = re.compile(r"\W*(\d+)[ \t,;]+(\d+)[\s,;]*")
_BINARY_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f\x7f-\xff]")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
# Its magic number. Older files open with six small settings, then the loss and the objective.
_FASTTEXT = re.compile(rb"\xba\x16\x4f\x2f|(..\0\0){6}([\1-\3]\0\0\0){2}", re.DOTALL)

# Where in the file, the word and its numbers.
_Row = tuple[str, str, NDArray[np.float32]]


def read_vectors(
    path: Path, format: VectorFormat | None = None, encoding: str = "utf-8"
) -> Embedding:
    """word2vec, GloVe or fastText. gensim's pickles run code, so they are read only on request."""
    with path.open("rb") as raw, uncompressed(path, raw) as stream:
        format = format or _format_of(path, stream)
    if format in ("fasttext", "gensim"):
        return _read_model(path, format, encoding)
    words: dict[str, str] = {}
    numbers = bytearray()
    size = max(path.stat().st_size, 1)
    with path.open("rb") as raw, uncompressed(path, raw) as stream, progress_bar("Reading") as bar:
        read = _binary_rows if format == "binary" else _text_rows
        try:
            for place, word, row in read(path, stream, encoding):
                if word in words:
                    raise KovecError(f"{path}, {place}: {word} stands at {words[word]} already")
                if not np.isfinite(row).all():
                    raise KovecError(f"{path}, {place}: {word} has NaN or an infinite value")
                words[word] = place
                numbers += row.tobytes()
                if len(words) % 10_000 == 0:
                    bar(raw.tell() / size)
        except UnicodeError as error:
            raise undecodable(path, encoding, "--vector-encoding") from error
    if not numbers:
        raise KovecError(f"{path} holds no vectors")
    vectors = np.frombuffer(numbers, np.float32).reshape(len(words), -1)
    return Embedding(_composed(list(words)), vectors)


def _format_of(path: Path, stream: io.BufferedReader) -> VectorFormat:
    start = stream.peek()
    if _PICKLE.match(start):
        raise KovecError(
            f"{path} is a pickle, as gensim's own files are. Loading one runs code, so if you "
            'trust it, add --format gensim, or in a study format = "gensim"'
        )
    if _FASTTEXT.match(start):
        return "fasttext"
    header = re.match(rb"\d+ (\d+) *\r?\n[^ ]+ ", start)
    if not header:
        return "text"
    # What would be the first vector. As text it is digits, up to the end of its line.
    floats = start[header.end() :][: 4 * int(header[1])]
    line = floats.partition(b"\n")[0]
    is_text = not _BINARY_BYTE.search(line) and not re.search(rb"[\x00-\x08]", floats)
    return "text" if is_text and re.search(rb"\d|nan|inf", line, re.IGNORECASE) else "binary"


def _text_rows(path: Path, stream: io.BufferedReader, encoding: str) -> Iterator[_Row]:
    text = io.TextIOWrapper(stream, codec(encoding))
    lines = ((number, line) for number, line in enumerate(text, 1) if line.strip(" \t\n,;"))
    first = next(lines, (0, ""))
    header = _HEADER.fullmatch(first[1])
    expected, size = map(int, header.groups()) if header else (None, 0)
    found = 0
    for number, line in lines if header or not first[1] else chain([first], lines):
        # Only spaces and tabs part the word from its numbers: a no-break space can be a word.
        word, _, rest = line.replace("\t", " ").strip(" \n").partition(" ")
        cells = (rest.replace(",", ".") if "," in rest else rest).split()
        size = size or len(cells)
        if len(cells) != size or not size:
            wanted = f"{size} numbers" if size else "numbers, with spaces between"
            raise KovecError(
                f"{path}, line {number}: expected a word and {wanted}, found {len(cells)} after "
                f"{word[:40]}"
            )
        try:
            with np.errstate(over="ignore"):
                row = np.array(cells, np.float32)
        except ValueError as error:
            raise KovecError(f"{path}, line {number}: {error}") from error
        yield f"line {number}", word, row
        found += 1
    if expected not in (None, found):
        raise KovecError(f"{path}, line {first[0]}: the header says {expected} words, not {found}")


def _binary_rows(path: Path, stream: io.BufferedReader, encoding: str) -> Iterator[_Row]:
    header = _HEADER.fullmatch(stream.readline(100).decode("latin-1"))
    if not header or int(header[2]) > 1 << 20:
        raise KovecError(f"{path}, line 1: expected the numbers of words and of dimensions")
    expected, size = map(int, header.groups())
    for number in range(1, expected + 1):
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b""):
            word += byte
        floats = stream.read(4 * size)
        if len(floats) < 4 * size:
            raise KovecError(f"{path} is truncated: it ends in word {number} of {expected}")
        yield f"word {number}", word.lstrip(b"\n").decode(encoding), np.frombuffer(floats, "<f4")
    if stream.read(100).strip():
        raise KovecError(f"{path} goes on after the {expected} words that its header gives")


def _read_model(path: Path, format: VectorFormat, encoding: str) -> Embedding:
    from gensim.models.fasttext import load_facebook_vectors
    from gensim.utils import SaveLoad

    notice(f"Reading {path.name}")
    name = str(path.absolute())  # gensim takes a name with a colon in it for an address.
    try:
        loaded = (
            SaveLoad.load(name) if format == "gensim" else load_facebook_vectors(name, encoding)
        )
        model = Embedding.of(getattr(loaded, "wv", loaded))
    except Exception as error:  # Unpickling can raise anything, and fastText's reader asserts.
        kind = (
            "gensim 4 model or KeyedVectors"
            if format == "gensim"
            else "whole, unsupervised fastText model"
        )
        raise KovecError(f"{path} is not a {kind}: {error}") from error
    for row in np.flatnonzero(~np.isfinite(model.vectors.sum(axis=1)))[:1]:
        raise KovecError(f"{path}: {model.words[row]} has NaN or an infinite value")
    return Embedding(_composed(model.words), model.vectors, model.subwords)


def _composed(words: list[str]) -> list[str]:
    """Each word in NFC, as test sets are, unless another word has that spelling already."""
    taken = set(words)
    for row, word in enumerate(words):
        if (composed := unicodedata.normalize("NFC", word)) not in taken:
            words[row] = composed
            taken.add(composed)
    return words
