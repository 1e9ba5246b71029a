"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from kovec.errors import KovecError

MODEL = (
    "A vector file, a saved model, a run as DIR/runs/RUN, DIR for its best run, or a pretrained "
    "model as hf:NAME or its folder."
)

Format = Literal["text", "binary", "fasttext", "gensim"]
FormatOption = Annotated[
    Format | None, Option(help="gensim loads a pickle, which runs code: trust the file.")
]
LanguageOption = Annotated[Literal["en", "ko"], Option(help="Of the figures, tables and page.")]
LookupOption = Annotated[
    Literal["exact", "respelled", "morphemes", "subwords"] | None,
    Option(help="How words are found.  [default: a run's own, else respelled or subwords]"),
]
PoolingOption = Annotated[
    str | None, Option(help="How a text's tokens become one vector.  [default: the model's own]")
]
SetEncoding = Annotated[str, Option(help="Of test set files, such as cp949.")]
VectorEncoding = Annotated[str, Option(help="Of vector files.")]

TokenizerName = Annotated[
    str, Option(help="Or mecab, kiwi, sentencepiece, okt, komoran, kkma, hannanum, pretokenized.")
]
KeepLatin = Annotated[bool, Option("--keep-latin", help="Keep words such as CCTV and 5G.")]
UserWords = Annotated[
    Path | None, Option(help="Words to keep whole: a list, one on a line, or a MeCab user CSV.")
]
Phrases = Annotated[bool, Option("--phrases", help="Join collocations, as in 인공_지능.")]
Pieces = Annotated[int, Option(help="The most pieces that sentencepiece learns.")]


def values_after(option: str, named: list[str] | None, more: list[str] | None) -> list[str]:
    """`--set a b`, or a glob that the shell expanded, arrives as one value and more arguments."""
    if more and not named:
        raise KovecError(f"unexpected argument {more[0]}: is {option} missing before it?")
    return [*(named or []), *(more or [])]
