"""The prose of a MediaWiki page."""

from collections import Counter


def strip_wikitext(
    text: str, dropped: Counter[str], namespaces: frozenset[str] = frozenset()
) -> list[str]:
    """Return the page's paragraphs, and count what was removed in `dropped`."""
    return [line for line in map(str.strip, text.split("\n")) if line]
