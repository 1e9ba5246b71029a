"""kovec from Python. Each command is a thin shell over one of these functions."""

from bench.api.catalogues import fetch, sets
from bench.api.studies import CellsFailed, dry_run, init, prepare, run
from bench.api.vectors import export, load_vectors, score
from bench.corpus.prose import clean, tokenize
from bench.errors import KovecError
from bench.grid.pruning import cache_usage, prune_cache
from bench.grid.status import status

__all__ = [
    "CellsFailed",
    "KovecError",
    "cache_usage",
    "clean",
    "dry_run",
    "export",
    "fetch",
    "init",
    "load_vectors",
    "prepare",
    "prune_cache",
    "run",
    "score",
    "sets",
    "status",
    "tokenize",
]
