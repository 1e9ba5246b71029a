"""Texts a second of `encode`, beside bare MeCab, model2vec and MiniLM, in one run.

python -m tests.speed.encoding MODEL TEXT_FILE
"""

import argparse
import os
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import mecab_ko
import numpy as np
from threadpoolctl import threadpool_limits

import kovec
from kovec.corpus.formats.reading import read_documents
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.tokenizers.tokenizer import split_sentences
from kovec.processes import usable_cores

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ROUND = 10_000


def sentences_of(path, most):
    sentences = (
        sentence
        for document, _ in read_documents(path, CorpusSettings(), Counter())
        for line in document.text.split("\n")
        for sentence in split_sentences(line)
        if len(sentence) > 10
    )
    return list(islice(sentences, most))


def rate(encode, texts):
    started = time.perf_counter()
    encode(texts)
    return len(texts) / (time.perf_counter() - started)


def show(name, rates, mecab):
    ratio = np.median(np.divide(rates, mecab))
    print(f"{name:42}{np.median(rates):9,.0f} texts a second, {ratio:6.3f} of bare MeCab")


def rivals(static_model):
    import torch
    from model2vec import StaticModel
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    minilm = SentenceTransformer(MINILM, device="cpu")
    if static_model:
        static = StaticModel.from_pretrained(static_model)
    else:  # Its speed does not depend on the values in its table.
        tokenizer = minilm.tokenizer.backend_tokenizer
        tokenizer = type(tokenizer).from_str(tokenizer.to_str())
        tokenizer.no_padding()
        shape = (tokenizer.get_vocab_size(), 256)
        table = np.random.default_rng(0).standard_normal(shape, np.float32)
        static = StaticModel(table, tokenizer, normalize=True)
    return static.encode, minilm.encode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="whatever kovec.load takes")
    parser.add_argument("text", type=Path, help="a corpus file")
    parser.add_argument("--texts", type=int, default=100_000)
    parser.add_argument("--model2vec", help="its name or folder; else one of MiniLM's tokens")
    given = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    texts, tagger = sentences_of(given.text, given.texts), mecab_ko.Tagger()
    print(f"{len(texts):,} sentences of {np.mean(list(map(len, texts))):.0f} characters")

    def bare(some):
        for text in some:
            tagger.parse(text)

    bare(texts)  # So that nobody waits for the dictionary's pages.
    started = time.perf_counter()
    model = kovec.load(given.model)
    model.encode(texts[0])
    print(f"loading the model and encoding one text: {time.perf_counter() - started:.2f} s")

    # In turns, on text that kovec has not met, so that a drift in the machine's speed cancels.
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    *rounds, last = (texts[start : start + ROUND] for start in range(0, len(texts), ROUND))
    with threadpool_limits(1):
        mecab, ours = np.transpose([(rate(bare, one), rate(model.encode, one)) for one in rounds])
        singly = rate(lambda some: list(map(model.encode, some)), last[:2000])
    del os.environ["LOKY_MAX_CPU_COUNT"]
    on_all = rate(kovec.load(given.model).encode, texts)
    static, minilm = rivals(given.model2vec)
    with threadpool_limits(1):
        static(last[:100]), minilm(last[:32])
        model2vec, transformer = rate(static, rounds[0]), rate(minilm, rounds[0][::20])

    overall = 1 / np.mean(1 / ours), 1 / np.mean(1 / mecab)
    show("bare MeCab", [overall[1]], overall[1])
    show("kovec, one core, from a fresh start", [overall[0]], overall[1])
    show(f"  its first {ROUND:,}", ours[:1], mecab[:1])
    show("  the second half", ours[len(ours) // 2 :], mecab[len(ours) // 2 :])
    show("  one text at a time", [singly], overall[1])
    show(f"kovec, {usable_cores()} cores, from a fresh start", [on_all], overall[1])
    show("model2vec, one core", [model2vec], overall[1])
    show("MiniLM, one core", [transformer], overall[1])
    print(f"On one core, kovec is {overall[0] / transformer:.0f} times as fast as MiniLM")


if __name__ == "__main__":
    main()
