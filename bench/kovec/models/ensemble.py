"""Several models' word vectors side by side. See docs/ensembles.md."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from kovec.corpus.encoded import EncodedCorpus
from kovec.corpus.settings import CorpusSettings, TokenForm
from kovec.encoders.base import UNKNOWN, Encoder
from kovec.encoders.embedding import Embedding, dense, unit_rows
from kovec.encoders.lookup import Lookup, look_up
from kovec.encoders.postprocessing import Centring, check_dimensions, principal_axes
from kovec.encoders.static import StaticEncoder
from kovec.encoders.subwords import Subwords
from kovec.encoders.vocabulary import Vocabulary, plain_vocabulary
from kovec.errors import KovecError
from kovec.models.base import (
    AFTER_TRAINING,
    CorpusSize,
    Cost,
    Given,
    Inputs,
    Shape,
    Workspace,
    matrix_bytes,
)
from kovec.models.word_model import StaticModel
from kovec.progress import Progress

_WORDS_AT_ONCE = 5000
# The lookups by how many words they find.
_BY_REACH = ("subwords", "morphemes", "respelled", "exact")


class Ensemble(StaticModel):
    """The word vectors of its members, centred and joined."""

    members: Inputs = Field(default="", description='such as ["ppmi-svd", "cbow", "other.vec"]')
    vector_size: int = Field(
        default=0, ge=0, le=100_000, description="dimensions after PCA; 0 keeps the members'"
    )
    lookup: Annotated[
        Literal["members", "subwords", "respelled", "exact", "morphemes"], AFTER_TRAINING
    ] = "members"  # type: ignore[assignment]

    def fitted_to(self, inputs: Mapping[str, list[Shape]]) -> Self:
        if len(members := inputs.get("members", [])) < 2:
            raise KovecError(
                'members: an ensemble needs two or more, as in members = ["ppmi-svd", "cbow"]'
            )
        for member in members:
            if not (member.words and member.dimensions):
                raise _no_dense_vectors(member.label, sparse=bool(member.words))
        whole = sum(member.dimensions for member in members)
        if self.vector_size > whole:
            raise KovecError(
                f"vector_size: {self.vector_size:,} is more than the {whole:,} dimensions that "
                "the members have together"
            )
        check_dimensions(size := self.vector_size or whole, self.remove_top, self.reduce_to)
        if self.lookup == "subwords" and not any(
            m.lookup in ("subwords", "members") for m in members
        ):
            raise KovecError("lookup: subwords needs a member that has fastText's n-grams")
        return self.model_copy(update={"vector_size": size})

    def configure(self, encoder: Encoder) -> Encoder:
        assert isinstance(encoder, StaticEncoder)
        return encoder.used_as(
            self.model_dump(exclude={"lookup"} if self.lookup == "members" else None)
        )

    def cost(self, corpus: CorpusSize) -> Cost:
        joined = matrix_bytes(corpus.vocabulary, self.vector_size)
        return Cost(corpus.vocabulary * 1e-5 + joined * 4e-9, joined + 2e8, joined)

    def build(self, corpus: EncodedCorpus, workspace: Workspace) -> StaticEncoder:
        members = _members(workspace.inputs["members"], corpus.settings)
        lead = next(member for member in members if member.leads)
        # The lead's words keep their order, which is that of their frequency.
        words = list(dict.fromkeys(w for one in [lead, *members] for w in one.embedding.words))
        starts = [0, *accumulate(member.size for member in members)]
        size = min(self.vector_size or starts[-1], starts[-1])
        if size == starts[-1]:
            axes = None
        else:
            first_pass = _joined(members, words, workspace.part(0, 0.5).progress)
            axes = np.ascontiguousarray(principal_axes(first_pass)[:, :size])
            workspace = workspace.part(0.5, 1)
        vectors = np.empty((len(words), size), np.float32)
        for number, block in enumerate(_joined(members, words, workspace.progress)):
            vectors[number * _WORDS_AT_ONCE :][: len(block)] = (
                block if axes is None else block @ axes
            )
        if (counts := lead.embedding.counts) is not None:
            counts = np.pad(counts, (0, len(words) - len(counts)))
        subwords = _subwords(members, starts, axes)
        owes = dict.fromkeys(name for member in members for name in member.encoder.pretrained)
        embedding = Embedding(words, vectors, subwords, counts)
        lookup = min((member.lookup for member in members), key=_BY_REACH.index)
        return replace(lead.encoder, embedding=embedding, lookup=lookup, owes=tuple(owes))


@dataclass
class _Member:
    encoder: StaticEncoder
    # Its vectors, under the spellings of the ensemble's words.
    embedding: Embedding
    # Its part in the cosine of two words.
    share: float
    # Whether the ensemble takes its tokenizer, its counts and its order of words.
    leads: bool

    @property
    def size(self) -> int:
        return int(self.embedding.vectors.shape[1])

    @cached_property
    def centring(self) -> Centring:
        return Centring.of(self.embedding)

    def part(self, words: list[str]) -> NDArray[np.float32]:
        """Its columns of these words' rows. They are zeros for a word that it cannot look up."""
        index = self.embedding.index
        rows = np.fromiter((index.get(word, UNKNOWN) for word in words), np.int64, len(words))
        vectors = dense(self.embedding.vectors[rows])
        if len(lacking := np.flatnonzero(rows == UNKNOWN)):
            wanted = [words[at] for at in lacking]
            found = look_up(self.embedding, wanted, self.lookup, self._form)
            other = np.array([found.rows[word] for word in wanted])
            vectors[lacking] = 0
            vectors[lacking[other != UNKNOWN]] = found.vectors(other[other != UNKNOWN])
        units, lengths = unit_rows(vectors)
        units -= self.centring.mean.astype(np.float32)
        units[lengths == 0] = 0
        return dense(unit_rows(units)[0]) * np.float32(self.share**0.5)

    @property
    def lookup(self) -> Lookup:
        return self.encoder.policy

    @cached_property
    def _form(self) -> TokenForm:
        return _plain(self.encoder).form


def _members(given: list[Given], corpus: CorpusSettings) -> list[_Member]:
    encoders = []
    for one in given:
        if not isinstance(one.encoder, StaticEncoder) or one.encoder.embedding.is_sparse:
            raise _no_dense_vectors(one.label, sparse=isinstance(one.encoder, StaticEncoder))
        encoders.append(one.encoder)

    def claim(encoder: StaticEncoder) -> tuple[bool, bool, int]:
        counted, own = encoder.embedding.counts is not None, encoder.tokenizing
        alike = own is not None and own.for_texts() == corpus.for_texts()
        return counted and alike, counted, len(encoder.embedding.words)

    lead = max(encoders, key=claim)
    is_pretokenized = lead.tokenizing and lead.tokenizing.tokenizer == "pretokenized"
    first = lead.embedding if is_pretokenized else _plain(lead).embedding
    members, total = [], sum(one.weight for one in given)
    for one, encoder in zip(given, encoders, strict=True):
        spellings = [first] if encoder is lead else [_plain(encoder).embedding, encoder.embedding]
        shared = [len(first.index.keys() & some.index.keys()) for some in spellings]
        if not max(shared):
            raise KovecError(f"members: {one.label} has no word in common with the largest member")
        embedding = spellings[shared.index(max(shared))]
        members.append(_Member(encoder, embedding, one.weight / total, encoder is lead))
    return members


def _plain(encoder: StaticEncoder) -> Vocabulary:
    own = encoder.tokenizing
    form = own.tokens if own and own.tokenizer != "pretokenized" else None
    return plain_vocabulary(encoder.embedding, form)


def _joined(
    members: list[_Member], words: list[str], progress: Progress
) -> Iterator[NDArray[np.float32]]:
    """The rows in blocks, so that a reduction never holds them all."""
    for start in range(0, len(words), _WORDS_AT_ONCE):
        progress(start / len(words))
        yield np.hstack([member.part(words[start : start + _WORDS_AT_ONCE]) for member in members])


def _subwords(
    members: list[_Member], starts: list[int], axes: NDArray[np.float32] | None
) -> Subwords | None:
    """The n-grams of the heaviest member that has some, leading to its columns of a row."""
    for member, start in sorted(zip(members, starts, strict=False), key=lambda one: -one[0].share):
        if member.lookup == "subwords" and (own := member.embedding.subwords):
            columns = (
                np.eye(member.size, starts[-1], start)
                if axes is None
                else axes[start:][: member.size]
            )
            length = (1 - member.centring.mean @ member.centring.mean) ** 0.5 or 1
            return own.projected(member.centring.linear @ columns * member.share**0.5 / length)
    return None


def _no_dense_vectors(label: str, sparse: bool) -> KovecError:
    if sparse:
        return KovecError(
            f'members: {label} has a dimension for each word, too many to join: use "ppmi-svd"'
        )
    return KovecError(
        f"members: {label} has no table of word vectors to join. A pretrained model can be made "
        'one, as in {model = "distilled", teacher = "hf:NAME"}'
    )
