"""Outside vectors and pretrained models as rows of a study. They go into the cache once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any, get_args

from kovec.cache import CacheEntry
from kovec.corpus.settings import CorpusSettings
from kovec.encoders.base import ENCODERS, Encoder
from kovec.encoders.files.reading import vector_files
from kovec.encoders.lookup import usual_lookup
from kovec.encoders.pooling import USUAL_POOLING, Pooling
from kovec.encoders.postprocessing import check_dimensions
from kovec.encoders.pretrained import PretrainedEncoder
from kovec.encoders.pretrained.settings import PretrainedSettings
from kovec.encoders.static import StaticEncoder
from kovec.encoders.vocabulary import plain_vocabulary
from kovec.errors import KovecError
from kovec.keys import file_digest, make_key
from kovec.models.base import Cost
from kovec.running.cells import Cell, OutsideCell
from kovec.running.job import new_record
from kovec.store.encoders import encoder_digest, state_of, store_encoder, stored_record
from kovec.store.folder import OutputFolder
from kovec.store.records import CellRecord
from kovec.study.opening import load, open_pretrained
from kovec.study.schema import VectorsBlock, listed

# Raise it when a change reads other vectors from the same file.
_VERSION = 3
# The keys for word vectors. Cells that differ only in the second kind share one reading.
_OF_USE = StaticEncoder.settings_of_use
_OF_READING = ("tokenizer", "tokens", "vocab_size")
_LIBRARY_BYTES = 600_000_000


@dataclass(kw_only=True)
class PretrainedCell(OutsideCell):
    encodes_slowly = True

    weight_bytes: int = 0

    def cost(self) -> Cost:
        return Cost(seconds=10, memory=_LIBRARY_BYTES + 2 * self.weight_bytes)


@dataclass
class OutsideVectors:
    block: VectorsBlock
    base: Path

    def cells(self, out: OutputFolder) -> list[Cell]:
        """One for each way to use them. A file is read only if nothing has recorded its shape."""
        if not self._file and isinstance(self._opened, PretrainedEncoder):
            self._refuse_all_but(PretrainedSettings.model_fields, "a pretrained model")
            uses = self._uses(PretrainedSettings.model_fields, {})
            return [self._pretrained_cell(self._opened.used_as(use), out) for use in uses]
        has_words = self._file or isinstance(self._opened, StaticEncoder)
        if not (self._file or self._can_be_cached):
            self._refuse_all_but(_OF_READING if has_words else (), "a model that cannot be saved")
            record = self._shape(self._opened, make_key("in memory", self.block.label))
            return [OutsideCell(record=record, held=self._opened)]
        if not has_words:
            self._refuse_all_but((), "a model without word vectors")
            return [OutsideCell(record=self._known_shape(out), store=self._store)]
        self._refuse_all_but([*_OF_READING, *_OF_USE], "word vectors")
        return self._word_cells(self._known_shape(out))

    def _word_cells(self, shape: CellRecord) -> list[Cell]:
        settings: dict[str, Any] = {n: v for n, v in shape.settings.items() if n not in _OF_USE}
        if "subwords" in (self.block.lookup or []) and "buckets" not in settings:
            raise KovecError(
                f"lookup: subwords needs a fastText model, and {self.block.label} is none"
            )
        opened = None if self._file else self._opened
        tokenizing = getattr(opened, "tokenizing", None) or CorpusSettings(
            settings["tokenizer"], settings["tokens"]
        )
        usual = {
            "lookup": getattr(opened, "lookup", None) or usual_lookup("buckets" in settings),
            "pooling": getattr(opened, "pooling", USUAL_POOLING),
        }
        key, cells = self._entry.key, list[Cell]()
        for use in self._uses(_OF_USE, usual):
            if use["pooling"] not in (known := get_args(Pooling)):
                raise KovecError(
                    f"pooling: word vectors take {', '.join(known)}, and not {use['pooling']}"
                )
            top, size = use.get("remove_top", 0), use.get("reduce_to", 0)
            check_dimensions(settings["vector_size"], top, size)
            changed = [(n, v) for n, v in use.items() if v and v != usual.get(n) and n != "lookup"]
            own = {"run": make_key(key, use["lookup"], *changed), "settings": settings | use}
            record = shape.model_copy(update=own | {"shared_vectors": key})
            cells.append(
                OutsideCell(record=record, tokenizing=tokenizing.for_texts(), store=self._store)
            )
        return cells

    def _pretrained_cell(self, encoder: PretrainedEncoder, out: OutputFolder) -> Cell:
        # The cache holds only the way to its files, so a folder that has moved is another.
        place = "" if encoder.files.on_hub else str(encoder.files.folder)
        entry = CacheEntry("vectors", make_key(encoder.key, place, self.block.label))
        record = _recorded(out, entry)
        if not record:
            # A copy loads the weights, so that they are not held here. It also tries the settings.
            size = len(replace(encoder).encode(""))
            settings = {
                "model": self.block.label,
                "vector_size": size,
                **encoder.settings.changed(),
            }
            record = CellRecord(run=entry.key, corpus="", settings=settings, vocabulary=0)
        store = partial(_store, entry, self.block.label, lambda: (record, encoder))
        return PretrainedCell(record=record, store=store, weight_bytes=encoder.size_bytes)

    def _uses(self, names: Iterable[str], usual: dict[str, Any]) -> list[dict[str, Any]]:
        """Each combination of the block's values for these settings."""
        axes = {name: listed(given) for name, given in self.block.axes().items() if name in names}
        return [usual | dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def _refuse_all_but(self, names: Iterable[str], kind: str) -> None:
        every = [*_OF_READING, *_OF_USE, *PretrainedSettings.model_fields]
        for name in (name for name in self.block.axes() if name in every and name not in names):
            raise KovecError(f"{name} does not apply to {kind}, as {self.block.label} is")

    def _known_shape(self, out: OutputFolder) -> CellRecord:
        return _recorded(out, self._entry) or self._store()

    @cached_property
    def _source(self) -> Any:
        return (
            self.base / Path(self.block.path).expanduser() if self.block.path else self.block.model
        )

    @property
    def _file(self) -> Path | None:
        return self._source if self.block.path and self._source.is_file() else None

    @property
    def _can_be_cached(self) -> bool:
        return type(self._opened) in ENCODERS.values() and state_of(self._opened) is not None

    @cached_property
    def _opened(self) -> Encoder:
        """For what is not a file. A file's vectors are not held once they are in the cache."""
        return self._open()

    @cached_property
    def _entry(self) -> CacheEntry:
        content: Any
        if self._file:
            files = vector_files(self._file, self.block.format, self.block.encoding)
            content = list(map(file_digest, files))
        else:
            content = encoder_digest(self._opened), self._opened.state().config
        how = self.block.model_dump(
            include={"format", "encoding", *_OF_READING}, exclude_defaults=True
        )
        return CacheEntry("vectors", make_key(_VERSION, content, self.block.label, how))

    def _store(self) -> CellRecord:
        def read() -> tuple[CellRecord, Encoder]:
            encoder = self._open() if self._file else self._opened
            return self._shape(encoder, self._entry.key), encoder

        return _store(self._entry, self.block.label, read)

    def _open(self) -> Encoder:
        block = self.block
        if block.path and (pretrained := open_pretrained(block.path, self.base)):
            return pretrained
        if block.path and not self._source.exists() and self._source.parent.name != "runs":
            raise KovecError(f"there is no file {self._source}")
        encoder = load(self._source, block.format, block.encoding)
        if not isinstance(encoder, StaticEncoder):
            return encoder
        given = block.model_dump(include={"tokenizer", "tokens"}, exclude_none=True)
        kept = encoder.embedding.first(block.vocab_size)
        own = encoder.tokenizing or CorpusSettings(tokens=plain_vocabulary(kept, block.tokens).form)
        return replace(encoder, embedding=kept, tokenizing=replace(own, **given))

    def _shape(self, encoder: Encoder, key: str) -> CellRecord:
        settings: dict[str, Any] = {"model": self.block.label}
        words = 0
        if isinstance(encoder, StaticEncoder) and (own := encoder.tokenizing):
            words, size = encoder.embedding.vectors.shape
            settings = {
                "tokenizer": own.tokenizer,
                "tokens": own.tokens,
                **settings,
                "vector_size": size,
            }
            if subwords := encoder.embedding.subwords:
                settings["buckets"] = subwords.scheme.buckets
        return CellRecord(run=key, corpus="", settings=settings, vocabulary=words)


def _recorded(out: OutputFolder, entry: CacheEntry) -> CellRecord | None:
    return next((cell for cell in out.cells() if cell.vectors_key == entry.key), None)


def _store(
    entry: CacheEntry, label: str, read: Callable[[], tuple[CellRecord, Encoder]]
) -> CellRecord:
    with entry.locked(f"Waiting for another kovec that is using {label}"):
        if not entry.exists():
            cell, encoder = read()
            store_encoder(entry, new_record(cell, encoder), encoder)
        return stored_record(entry.path).cell
