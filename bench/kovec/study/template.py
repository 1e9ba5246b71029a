"""The commented study file that `kovec init` writes. What it says of models comes from them."""

import json
from typing import Any, get_args

from kovec.corpus.settings import TOKENIZERS
from kovec.models.base import MODELS, Model
from kovec.study.schema import GridBlock

_CHOSEN: dict[str, Any] = {
    "model": ["skipgram", "cbow"],
    "vector_size": 100,
    "window": [5, 10],
    "min_count": 5,
}
_TEMPLATE = """\
# A kovec study. `kovec run FILE --dry-run` shows its cells and what they need.
# Paths are relative to this file. On Windows, write them with / or in 'single quotes'.

# The test sets: names from `kovec sets`, or your own files. The first run downloads the last two.
evalsets = ["wordsim-ko", "analogy-ko", "krdict-synonyms", "krdict-categories"]
seeds = [1, 2]                          # one is quicker, but comparisons then ignore training noise
# threads = 1                           # for each cell; with one, scores repeat exactly
# keep_vectors = true                   # false keeps only the scores

# Under [corpus] and [[grid]], give a list of values to try each of them.
[corpus]
sources = ["kowiki-slice"]              # files, folders, globs, or a name such as "kowiki"
tokenizer = "mecab-ko"                  # or {tokenizers}
tokens = "lemma"                        # or surface, content, eojeol
unit = "sentence"                       # or paragraph: what a window may not cross
# hangul_only = true                    # false keeps digits, foreign words and punctuation
# keep_latin = false                    # true keeps words such as CCTV and 5G
# phrases = false                       # true joins words that often stand together
# user_words = "none"                   # or a file of words to keep whole
# drop_duplicates = false               # true drops paragraphs that repeat exactly
# share = 1.0                           # a smaller number trains on that part of the text

# A block trains every combination of its lists, and each is a cell. Add blocks for more cells.
# A line that starts with # shows the default.
[[grid]]
{grid}

# Vectors from elsewhere, to be scored beside your own: a file, or a saved model's folder.
# [[vectors]]
# path = "cc.ko.300.bin"

# For `kovec search`, which starts from a [[grid]] without lists: the settings to try.
#   [search.ranges]
#   window = {{low = 2, high = 15}}

# To rank by another metric than each set's first:
#   [report]
#   rank_by = "spearman"

# These are all the models, each with the settings and defaults in which it differs from {first}.
{models}
"""


def template() -> str:
    first = MODELS[first_name := _CHOSEN["model"][0]]
    usual = _defaults(first)
    grid = [_line(first, name, value) for name, value in _CHOSEN.items()]
    grid += [_line(first, name, usual[name], "# ") for name in usual if name not in _CHOSEN]
    models = []
    for name, model in MODELS.items():
        models += ["#", f"# {name}: {(model.__doc__ or '').partition(chr(10))[0]}".rstrip(": ")]
        own = {key: value for key, value in _defaults(model).items() if usual.get(key) != value}
        models += [_line(model, key, value, "#   ") for key, value in own.items()]
        if lacking := [key for key in usual if key not in model.model_fields]:
            models.append(f"#   It does not take {', '.join(lacking)}.")
    return _TEMPLATE.format(
        first=first_name,
        tokenizers=", ".join(name for name in TOKENIZERS if name != "mecab-ko"),
        grid="\n".join(grid),
        models="\n".join(models),
    )


def _defaults(model: type[Model]) -> dict[str, Any]:
    shown = GridBlock.model_fields.keys() - {"model", "seed"}
    return {name: value for name, value in model.defaults({}).items() if name in shown}


def _line(model: type[Model], name: str, value: Any, lead: str = "") -> str:
    field = model.model_fields[name]
    others = [one for one in get_args(field.annotation) if isinstance(one, str) and one != value]
    remarks = filter(None, [field.description, f"or {', '.join(others)}" if others else ""])
    return f"{f'{lead}{name} = {json.dumps(value)}':<39} # {'; '.join(remarks)}".rstrip("# ")
