"""From a corpus to an encoder: training, the two perplexities, and the pooling's fit."""

from typing import TYPE_CHECKING

import numpy as np
import torch

from kovec.corpus.encoded import EncodedCorpus
from kovec.devices import own_random_state
from kovec.encoders.bilm import BilmEncoder
from kovec.encoders.embedding import Embedding
from kovec.encoders.static import StaticEncoder
from kovec.errors import KovecError
from kovec.models.base import Workspace
from kovec.models.bilm.text import Text, split
from kovec.models.bilm.training import LanguageModel, perplexity, train
from kovec.models.bilm.trigram import MOST_WORDS, Trigram

if TYPE_CHECKING:
    from kovec.models.bilm import Bilm

_TOKENS_FOR_POOLING = 30_000


def build(corpus: EncodedCorpus, settings: "Bilm", workspace: Workspace) -> BilmEncoder:
    if (words := corpus.vocabulary_size(settings.min_count)) > MOST_WORDS:
        raise KovecError(f"min_count: it keeps {words:,} words, and bilm takes {MOST_WORDS:,}")
    (text, held_out), threads = split(corpus, words), torch.get_num_threads()
    torch.set_num_threads(settings.threads)
    try:
        with own_random_state():
            model = train(text, settings, workspace.part(0, 0.98))
        with workspace.stopwatch.paused():
            figures = {
                "perplexity": perplexity(model, held_out),
                "trigram_perplexity": Trigram(text).perplexity(held_out),
            }
        # Worse than a uniform guess, many times over.
        if not figures["perplexity"] < 10 * text.symbols:
            raise KovecError("training diverged: lower learning_rate")
        return encoder_of(model, corpus, text, figures)
    finally:
        torch.set_num_threads(threads)


def encoder_of(
    model: LanguageModel, corpus: EncodedCorpus, text: Text, figures: dict[str, float]
) -> BilmEncoder:
    vectors, count = model.tokens.weight.detach().cpu().numpy(), text.symbols - 2
    table = Embedding(corpus.words[:count], vectors[:count], counts=corpus.counts[:count])
    tokens = StaticEncoder.trained(table, corpus.settings).configured({"pooling": "mean"})
    arrays = model.reader.arrays() | {"rare": vectors[-2], "boundary": vectors[-1]}
    encoder = BilmEncoder(tokens, arrays, len(model.reader.rightwards), figures)
    every = max(1, len(text.ids) // _TOKENS_FOR_POOLING)
    sample = text.only(np.arange(len(text.bounds) - 1) % every == 0)
    return encoder.fitted(sample.ids, sample.bounds)
