"""Putting the words back into a stored set's items, where the set is at hand."""

from collections.abc import Sequence
from pathlib import Path

from bench.errors import KovecError
from bench.scoring.outcomes import SetLayout
from bench.scoring.sets import listed_sets, load_set, set_name


def layouts_with_words(stored: dict[str, SetLayout], wanted: Sequence[str]) -> dict[str, SetLayout]:
    """The `wanted` sets, by name or path, or else all. Nothing is downloaded."""
    layouts = {}
    for source in wanted or stored:
        name = source if source in stored else set_name(source)
        if name not in stored:
            raise KovecError(f"no scores on {name} are stored: choose from {', '.join(stored)}")
        layouts[name] = _with_words(stored[name], source)
    return layouts


def _with_words(layout: SetLayout, source: str) -> SetLayout:
    if layout.words:
        return layout
    try:
        listed = listed_sets().get(source)
        if not (listed.is_at_hand() if listed else Path(source).expanduser().is_file()):
            return layout
        evalset = load_set(source)
    except KovecError:
        # The words only decorate the items, which are still told by number.
        return layout
    # An edited set numbers its items differently.
    same = evalset.layout.key == layout.key
    return layout.model_copy(update={"words": evalset.words}) if same else layout
