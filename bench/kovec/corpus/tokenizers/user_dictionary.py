"""MeCab with the user's words, each compiled at a cost that just keeps it whole.

One low cost for all would cut a word out of its neighbours: 사과 out of 회사과장.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from kovec.cache import CacheEntry
from kovec.corpus.tokenizers.morphemes import AnalysedPiece
from kovec.corpus.words.lexicon import UserWord
from kovec.errors import KovecError

if TYPE_CHECKING:
    from kovec.corpus.tokenizers.mecab import Mecab

# Gives a tagger with this user dictionary, or with none.
Load = Callable[[Path | None], "Mecab"]

_FILE = "user.dic"
_USUAL_COST, _STEP, _LOWEST_COST = 4000, 1000, -30_000
# For the neighbours that were not tried. A long word is seldom part of another by chance.
_MARGIN_FOR_A_SYLLABLE = 1500
# In the field for a word's meaning.
_MARK = "user"

# The wheel has no compiler program, but its library has the program's main function. That ends
# the process at any error, so it gets one of its own.
_COMPILER = """\
import ctypes, os, sys
arguments = [os.fsencode(argument) for argument in sys.argv[1:]]
array = (ctypes.c_char_p * len(arguments))(*arguments)
sys.exit(ctypes.CDLL(sys.argv[1]).mecab_dict_index(len(arguments), array))
"""


class MecabWithWords:
    """A listed word is never cut out of a longer one that the dictionary has: 아이 of 아이폰."""

    def __init__(self, words: Sequence[UserWord], system: Path, key: str, load: Load) -> None:
        entry = CacheEntry("texts", key)
        if not entry.exists():  # Workers that only load it need not wait for each other.
            with entry.locked("Compiling user_words"):
                if not entry.exists():
                    with entry.build() as folder:
                        _calibrate(words, _Compiler(system, folder / _FILE), load)
        self._plain, self._listed = load(None), load(entry.path / _FILE)

    def cut(self, texts: Sequence[str]) -> list[list[str]]:
        cuts = list(self._listed.cut(texts))
        marked = [at for at, pieces in enumerate(cuts) if f",{_MARK}," in "".join(pieces)]
        for at, plain in zip(marked, self._plain.cut([texts[at] for at in marked]), strict=True):
            cuts[at] = list(_with_longer_words(cuts[at], plain))
        return cuts

    def read(self, piece: str) -> AnalysedPiece:
        return self._plain.read(piece)


def _with_longer_words(listed: list[str], plain: list[str]) -> Iterator[str]:
    for ours, theirs in _stretches(listed, plain):
        known = [piece.partition("\t")[0] for piece in theirs if _is_known(piece)]
        words = [piece.partition("\t")[0] for piece in ours if f",{_MARK}," in piece]
        is_inside = any(word in other != word for word in words for other in known)
        yield from theirs if is_inside else ours


def _stretches(first: list[str], second: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The pieces of two analyses of a text, between the places where both cut it."""
    ends, other_ends = (accumulate(piece.index("\t") for piece in one) for one in (first, second))
    places = {end: at for at, end in enumerate(other_ends, 1)}
    start = other_start = 0
    for at, end in enumerate(ends, 1):
        if end in places:
            yield first[start:at], second[other_start : places[end]]
            start, other_start = at, places[end]
    yield first[start:], second[other_start:]


def _is_known(piece: str) -> bool:
    """A word that MeCab only guessed at has no reading."""
    return piece.partition("\t")[2].split(",")[3:4] != ["*"]


def _calibrate(words: Sequence[UserWord], compiler: "_Compiler", load: Load) -> None:
    costs = dict.fromkeys(words, _USUAL_COST)
    cut = {word: word.endings for word in words}
    # 마이크 + 로 is the dictionary's 마이크로, which must stay.
    cut = _still_cut(cut, load(None), longer_is_whole=True)
    lowered = set(cut)
    for _ in range((_USUAL_COST - _LOWEST_COST) // _STEP):
        if not (cut := cut and _still_cut(cut, load(compiler(costs)))):
            break
        costs |= {word: costs[word] - _STEP for word in cut}
    margins = {word: _MARGIN_FOR_A_SYLLABLE * (len(word.form) - 1) for word in lowered}
    compiler({word: max(cost - margins.get(word, 0), _LOWEST_COST) for word, cost in costs.items()})


def _still_cut(
    uses: dict[UserWord, list[str]], mecab: "Mecab", longer_is_whole: bool = False
) -> dict[UserWord, list[str]]:
    """The words that do not come out whole, each with what follows it there."""

    def is_cut(word: UserWord, first: str) -> bool:
        surface = first.partition("\t")[0]
        is_longer = longer_is_whole and len(surface) > len(word.form)
        return not (_is_known(first) and (surface == word.form or is_longer))

    found = {}
    for word, endings in uses.items():
        cuts = zip(endings, mecab.cut([word.form + ending for ending in endings]), strict=True)
        if left := [ending for ending, pieces in cuts if is_cut(word, pieces[0])]:
            found[word] = left
    return found


class _Compiler:
    def __init__(self, system: Path, target: Path) -> None:
        self._system, self._target = system, target
        self._left, self._right = (self._context_ids(side) for side in ("left", "right"))

    def __call__(self, costs: dict[UserWord, int]) -> Path:
        from mecab_ko import _MeCab

        source = self._target.with_suffix(".csv")
        source.write_text("".join(map(self._row, costs, costs.values())), "utf-8", newline="\n")
        self._target.unlink(missing_ok=True)  # A tagger may still have it mapped.
        options = ["-d", self._system, "-u", self._target, "-f", "utf-8", "-t", "utf-8", source]
        command = [sys.executable, "-I", "-S", "-c", _COMPILER, _MeCab.__file__, *map(str, options)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode or not self._target.is_file():
            said = done.stderr.strip().rpartition("\n")[2]
            raise KovecError(f"user_words: MeCab could not compile them: {said}")
        return self._target

    def _row(self, word: UserWord, cost: int) -> str:
        tags, final = word.tag.split("+"), "T" if word.has_final else "F"
        left, right = _id_of(self._left, tags[0], "*"), _id_of(self._right, tags[-1], final)
        kind = f"Inflect,{tags[0]},{tags[-1]},{word.parts}" if word.parts else "*,*,*,*"
        return f"{word.form},{left},{right},{cost},{word.tag},{_MARK},{final},{word.form},{kind}\n"

    def _context_ids(self, side: str) -> dict[tuple[str, ...], str]:
        if not (path := self._system / f"{side}-id.def").is_file():
            raise KovecError(f"user_words: the dictionary in {self._system} needs its {path.name}")
        ids: dict[tuple[str, ...], str] = {}
        for line in path.read_text("utf-8").splitlines():
            number, _, features = line.partition(" ")
            for known in (1, 4):
                ids.setdefault(tuple(features.split(",")[:known]), number)
        return ids


def _id_of(ids: dict[tuple[str, ...], str], tag: str, final: str) -> str:
    if not (found := ids.get((tag, "*", final, "*")) or ids.get((tag,))):
        raise KovecError(f"user_words: the dictionary has no part of speech {tag}")
    return found
