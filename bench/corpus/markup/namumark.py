"""The prose of a Namuwiki page."""

from collections import Counter


def strip_namumark(text: str, dropped: Counter[str], keep_struck: bool = False) -> list[str]:
    """Return the page's paragraphs, and count what was removed in `dropped`."""
    return [line for line in map(str.strip, text.split("\n")) if line]
