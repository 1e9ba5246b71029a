"""Preparing a corpus once, in the cache."""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from kovec.cache import CacheEntry
from kovec.corpus.batches import TokenBatch, read_batches, sample_paragraphs, tokenize_batch
from kovec.corpus.cleaning import SeenParagraphs
from kovec.corpus.encoded import (
    COUNTS_FILE,
    DOCUMENTS_FILE,
    IDS_FILE,
    LEXICON_FILE,
    OFFSETS_FILE,
    WORDS_FILE,
    with_lexicon,
)
from kovec.corpus.formats.reading import format_by_name
from kovec.corpus.prose import has_korean, report_sources_without_korean
from kovec.corpus.settings import FORMATS, TOKENIZERS, CorpusSettings, Unit
from kovec.corpus.sharing import LAYOUT_FILE, cut_share, layout_rows
from kovec.corpus.sources import Source
from kovec.corpus.statistics import CorpusStatistics, Losses, SourceRecord
from kovec.corpus.tokenizers.tokenizer import identify_tokenizer, tokenizer_key
from kovec.corpus.words.learning import must_learn, taught, with_user_words
from kovec.errors import KovecError
from kovec.keys import make_key
from kovec.processes import ordered_map
from kovec.progress import counted, notice, progress_bar

_STATISTICS_FILE = "statistics.json"

_RENUMBERED_AT_ONCE = 1 << 22
_SHOWN = 20
_FEW_DOCUMENTS = 20


class CorpusRecipe:
    """Sources and settings: all that a corpus is made from."""

    def __init__(self, sources: Sequence[Source], settings: CorpusSettings) -> None:
        self.sources = list(sources)
        self._ignored = TOKENIZERS[settings.tokenizer].ignores
        usual = {name: getattr(CorpusSettings, name) for name in self._ignored}
        self.settings = with_user_words(replace(settings, **usual))
        self.analyser = identify_tokenizer(settings)

    @cached_property
    def key(self) -> str:
        digests = [source.sha256 for source in self.sources]
        named = (format_by_name(source.path, self.settings) for source in self.sources)
        formats = sorted({(name, FORMATS[name].version) for name in named if name})
        return make_key("corpus", digests, formats, tokenizer_key(self.settings))

    @property
    def entry(self) -> CacheEntry:
        return CacheEntry("corpora", self.key)

    @property
    def recorded_settings(self) -> dict[str, bool | int | float | str]:
        own_dictionary = self.analyser["dictionary"] if self.settings.dictionary else "default"
        values, path = self.settings.values(), self.settings.user_words
        return {name: values[name] for name in values if name not in self._ignored} | {
            "dictionary": own_dictionary,
            "user_words": path.name if path else "none",
        }

    def tokenizing(self) -> CorpusSettings:
        """The settings, with whatever is learnt from the text. For that, it is prepared."""
        if not must_learn(self.settings):
            return self.settings
        self.prepare()
        return with_lexicon(self.settings, self.entry.path)

    def cached_statistics(self) -> CorpusStatistics | None:
        if not self.entry.exists():
            return None
        stored = (self.entry.path / _STATISTICS_FILE).read_bytes()
        return CorpusStatistics.model_validate_json(stored)

    def prepare(self) -> CorpusStatistics:
        with self.entry.locked("Waiting for another kovec that is preparing this corpus"):
            if statistics := self.cached_statistics():
                return statistics
            with self.entry.build() as folder:
                statistics = self._encode(folder)
                (folder / _STATISTICS_FILE).write_text(statistics.model_dump_json(), "utf-8")
            return statistics

    def _encode(self, folder: Path) -> CorpusStatistics:
        started, own_time = time.perf_counter(), time.process_time()
        paths = [source.path for source in self.sources]
        dropped: Counter[str] = Counter()
        latin: Counter[str] = Counter()
        korean: set[Path] = set()
        documents, tokenized, lost, latin_total, working, analysing = 0, 0, 0, 0, 0.0, 0.0
        form = self.recorded_settings.get("tokens", self.settings.tokenizer)
        settings = taught(self.settings, partial(sample_paragraphs, paths, self.settings))
        if must_learn(self.settings):
            (folder / LEXICON_FILE).write_text(json.dumps(asdict(settings.lexicon)))
        with (
            (folder / IDS_FILE).open("w+b") as ids,
            (folder / OFFSETS_FILE).open("wb") as offsets,
            (folder / DOCUMENTS_FILE).open("wb") as document_bounds,
            (folder / LAYOUT_FILE).open("wb") as layout,
            closing(SeenParagraphs()) as seen,
            progress_bar(f"Preparing {form} tokens") as advance,
        ):
            writer = _CorpusWriter(ids, offsets, document_bounds, self.settings.unit)
            for batch in self._batches(settings, dropped, advance):
                layout.write(layout_rows(batch).tobytes())
                new = seen.are_new(batch.digests)
                writer.add(batch, new)
                dropped.update(batch.dropped, **{"duplicate paragraphs": new.count(False)})
                documents += batch.documents
                tokenized += batch.made
                lost += batch.lost
                latin.update(batch.latin)
                latin_total += batch.latin_total
                working += batch.seconds
                analysing += batch.analyser_seconds
                if has_korean(batch.words):
                    korean.add(batch.source)
            if not writer.tokens:
                raise KovecError(f"there is no Korean text in {', '.join(map(str, paths))}")
            words, counts = writer.finish(folder)
        if settings.share == 1:
            report_sources_without_korean(paths, korean)
        elif documents < _FEW_DOCUMENTS:
            notice(
                f"warning: a share of {settings.share:g} is only {counted(documents, 'document')}, "
                "so it may be far from that share of the text"
            )
        for source in self.sources:
            source.check_unchanged()
        values, how_many = np.unique(counts, return_counts=True)
        losses = Losses(
            tokens=lost,
            share=lost / max(tokenized, 1),
            latin=latin_total,
            commonest=latin.most_common(_SHOWN),
        )
        phrases = set(map("_".join, settings.lexicon.pairs))
        joined = ((word, int(counts[at])) for at, word in enumerate(words) if word in phrases)
        return CorpusStatistics(
            key=self.key,
            sources=[
                SourceRecord(name=source.path.name, sha256=source.sha256, size=source.size)
                for source in self.sources
            ],
            settings=self.recorded_settings,
            analyser=self.analyser,
            documents=documents,
            paragraphs=writer.paragraphs,
            sentences=writer.sentences,
            tokens=writer.tokens,
            dropped=dict((+dropped).most_common()),
            frequencies=list(zip(values.tolist(), how_many.tolist(), strict=True)),
            commonest=list(zip(words[:_SHOWN], counts[:_SHOWN].tolist(), strict=True)),
            seconds=time.perf_counter() - started,
            analyser_share=analysing / (working + time.process_time() - own_time),
            losses=losses if lost else None,
            phrases=len(phrases),
            commonest_phrases=list(islice(joined, _SHOWN)) if phrases else [],
        )

    def _batches(
        self, settings: CorpusSettings, dropped: Counter[str], advance: Callable[[float], None]
    ) -> Iterator[TokenBatch]:
        # What is learnt from a share, and which of its paragraphs repeat, the whole cannot tell.
        if settings.share < 1 and not (must_learn(self.settings) or settings.drop_duplicates):
            whole = CorpusRecipe(self.sources, replace(settings, share=1.0))
            prepared = whole.cached_statistics()
            if prepared and (whole.entry.path / LAYOUT_FILE).is_file():
                return cut_share(whole.entry.path, prepared.documents, settings.share)
        paths = [source.path for source in self.sources]
        return ordered_map(tokenize_batch, read_batches(paths, settings, dropped, advance))


class _CorpusWriter:
    """Numbers words as they come, and by falling frequency at the end."""

    def __init__(
        self, ids: IO[bytes], offsets: IO[bytes], documents: IO[bytes], unit: Unit
    ) -> None:
        self.tokens = self.sentences = self.paragraphs = 0
        self._ids, self._offsets, self._documents, self._unit = ids, offsets, documents, unit
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._counts = np.zeros(0, np.int64)
        for bounds in (offsets, documents):
            bounds.write(np.int64(0).tobytes())

    def add(self, batch: TokenBatch, kept_paragraphs: list[bool] | None = None) -> None:
        ids, lengths, owners = batch.ids, batch.sentence_lengths, batch.paragraph_of_sentence
        if kept_paragraphs:
            kept = np.array(kept_paragraphs)[owners]
            ids, lengths, owners = ids[np.repeat(kept, lengths)], lengths[kept], owners[kept]
        numbers = np.fromiter(map(self._numbers.__getitem__, batch.words), np.int32)
        if len(self._numbers) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(self._numbers)))
        self._counts[numbers] += np.bincount(ids, minlength=len(numbers))
        ends = self.tokens + np.cumsum(lengths)
        ends_paragraph = np.diff(owners, append=-1) != 0
        ends_document = np.diff(batch.document_of_paragraph[owners], append=-1) != 0
        self._documents.write(ends[ends_document].tobytes())
        self._ids.write(numbers[ids].tobytes())
        self._offsets.write((ends if self._unit == "sentence" else ends[ends_paragraph]).tobytes())
        self.tokens += len(ids)
        self.sentences += len(lengths)
        self.paragraphs += int(ends_paragraph.sum())

    def finish(self, folder: Path) -> tuple[list[str], NDArray[np.int64]]:
        words = list(self._numbers)
        order = np.argsort(-self._counts[: len(words)], kind="stable")
        renumbered = np.argsort(order).astype(np.int32)
        self._ids.seek(0)
        while block := self._ids.read(4 * _RENUMBERED_AT_ONCE):
            self._ids.seek(-len(block), 1)
            self._ids.write(renumbered[np.frombuffer(block, np.int32)].tobytes())
        words, counts = [words[number] for number in order], self._counts[order]
        np.save(folder / COUNTS_FILE, counts)
        (folder / WORDS_FILE).write_text("\n".join(words), encoding="utf-8", newline="\n")
        return words, counts
