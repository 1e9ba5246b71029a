"""Picking variants by settings that a user types, as in model=cbow,window=5."""

from collections.abc import Mapping

from kovec.analysis.variants import Settings, show_level
from kovec.errors import KovecError
from kovec.store.records import Setting

Selector = str | Mapping[str, Setting]


def wanted_settings(selector: Selector) -> dict[str, Setting]:
    if not isinstance(selector, str):
        return dict(selector)
    wanted: dict[str, Setting] = {}
    name = ""
    for part in selector.split(","):
        if "=" in part:
            name, level = (half.strip() for half in part.split("=", 1))
            if name in wanted:
                raise KovecError(f"{selector}: {name} is given twice")
            wanted[name] = level
        elif name:
            # The comma belongs to the value, as in a list of sources.
            wanted[name] = f"{wanted[name]},{part}"
        else:
            raise KovecError(f"{selector}: write settings as in model=cbow,window=5")
    return wanted


def is_level(stored: Setting | None, given: Setting) -> bool:
    if stored is None:
        return False
    if isinstance(stored, str | bool):
        return show_level(stored) == show_level(given)
    try:
        return float(given) == stored
    except ValueError:
        return False


def row_selector(text: str) -> Settings:
    """In a study's [report], a model's name stands for model=NAME."""
    return wanted_settings(text) if "=" in text else {"model": text}


def has_levels(settings: Mapping[str, Setting], wanted: Settings) -> bool:
    return all(is_level(settings.get(name), level) for name, level in wanted.items())
