"""Loading, scoring and exporting vectors: a run's, or anyone's."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from bench.analysis.scores import score_rows, section_rows
from bench.atomic import atomic_file
from bench.cache import CacheEntry
from bench.corpus.settings import TokenForm
from bench.errors import KovecError
from bench.scoring.score import score_set
from bench.scoring.sets import load_set
from bench.scoring.vector_files import VectorFormat, keyed_vectors, read_vectors
from bench.store.folder import OutputFolder
from bench.store.records import RunRecord
from bench.store.vectors import stored_vectors


def load_vectors(
    source: str | Path, format: VectorFormat | None = None, encoding: str = "utf-8"
) -> KeyedVectors:
    """`source` is a vector file, a run as DIR/runs/RUN, or an output folder of one cell."""
    path = Path(source).expanduser()
    if path.is_file():
        return read_vectors(path, format, encoding)
    record = _run_at(path)
    entry = CacheEntry("vectors", record.cell.run)
    if entry.exists():
        cached, words, vectors = stored_vectors(entry.path)
        if cached.vectors == record.vectors:
            return keyed_vectors(words, vectors)
    raise KovecError(
        f"the vectors of {path} are not in this cache: they were trained elsewhere, pruned, or "
        f"not kept. Delete runs/{record.cell.run} and run the study again to retrain them"
    )


def score(
    vectors: str | Path | KeyedVectors,
    evalsets: str | Path | Sequence[str | Path] = ("wordsim-ko", "analogy-ko"),
    *,
    format: VectorFormat | None = None,
    tokens: TokenForm | None = None,
    encoding: str = "utf-8",
    vector_encoding: str = "utf-8",
    sections: bool = False,
) -> pd.DataFrame:
    """A row for each set and metric, or with `sections` for each section of the analogy sets."""
    names = [evalsets] if isinstance(evalsets, str | Path) else evalsets
    loaded = [load_set(str(name), encoding=encoding) for name in names]
    if not isinstance(vectors, KeyedVectors):
        vectors = load_vectors(vectors, format, vector_encoding)
    rows_of = section_rows if sections else score_rows
    return pd.DataFrame(
        {"evalset": evalset.name, **row}
        for evalset in loaded
        for row in rows_of(evalset.layout, score_set(vectors, evalset, tokens))
    )


def export(run: str | Path, target: str | Path, format: VectorFormat | None = None) -> Path:
    """Write a run's vectors. Without `format`, .bin is binary, .kv is gensim's, the rest text."""
    target = Path(target)
    if target.exists():
        raise KovecError(f"{target} exists already: give another name")
    if target.suffix in (".gz", ".bz2", ".xz"):
        raise KovecError(f"{target}: export does not compress; leave out {target.suffix}")
    vectors = load_vectors(run)
    chosen = format or {".bin": "binary", ".kv": "gensim"}.get(target.suffix, "text")
    vectors.vectors = np.array(vectors.vectors)  # Not a map of the cache's file.
    with atomic_file(target) as staged:
        if chosen == "gensim":
            vectors.save(str(staged), separately=[])
        else:
            # gensim orders words by their counts, and warns where there are none.
            vectors.expandos["count"] = np.arange(len(vectors), 0, -1)
            vectors.save_word2vec_format(str(staged), binary=chosen == "binary")
    return target


def _run_at(path: Path) -> RunRecord:
    whole = (path / "study.json").is_file()
    if not whole and not (path.parent.name == "runs" and path.parent.is_dir()):
        raise KovecError(f"{path} is neither a vector file nor a run, such as out/demo/runs/RUN")
    folder = OutputFolder(path if whole else path.parent.parent)
    if whole:
        runs = [cell.run for cell in folder.manifest().cells]
    else:
        runs = [run.name for run in path.parent.iterdir() if run.name.startswith(path.name)]
    if len(runs) != 1:
        raise KovecError(
            f"{path} names {len(runs)} runs: give one as {folder.path / 'runs' / 'RUN'}, "
            f"with RUN from `kovec status {folder.path}`"
        )
    if not (record := folder.record(runs[0])):
        raise KovecError(f"the run {runs[0]} has not finished")
    return record
