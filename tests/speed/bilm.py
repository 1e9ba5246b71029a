"""The figures of docs/bilm.md: whether a trained `bilm` tells the senses of homographs apart.

python -m tests.speed.bilm RUN [--dev]
"""

import argparse
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import torch
import yaml
from scipy.stats import bootstrap

import kovec
from kovec.encoders.bilm.network import Reader
from kovec.encoders.embedding import unit_rows
from kovec.evaluations.dictionary import krdict
from kovec.evaluations.dictionary.entries import is_dev


def examples(words):
    """The example sentences of nouns that have several entries: (word, entry, sense, sentence)."""
    archive = next(filter(krdict.Archive.is_here, krdict.ARCHIVES), krdict.ARCHIVES[0]).fetch()
    for content in krdict._entry_files(archive):
        for document in content.decode().split("\n---\n"):
            word = re.search(r"^    표제어: (.+)\n    품사: 명사$", document, re.MULTILINE)
            if not (word and word[1] in words and re.search(r"\n    동형어 번호: [1-9]", document)):
                continue
            record = yaml.load(document, yaml.CBaseLoader)["import"].get(krdict._SOURCE, {})
            for sense, meaning in enumerate(record.get("의미", [])):
                for sentence in meaning.get("용례.문장", []):
                    yield record["표제어"], int(record["항목ID"]), sense, sentence


def shares_right(model, found):
    """For each word, how often a use is nearer to one of its own sense than to another entry's."""
    uses = defaultdict(list)
    read = model.in_context([sentence for *_, sentence in found])
    for (word, entry, sense, _), (tokens, rows) in zip(found, read, strict=True):
        if tokens.count(word) == 1:
            uses[word].append((entry, sense, rows[tokens.index(word)]))
    shares = {}
    for word, its in uses.items():
        entries, senses, rows = map(np.array, zip(*its, strict=True))
        units = unit_rows(rows)[0]
        cosines = (units @ units.T).round(5)
        other = entries[:, None] != entries
        same = ~other & (senses[:, None] == senses) & ~np.eye(len(its), dtype=bool)
        if (triples := same[:, :, None] & other[:, None, :]).any():
            # A tie counts as half.
            gaps = cosines[:, :, None] - cosines[:, None, :]
            shares[word] = (np.sign(gaps[triples]).mean() + 1) / 2
    return shares


def untrained(model, tokens_too):
    """With the LSTMs as they are before training, and with random token vectors if `tokens_too`."""
    torch.manual_seed(0)
    table = model.tokens.embedding
    arrays = model.arrays | Reader(table.vectors.shape[1], model.layers).arrays()
    if tokens_too:
        noise = np.random.default_rng(0).standard_normal(
            (len(table.words) + 2, table.vectors.shape[1]), np.float32
        )
        noise *= table.vectors.std()
        table = replace(table, vectors=noise[:-2])
        arrays |= {"rare": noise[-2], "boundary": noise[-1]}
    return replace(model, tokens=replace(model.tokens, embedding=table), arrays=arrays)


def with_interval(values):
    low, high = bootstrap([values], np.mean, n_resamples=2000, rng=0).confidence_interval
    return f"{np.mean(values):.3f} [{low:.3f}, {high:.3f}]"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--dev", action="store_true", help="a fifth of the words, in every layer")
    given = parser.parse_args()
    model = kovec.load(given.run)
    print(model)
    words = {word for word in model.tokens.embedding.words if is_dev(word) == given.dev}
    found = list(examples(words))
    trained = shares_right(model, found)
    own = np.array(list(trained.values()))
    print(f"{len(trained):,} words, {sum(one[0] in trained for one in found):,} sentences")
    print("trained", with_interval(own), f"눈: {trained['눈']:.3f}" if "눈" in trained else "")
    others = {"untrained": untrained(model, True), "untrained LSTMs": untrained(model, False)}
    if given.dev:
        others |= {
            f"layer {n + 1}": model.configured({"layer": n + 1}) for n in range(model.layers)
        }
    for name, other in others.items():
        shares = shares_right(other, found)
        theirs = np.array([shares[word] for word in trained])
        print(
            name,
            with_interval(theirs),
            "trained less that:",
            with_interval(own - theirs),
            shares.get("눈", ""),
        )


if __name__ == "__main__":
    main()
