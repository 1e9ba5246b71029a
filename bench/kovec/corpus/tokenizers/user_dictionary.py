"""Compiling the user's words for MeCab, each at a cost that just keeps it whole.

One low cost for all would also cut a word out of every longer one: 대한 out of 대한민국.
"""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kovec.cache import CacheEntry
from kovec.corpus.tokenizers.morphemes import Role, sejong_role
from kovec.corpus.words.lexicon import UserWord
from kovec.errors import KovecError

if TYPE_CHECKING:
    from kovec.corpus.tokenizers.mecab import Mecab

_FILE = "user.dic"
_USUAL_COST, _STEP, _LOWEST_COST = 4000, 1000, -30_000
# For the neighbours that were not tried. A long word is seldom part of another by chance.
_MARGIN_FOR_A_SYLLABLE = 1500
_FINALS = 28

_AFTER_ANY_NOUN = ["", "의", "에", "에서", "도", "만", "까지", "들", " 발표"]
_AFTER_A_VOWEL = ["가", "는", "를", "와", "로", "다", "라는"]
_AFTER_A_CONSONANT = ["이", "은", "을", "과", "으로", "이다", "이라는"]
_AFTER_A_STEM = ["다", "고", "지", "게"]

# The wheel has no compiler program, but its library has the program's main function. That ends
# the process at any error, so it gets one of its own.
_COMPILER = """\
import ctypes, os, sys
arguments = [os.fsencode(argument) for argument in sys.argv[1:]]
array = (ctypes.c_char_p * len(arguments))(*arguments)
sys.exit(ctypes.CDLL(sys.argv[1]).mecab_dict_index(len(arguments), array))
"""


def compiled(
    words: Sequence[UserWord], system: Path, key: str, load: "Callable[[Path | None], Mecab]"
) -> Path:
    """The user dictionary's file. `load` gives a tagger with such a file, or with none."""
    entry = CacheEntry("texts", key)
    with entry.locked("Waiting for another kovec that is compiling these words"):
        if not entry.exists():
            with entry.build() as folder:
                _calibrate(words, _Compiler(system, folder / _FILE), load)
    return entry.path / _FILE


def _calibrate(
    words: Sequence[UserWord], compiler: "_Compiler", load: "Callable[[Path | None], Mecab]"
) -> None:
    costs = dict.fromkeys(words, _USUAL_COST)
    cut = {word: _uses(word) for word in words}
    # 마이크 + 로 is the dictionary's 마이크로, which must stay.
    cut = _still_cut(cut, load(None), longer_is_whole=True)
    lowered = set(cut)
    for _ in range((_USUAL_COST - _LOWEST_COST) // _STEP):
        if not (cut := cut and _still_cut(cut, load(compiler(costs)))):
            break
        costs |= {word: costs[word] - _STEP for word in cut}
    margins = {word: _MARGIN_FOR_A_SYLLABLE * (len(word.form) - 1) for word in lowered}
    compiler({word: max(cost - margins.get(word, 0), _LOWEST_COST) for word, cost in costs.items()})


def _uses(word: UserWord) -> list[str]:
    if sejong_role(word.tag) is Role.GRAMMATICAL:
        return [""]
    if word.tag in ("VV", "VA"):
        return _AFTER_A_STEM
    if not word.tag.startswith("N"):
        return [""]
    return _AFTER_ANY_NOUN + (_AFTER_A_CONSONANT if _has_final(word) else _AFTER_A_VOWEL)


def _still_cut(
    uses: dict[UserWord, list[str]], mecab: "Mecab", longer_is_whole: bool = False
) -> dict[UserWord, list[str]]:
    """The words that do not come out whole, each with what follows it there."""

    def is_cut(word: UserWord, first: str) -> bool:
        surface, _, features = first.partition("\t")
        # A word that MeCab only guessed at has no reading.
        is_known = features.split(",")[3:4] != ["*"]
        is_longer = longer_is_whole and len(surface) > len(word.form)
        return not (is_known and (surface == word.form or is_longer))

    found = {}
    for word, endings in uses.items():
        cuts = zip(endings, mecab.cut([word.form + ending for ending in endings]), strict=True)
        if left := [ending for ending, pieces in cuts if is_cut(word, pieces[0])]:
            found[word] = left
    return found


def _has_final(word: UserWord) -> bool:
    return bool((ord(word.form[-1]) - ord("가")) % _FINALS)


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
        tags, final = word.tag.split("+"), "T" if _has_final(word) else "F"
        left, right = _id_of(self._left, tags[0], "*"), _id_of(self._right, tags[-1], final)
        kind = f"Inflect,{tags[0]},{tags[-1]},{word.parts}" if word.parts else "*,*,*,*"
        return f"{word.form},{left},{right},{cost},{word.tag},*,{final},{word.form},{kind}\n"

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
