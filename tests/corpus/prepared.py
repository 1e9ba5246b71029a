"""An encoded corpus straight from files."""

from pathlib import Path

from bench.corpus.encoded import EncodedCorpus
from bench.corpus.prepare import CorpusRecipe
from bench.corpus.settings import CorpusSettings
from bench.corpus.sources import Source


def prepare_corpus(paths, settings=None):
    recipe = CorpusRecipe([Source.of(Path(path)) for path in paths], settings or CorpusSettings())
    recipe.prepare()
    return EncodedCorpus.open(recipe.entry.path)
