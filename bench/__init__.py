"""kovec: a benchmark for Korean word embeddings."""
