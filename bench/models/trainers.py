"""Which trainer serves each engine."""

import importlib

from bench.models.protocol import Engine, Trainer

# The module, and its version. Raise that when a change gives other vectors from the same input.
_ENGINES: dict[Engine, tuple[str, int]] = {
    "gensim": ("bench.models.gensim_word2vec", 1),
    "native": ("bench.models.native", 1),
    "native-shared": ("bench.models.native", 1),
}


def trainer(engine: Engine) -> Trainer:
    return importlib.import_module(_ENGINES[engine][0]).train


def trainer_version(engine: Engine) -> int:
    return _ENGINES[engine][1]
