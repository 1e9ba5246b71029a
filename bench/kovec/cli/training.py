"""kovec train."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import kovec
from kovec.cli.options import Phrases, SetEncoding, TokenizerName, UserWords
from kovec.cli.printing import output
from kovec.corpus.settings import TokenForm
from kovec.progress import notice


def train(
    sources: Annotated[
        list[str], Argument(metavar="SOURCE...", help="Files, folders, quoted globs or names.")
    ],
    minutes: Annotated[float, Option(help="The time allowed, preparing the text included.")] = 10,
    out: Annotated[Path, Option(help="The folder to save the model in.")] = Path("model"),
    evalsets: Annotated[
        list[str] | None, Option("--set", help="A test set of your own to steer it. Repeatable.")
    ] = None,
    vector_size: Annotated[int | None, Option(help="Reduce it to this many dimensions.")] = None,
    tokenizer: TokenizerName = "mecab-ko",
    tokens: TokenForm = "lemma",
    keep_latin: Annotated[bool, Option(help="Keep words such as CCTV and 5G.")] = True,
    user_words: UserWords = None,
    phrases: Phrases = False,
    format: Annotated[str, Option(help="Of the sources, as for `kovec clean`.")] = "auto",
    text_field: Annotated[str, Option(help="The text's column, or its path in JSON.")] = "auto",
    encoding: Annotated[str, Option(help="Of the text, such as cp949.")] = "utf-8",
    set_encoding: SetEncoding = "utf-8",
) -> None:
    """Make the best vectors for your text in the time allowed."""
    from rich.markdown import Markdown

    from kovec.corpus.sources import is_catalogued
    from kovec.reporting.card import CARD_FILE, SCORES_HEADING

    given: dict[str, Any] = {
        "evalsets": evalsets or [],
        "vector_size": vector_size,
        "tokenizer": tokenizer,
        "tokens": tokens,
        "keep_latin": keep_latin,
        "user_words": user_words,
        "phrases": phrases,
        "format": format,
        "text_field": text_field,
        "encoding": encoding,
        "set_encoding": set_encoding,
    }
    # As a path, a mistyped name cannot be taken for a text.
    paths = [one if is_catalogued(one) else Path(one).expanduser().absolute() for one in sources]
    try:
        model = kovec.train(paths, out, minutes, **given)
    except KeyboardInterrupt:
        notice("Stopped. The same command resumes.")
        raise
    card = out.expanduser() / CARD_FILE
    output().print(Markdown(card.read_text("utf-8").partition(SCORES_HEADING)[2]))
    # The commonest words are particles, endings and verbs, whose neighbours show little.
    nouns = (word for word in model.vocabulary.words if re.fullmatch("[가-힣]+[^다]", word))
    print(f"\nThe model's card is {card}. To try the model:")
    print("  " + shlex.join(["kovec", "neighbors", str(out), next(nouns, "WORD")]))
