"""Sets of texts: sentence pairs, and queries that search passages. See docs/sentences.md."""
