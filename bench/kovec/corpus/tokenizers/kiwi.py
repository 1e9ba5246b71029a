"""Kiwi, which is an extra."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.forms import MorphemeTokenizer
from kovec.corpus.tokenizers.morphemes import AnalysedPiece, sejong_morpheme
from kovec.corpus.tokenizers.tokenizer import extra_version
from kovec.corpus.words.lexicon import UserWord

# MeCab's tags that Kiwi lacks.
_TAGS = {"NNBC": "NNB"}
# A log probability. At 0, a listed word still loses to common parts: 인공 + 지능.
_BONUS_FOR_A_SYLLABLE = 5
_SHORT = 2


class Kiwi:
    def __init__(self, words: Sequence[UserWord], as_written: bool) -> None:
        import kiwipiepy

        # Its list of names with spaces would make one token of 해리 포터와 마법사의 돌.
        self._kiwi = kiwipiepy.Kiwi(num_workers=1, load_multi_dict=False)
        self._as_written = as_written
        # A hashtag or an address would take in Hangul words, and be dropped with them.
        self._options = kiwipiepy.Match.EMOJI
        # With a bonus, a short word that is whole already would only be cut out of longer ones.
        needed = [word for word in words if len(word.form) > _SHORT or self._cuts(word)]
        for form, tag, _ in (word for word in needed if "+" not in word.tag):
            bonus = _BONUS_FOR_A_SYLLABLE * (len(form) - 1)
            self._kiwi.add_user_word(form, _TAGS.get(tag, tag), bonus)

    def _cuts(self, word: UserWord) -> bool:
        uses = (word.form + ending for ending in word.endings)
        firsts = (tokens[0] for tokens in self._kiwi.tokenize(uses, self._options))
        return any(first.oov or first.len < len(word.form) for first in list(firsts))

    def cut(self, texts: Sequence[str]) -> list[list[tuple[str, str]]]:
        analyses = self._kiwi.tokenize(iter(texts), self._options)
        if self._as_written:
            return list(map(_written_pieces, texts, analyses))
        return [[(token.form, token.tag) for token in tokens] for tokens in analyses]

    def read(self, piece: tuple[str, str]) -> AnalysedPiece:
        form, tag = piece
        # VV-I and VV-R tell irregular stems from regular ones.
        return AnalysedPiece(form, (sejong_morpheme(form, tag.partition("-")[0]),))


def _written_pieces(text: str, tokens: list[Any]) -> list[tuple[str, str]]:
    """Morphemes that share a syllable are one piece: 시 and 었 are 셨."""
    pieces: list[tuple[str, str]] = []
    start = end = 0
    for token in (token for token in tokens if token.len):
        tag = token.tag
        if token.start < end:
            tag = f"{pieces.pop()[1]}+{tag}"
        else:
            start = token.start
        end = max(end, token.end)
        pieces.append((text[start:end], tag))
    return pieces


class KiwiTokenizer(MorphemeTokenizer):
    lists_words = True

    def analyser(self) -> Kiwi:
        return Kiwi(self.listed_words, as_written=self.settings.tokens == "surface")

    @classmethod
    def identify_analyser(cls, settings: CorpusSettings) -> dict[str, str]:
        return {
            "engine": f"kiwipiepy {extra_version('kiwipiepy', 'kiwi')}",
            "dictionary": f"kiwipiepy_model {version('kiwipiepy_model')}",
        }
