"""kovec from Python. Each command is a thin shell over one of these functions."""

from bench.api.catalogues import fetch, sets
from bench.api.looking import analogy, neighbors, word_map
from bench.api.studies import CellsFailed, dry_run, init, prepare, run
from bench.api.vectors import compare_vectors, export, load_vectors, score
from bench.corpus.prose import clean, tokenize
from bench.errors import KovecError
from bench.grid.pruning import cache_usage, prune_cache
from bench.grid.status import status
from bench.report.public import (
    claims,
    compare,
    effects,
    figures,
    items,
    predictions,
    ranking,
    recommendations,
    report,
    scores,
    sections,
    shared_scores,
)

__all__ = [
    "CellsFailed",
    "KovecError",
    "analogy",
    "cache_usage",
    "claims",
    "clean",
    "compare",
    "compare_vectors",
    "dry_run",
    "effects",
    "export",
    "fetch",
    "figures",
    "init",
    "items",
    "load_vectors",
    "neighbors",
    "predictions",
    "prepare",
    "prune_cache",
    "ranking",
    "recommendations",
    "report",
    "run",
    "score",
    "scores",
    "sections",
    "sets",
    "shared_scores",
    "status",
    "tokenize",
    "word_map",
]
