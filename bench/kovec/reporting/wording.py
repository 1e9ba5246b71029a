"""The report's own words in English or Korean, and how it writes numbers."""

import textwrap
import tomllib
from functools import cache
from importlib.resources import files

from kovec.analysis.variants import Settings, Variant, show_level
from kovec.errors import KovecError
from kovec.store.records import Setting

LANGUAGES = ("en", "ko")
# Of a row that owes something to a pretrained model.
PRETRAINED_MARK = "†"


class Wording:
    def __init__(self, lang: str) -> None:
        if lang not in LANGUAGES:
            raise KovecError(f"lang: {lang!r} is unknown; choose from {', '.join(LANGUAGES)}")
        self.lang = lang

    def __call__(self, phrase: str, /, **fields: object) -> str:
        """A phrase of phrases.toml, with its fields filled in."""
        return _catalogue()["phrases"][phrase][self.lang].format(**fields)

    def term(self, name: str) -> str:
        """The name of a column, setting, metric or verdict. An unknown one stays as it is."""
        return _catalogue()["terms"].get(name, {}).get(self.lang, name)

    def heading(self, name: str) -> str:
        term = self.term(name)
        return term if term[1:2].isupper() else term[:1].upper() + term[1:]

    def either(self, english: str, korean: str) -> str:
        """A study's own text, which need not have a translation."""
        return korean if self.lang == "ko" and korean else english

    def levels(self, settings: Settings) -> list[str]:
        return [
            f"{self.term(name)} " * (name != "model") + level(value)
            for name, value in settings.items()
        ]

    def row(self, variant: Variant, marked: bool = True) -> str:
        """What people call a variant, as in "skipgram, window 5"."""
        name = ", ".join([*variant.titles, *self.levels(variant.named)])
        return name + PRETRAINED_MARK * (marked and bool(variant.facts["pretrained"]))

    def interval(self, low: float, high: float, signed: bool = False) -> str:
        return self("interval", low=figure(low, signed), high=figure(high, signed))

    def rank_interval(self, low: float, high: float) -> str:
        return self("interval", low=mean_rank(low), high=mean_rank(high))


def figure(value: float, signed: bool = False) -> str:
    return f"{value:{'+' if signed else ''}.3f}".replace("-", "−")


def level(value: Setting) -> str:
    """A search's levels have many more digits than anyone reads."""
    return f"{value:.4g}" if isinstance(value, float) else show_level(value)


def wrap_name(name: str, width: int) -> list[str]:
    """Lines that break between its settings, where those are short enough."""
    parts = [p.replace(" ", "\0") if len(p) < width else p for p in name.split(", ")]
    return [line.replace("\0", " ") for line in textwrap.wrap(", ".join(parts), width)]


def megabytes(size: float) -> str:
    return seconds(size / 1e6)


def mean_rank(value: float) -> str:
    return f"{value:.2f}"


def seconds(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"


def ratio(value: float) -> str:
    return f"×{value:.2f}" if 0.1 <= value < 1000 else f"×{value:.2g}"


def p_value(value: float) -> str:
    # Rounded down, so that 0.0496 does not pass for a value that misses 0.05.
    return "<0.001" if value < 0.001 else f"{int(value * 1000 + 1e-9) / 1000:.3f}"


@cache
def _catalogue() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads((files(__package__) / "phrases.toml").read_text(encoding="utf-8"))
