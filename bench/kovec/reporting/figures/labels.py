"""Labels that fit in a figure."""

import textwrap

from matplotlib.figure import Figure

from kovec.analysis.expectations import Reference
from kovec.analysis.naming import counted_notes, gist
from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.variants import Settings, Variant, levels_of
from kovec.reporting import sentences
from kovec.reporting.figures.style import text_width
from kovec.reporting.wording import Wording, level, wrap_name


def shorten(text: str, longest: int = 28) -> str:
    """Both ends are kept, since file names often differ only at the end."""
    if text_width(text) <= longest:
        return text
    kept = (longest - 1) * len(text) // text_width(text) // 2
    return f"{text[:kept]}…{text[-kept:]}"


def wrap(text: str, width: int) -> list[str]:
    """`width` is in Latin letters."""
    return wrap_name(text, width * len(text) // text_width(text))


def row_labels(variants: list[Variant], say: Wording, width: int, lines: int) -> list[str]:
    """With each one's dimensions, where they differ and its name lacks them."""
    sizes = [variant.facts["dimensions"] for variant in variants]
    labels = []
    for variant, size in zip(variants, sizes, strict=True):
        told = len({*sizes} - {None}) < 2 or size in (None, variant.named.get("vector_size"))
        label = say.row(variant) + ("" if told else f" ({size:,}\N{NO-BREAK SPACE}d)")
        wrapped = wrap(label, width)
        rest = shorten(" ".join(wrapped[lines - 1 :]), width + 4)
        labels.append("\n".join([*wrapped[: lines - 1], rest]).strip())
    return labels


def row_notes(variants: list[Variant], say: Wording, figure: Figure) -> list[str]:
    notes = sentences.row_notes(variants, say)
    return [line for note in notes for line in wrap(note, int(18 * figure.get_figwidth()))]


def held_levels(members: list[Variant], axes: list[str], say: Wording, width: int) -> str:
    """A setting has several levels where each model keeps its own default."""
    levels = {axis: "/".join(map(level, levels_of(members, axis))) for axis in axes}
    held: Settings = {axis: shown for axis, shown in levels.items() if shown}
    parts = [shorten(part, 40).replace(" ", "\N{NO-BREAK SPACE}") for part in say.levels(held)]
    return textwrap.fill(", ".join(parts), width, break_on_hyphens=False)


def reference_label(reference: Reference, say: Wording) -> str:
    return f"{shorten(say.either(reference.label, reference.label_ko), 60)}: {reference.value:.3f}"


def caveats(ranking: Ranking) -> list[str]:
    """The gist of scoring's notes, since a figure is soon parted from its caption."""
    variants = [place.variant for place in ranking.places]
    notes = counted_notes(variants, ranking.evalset)
    return [f"{shorten(gist(note), 24)} ({n}/{len(variants)})" for note, n in notes.items()]


def standing_label(standing: str, places: list[RankedVariant], say: Wording) -> str:
    one_seed = f" ({say('one_seed')})" * any(place.score.one_seed for place in places)
    ahead = sorted({place.variant.is_floor for place in places if place.standing == "ahead"})
    labels = {
        "tied": say.term("tied") + one_seed,
        "undecided": say("key_undecided"),
        "below": say("key_below"),
        "tied baseline": say("key_baseline_tied"),
        "ahead": "; ".join(say("key_baseline_ahead" if one else "key_ahead") for one in ahead),
    }
    return labels.get(standing) or say.term(standing)
