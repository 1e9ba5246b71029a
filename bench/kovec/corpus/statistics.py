"""What a prepared corpus holds, and where it came from."""

from collections.abc import Iterable

from pydantic import BaseModel, Field


def sources_label(file_names: Iterable[str]) -> str:
    names = sorted(file_names)
    return " + ".join(names) if len(names) < 3 else f"{names[0]} + {len(names) - 1} more"


class SourceRecord(BaseModel):
    # The file's name alone. A Wikimedia dump's name holds its date.
    name: str
    sha256: str
    size: int


class Losses(BaseModel):
    """What `hangul_only` dropped. In a large corpus, the Latin words are counted in a sample."""

    # Marks and numbers too, and their share of all that the tokenizer gave.
    tokens: int
    share: float
    # How often a word stood there that `keep_latin` would keep, and the commonest of those.
    latin: int
    commonest: list[tuple[str, int]]


class Candidate(BaseModel):
    """A string that the analyser keeps cutting apart, and that may belong in `user_words`."""

    word: str
    count: int
    pieces: list[str]


class CorpusStatistics(BaseModel):
    key: str
    sources: list[SourceRecord]
    settings: dict[str, bool | int | float | str]
    # The versions of the analyser and its dictionary.
    analyser: dict[str, str]
    documents: int
    paragraphs: int
    sentences: int
    tokens: int
    # What cleaning removed, by reason.
    dropped: dict[str, int]
    # (count, how many words have it), by rising count.
    frequencies: list[tuple[int, int]]
    commonest: list[tuple[str, int]]
    seconds: float
    # The processor time inside the analyser, as a share of the workers' and the reader's.
    analyser_share: float
    # None where nothing was dropped, or it was not counted.
    losses: Losses | None = None
    # How many pairs `phrases` joins, and the commonest.
    phrases: int = 0
    commonest_phrases: list[tuple[str, int]] = []
    # Only `kovec.prepare` looks for them.
    candidates: list[Candidate] = Field(default=[], exclude=True)

    @property
    def label(self) -> str:
        return sources_label(source.name for source in self.sources)

    def vocabulary_size(self, min_count: int = 1) -> int:
        return sum(words for count, words in self.frequencies if count >= min_count)

    def min_count_for(self, vocab_size: int) -> int:
        """The lowest min_count that keeps at most `vocab_size` words."""
        kept = 0
        for count, words in reversed(self.frequencies):
            kept += words
            if kept > vocab_size:
                return count + 1
        return 1
