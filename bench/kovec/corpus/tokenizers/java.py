"""KoNLPy's taggers, which run on Java."""

import re
from collections.abc import Sequence
from importlib.metadata import version

from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.forms import MorphemeTokenizer
from kovec.corpus.tokenizers.morphemes import AnalysedPiece, Morpheme, Role, sejong_role
from kovec.errors import KovecError

# Komoran and Kkma cut a character outside the BMP in half, and Hannanum takes a word and the emoji
# beside it for one noun. All read a tilde as a mark, so one stands in for each run of these.
_EMOJI = r"\^©®…‼⁉™ℹ〰〽㊗㊙\u20e3\u2190-\u21ff\u2300-\u2bff\ufe00-\ufe0f\U00010000-\U0010ffff"
_EMOJI_RUN = re.compile(f"[{_EMOJI}]+")
_EMOJI_RUN_OR_TILDE = re.compile(f"[{_EMOJI}]+|~")


class JavaTagger:
    """Only Okt can leave inflections as they are written; the others always undo them."""

    def __init__(self, name: str, stem: bool) -> None:
        from konlpy import tag

        self._name = name
        self._tagger = getattr(tag, name.capitalize())()
        options: dict[str, dict[str, int]] = {"okt": {"stem": stem}, "hannanum": {"ntags": 22}}
        self._options = options.get(name, {})

    def cut(self, texts: Sequence[str]) -> list[list[tuple[str, str]]]:
        return list(map(self._pieces, texts))

    def _pieces(self, text: str) -> list[tuple[str, str]]:
        if self._name == "okt":
            return self._tagger.pos(text, **self._options)
        marks = iter(_EMOJI_RUN_OR_TILDE.findall(text))
        spaced = " ".join(_EMOJI_RUN.sub(" ~ ", text).split())
        pieces = self._tagger.pos(spaced, **self._options)
        return [(re.sub("~", lambda _: next(marks, "~"), form), tag) for form, tag in pieces]

    def read(self, piece: tuple[str, str]) -> AnalysedPiece:
        form, tag = piece
        role = {"okt": _okt_role, "hannanum": _hannanum_role}.get(self._name, sejong_role)(tag)
        return AnalysedPiece(form, (Morpheme(form, role, tag),))


class JavaTokenizer(MorphemeTokenizer):
    def analyser(self) -> JavaTagger:
        return JavaTagger(self.settings.tokenizer, stem=self.settings.tokens != "surface")

    @classmethod
    def identify_analyser(cls, settings: CorpusSettings) -> dict[str, str]:
        import jpype

        # After a stand-in, as after any Latin word, Okt takes the particle 가 for 가다.
        if settings.user_words:
            raise KovecError(
                f"user_words: {settings.tokenizer} takes no word list; mecab-ko, mecab, kiwi and "
                "sentencepiece do"
            )

        try:
            jpype.getDefaultJVMPath()
        except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException) as error:
            raise KovecError(
                f"tokenizer: {settings.tokenizer} needs Java, and none was found. Install a JDK "
                "(and set JAVA_HOME if it is in an unusual place), or use "
                '"mecab-ko", which needs none'
            ) from error
        return {"engine": f"konlpy {version('konlpy')} {settings.tokenizer}"}


def _okt_role(tag: str) -> Role:
    # Okt's stemmer already gives the dictionary form, so its predicates are plain words here.
    return Role.GRAMMATICAL if tag in {"Josa", "Eomi", "PreEomi", "Suffix"} else Role.WORD


def _hannanum_role(tag: str) -> Role:
    if tag == "JP":
        return Role.COPULA
    return Role.PREDICATE if tag.startswith("P") else sejong_role(tag)
