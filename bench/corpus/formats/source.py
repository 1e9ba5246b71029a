"""What a format's reader is given."""

import io
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.corpus.settings import CorpusSettings
from bench.errors import KovecError
from bench.text import codec

# In characters. MediaWiki refuses pages over 2 MiB, and Namuwiki's longest are about as long.
LONGEST_RECORD = 30_000_000


@dataclass(frozen=True)
class OpenSource:
    path: Path
    stream: io.BufferedReader
    settings: CorpusSettings
    dropped: Counter[str]

    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.stream, codec(self.settings.encoding), "surrogatepass")

    def error(self, problem: str) -> KovecError:
        return KovecError(f"{self.path}: {problem}")
