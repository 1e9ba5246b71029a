"""KoNLPy's taggers, which run on Java."""

from importlib.metadata import version

from bench.corpus.tokenizers.morphemes import Analysis, Morpheme, Role, sejong_role
from bench.errors import KovecError

TAGGERS = ("okt", "komoran", "kkma", "hannanum")


class JavaTagger:
    """Only Okt can leave inflections as they are written; the others always undo them."""

    def __init__(self, name: str, stem: bool) -> None:
        from konlpy import tag

        self._name = name
        self._tagger = getattr(tag, name.capitalize())()
        options: dict[str, dict[str, int]] = {"okt": {"stem": stem}, "hannanum": {"ntags": 22}}
        self._options = options.get(name, {})

    def cut(self, text: str) -> list[tuple[str, str]]:
        return self._tagger.pos(text, **self._options)

    def read(self, piece: tuple[str, str]) -> Analysis:
        form, tag = piece
        role = {"okt": _okt_role, "hannanum": _hannanum_role}.get(self._name, sejong_role)(tag)
        return Analysis(form, (Morpheme(form, role),))


def identify_java_tagger(name: str) -> dict[str, str]:
    import jpype

    try:
        jpype.getDefaultJVMPath()
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException) as error:
        raise KovecError(
            f"tokenizer: {name} needs Java, and none was found. Install a JDK (and set JAVA_HOME "
            'if it is in an unusual place), or use "mecab-ko", which needs none'
        ) from error
    return {"engine": f"konlpy {version('konlpy')} {name}"}


def _okt_role(tag: str) -> Role:
    # Okt's stemmer already gives the dictionary form, so its predicates are plain words here.
    return Role.GRAMMATICAL if tag in {"Josa", "Eomi", "PreEomi", "Suffix"} else Role.WORD


def _hannanum_role(tag: str) -> Role:
    if tag == "JP":
        return Role.COPULA
    return Role.PREDICATE if tag.startswith("P") else sejong_role(tag)
