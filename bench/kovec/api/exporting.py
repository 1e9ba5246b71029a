"""Word vectors for other programs: as gensim's object, or as a file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kovec.atomic import atomic_file
from kovec.encoders.files.reading import VectorFormat
from kovec.encoders.files.rows import write_rows
from kovec.errors import KovecError
from kovec.progress import notice
from kovec.study.opening import Source, load, searchable

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def load_vectors(
    source: Source,
    format: VectorFormat | None = None,
    encoding: str = "utf-8",
    *,
    candidates: str | Path | None = None,
) -> "KeyedVectors":
    """The word vectors of whatever `load` takes, as gensim holds them."""
    return searchable(load(source, format, encoding), candidates).keyed()


def export(
    run: Source,
    target: str | Path,
    format: VectorFormat | None = None,
    *,
    candidates: str | Path | None = None,
) -> Path:
    """Write word vectors. Without `format`, .bin is binary, .kv is gensim's, and the rest text."""
    target = Path(target).expanduser()
    if target.exists():
        raise KovecError(f"{target} exists already: give another name")
    if target.suffix in (".gz", ".bz2", ".xz"):
        raise KovecError(f"{target}: export does not compress; leave out {target.suffix}")
    chosen = format or {".bin": "binary", ".kv": "gensim"}.get(target.suffix, "text")
    encoder = load(run)
    embedding = searchable(encoder, candidates)
    subwords = embedding.subwords
    if chosen == "fasttext" and not subwords:
        raise KovecError(f"fastText's format is for models with n-grams, and {run} has none")
    vectors = embedding.dense_vectors()
    with atomic_file(target) as staged:
        if chosen == "gensim":
            # A copy, since the vectors may be a map of the cache's file.
            replace(embedding, vectors=np.array(vectors)).keyed().save(str(staged), separately=[])
        elif chosen == "fasttext" and subwords:
            from kovec.encoders.files.gensim_formats import save_fasttext

            save_fasttext(embedding.words, vectors, subwords, staged)
        else:
            write_rows(staged, embedding.words, vectors, binary=chosen == "binary")
    if subwords and chosen in ("text", "binary"):
        notice(
            f"{target} leaves out the n-grams, since word2vec's format holds only whole words. "
            "Unknown words get no vector from it, so it may score otherwise than the run. "
            "--format fasttext, or a .kv file, keeps them"
        )
    elif subwords and subwords.scheme.unit == "jamo":
        advice = "load it where kovec is installed" if chosen == "gensim" else "give words in NFD"
        notice(f"{target} has n-grams of jamo: in other programs, {advice}")
    if embedding.counts is not None and getattr(encoder, "pooling", "") in ("whitened", "sif"):
        notice(
            f"{target} leaves out the word counts that pooling weighs by, so on sets of texts it "
            "may score otherwise than the run. `save` keeps them"
        )
    if owed := ", ".join(encoder.pretrained):
        notice(f"These vectors owe something to {owed}, which {target} cannot record. `save` does")
    return target
