"""word2vec compiled by Numba: the engines `native` and `native-shared`. See docs/engines.md."""

from bench.models.native.trainer import train

__all__ = ["train"]
