"""The cleaned text of sources, before any tokenizing."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress
from pathlib import Path

from bench.corpus.batches import clean_batch, read_batches
from bench.corpus.duplicates import SeenParagraphs
from bench.corpus.settings import CorpusSettings
from bench.processes import ordered_map
from bench.progress import notice, progress_bar

_KOREAN = re.compile("[가-힣]")


def has_korean(texts: Sequence[str]) -> bool:
    return any(map(_KOREAN.search, texts))


def report_sources_without_korean(paths: Sequence[Path], korean: set[Path]) -> None:
    for path in paths:
        if path not in korean:
            notice(f"warning: {path} has no Korean text in it")


def read_prose(
    paths: Sequence[Path], settings: CorpusSettings, dropped: Counter[str]
) -> Iterator[str]:
    korean: set[Path] = set()
    with progress_bar("Cleaning") as advance, closing(SeenParagraphs()) as seen:
        for batch in ordered_map(clean_batch, read_batches(paths, settings, dropped, advance)):
            dropped.update(batch.dropped)
            if has_korean(batch.paragraphs):
                korean.add(batch.source)
            if settings.drop_duplicates:
                new = seen.are_new(batch.digests)
                dropped["duplicate paragraphs"] += new.count(False)
                yield from compress(batch.paragraphs, new)
            else:
                yield from batch.paragraphs
    report_sources_without_korean(paths, korean)
