"""Looking at what the corpus stages make of a text: its prose, and its tokens."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import chain, compress
from pathlib import Path
from typing import Any

from kovec.corpus.batches import clean_batch, read_batches
from kovec.corpus.cleaning import SeenParagraphs
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.sources import find_files
from kovec.corpus.tokenizers.tokenizer import identify_tokenizer, shared_tokenizer
from kovec.corpus.words.learning import must_learn, taught
from kovec.errors import KovecError
from kovec.processes import ordered_map
from kovec.progress import notice, progress_bar
from kovec.text import normalise

_KOREAN = re.compile("[가-힣]")
# It takes far longer than tokenizing one text does.
_check_tokenizer = cache(identify_tokenizer)


def has_korean(texts: Sequence[str]) -> bool:
    return any(map(_KOREAN.search, texts))


def report_sources_without_korean(paths: Sequence[Path], korean: set[Path]) -> None:
    for path in paths:
        if path not in korean:
            notice(f"warning: {path} has no Korean text in it")


def clean(
    *sources: str | Path, dropped: Counter[str] | None = None, **settings: Any
) -> Iterator[str]:
    """Each paragraph of prose. `settings` are a study's; `dropped` gets what was removed."""
    chosen = CorpusSettings(**settings)
    dropped = Counter() if dropped is None else dropped
    paths = [path for source in sources for path in find_files(str(source))]
    korean: set[Path] = set()
    with progress_bar("Cleaning") as advance, closing(SeenParagraphs()) as seen:
        for batch in ordered_map(clean_batch, read_batches(paths, chosen, dropped, advance)):
            dropped.update(batch.dropped)
            if has_korean(batch.paragraphs):
                korean.add(batch.source)
            new = seen.are_new(batch.digests)
            dropped["duplicate paragraphs"] += new.count(False)
            yield from compress(batch.paragraphs, new) if new else batch.paragraphs
    report_sources_without_korean(paths, korean)


def tokenize(paragraphs: str | Iterable[str], **settings: Any) -> Iterator[list[str]]:
    """The tokens of each sentence, or of each paragraph with `unit`, as training sees them."""
    if listed := settings.get("user_words"):
        if not isinstance(listed, str | Path):
            raise KovecError("user_words: give the path of a file with one word on a line")
        settings["user_words"] = Path(listed).expanduser()
    chosen = CorpusSettings(**settings)
    _check_tokenizer(chosen)
    given = paragraphs.split("\n") if isinstance(paragraphs, str) else paragraphs
    texts: Iterable[str] = map(normalise, given)
    # Phrases and pieces are learnt from these very paragraphs.
    sample = list(filter(None, texts)) if must_learn(chosen) else []
    if must_learn(chosen) and not sample:
        return
    tokenizer = shared_tokenizer(taught(chosen, lambda _: sample))
    for paragraph in sample or texts:
        sentences = tokenizer.number_paragraphs([paragraph])[0].lists()
        if chosen.unit == "sentence":
            yield from sentences
        elif sentences:
            yield list(chain.from_iterable(sentences))
