"""Keys that name an artefact by the content it was made from."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

KEY_LENGTH = 16


def make_key(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:KEY_LENGTH]


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def texts_key(texts: Iterable[str]) -> str:
    """As `make_key`, for more texts than memory could hold a second time."""
    digest = hashlib.sha256()
    for text in texts:
        encoded = text.encode("utf-8", "surrogatepass")
        digest.update(b"%d:%b" % (len(encoded), encoded))
    return digest.hexdigest()[:KEY_LENGTH]
