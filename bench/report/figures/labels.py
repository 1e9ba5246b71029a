"""Labels that fit in a figure."""

from bench.analysis.notes import counted_notes, gist
from bench.analysis.ranking import Ranking
from bench.analysis.summary import Summary
from bench.analysis.variants import Variant, is_number, levels_of, show_level
from bench.report.wording import Wording


def text_width(text: str) -> int:
    """In Latin letters: a syllable of Hangul is as wide as two."""
    return sum(2 if ord(letter) >= 0x1100 else 1 for letter in text)


def shorten(text: str, longest: int = 28) -> str:
    """Both ends are kept, since file names often differ only at the end."""
    if text_width(text) <= longest:
        return text
    kept = (longest - 1) * len(text) // text_width(text) // 2
    return f"{text[:kept]}…{text[-kept:]}"


def compact_label(summary: Summary, variant: Variant) -> str:
    longest = max(8, 60 // len(summary.axes))
    # A number is known only by its place, so a model that lacks it keeps the place empty.
    numeric = {a for a in summary.axes if is_number(levels_of(summary.evidence.variants, a)[0])}
    axes = [axis for axis in summary.axes if axis in variant.settings or axis in numeric]
    levels = (show_level(variant.settings.get(axis, "–")) for axis in axes)
    return " · ".join(shorten(level, longest) for level in levels)


def compact_heading(summary: Summary, say: Wording) -> str:
    return " · ".join(map(say.term, summary.axes))


def caveats(ranking: Ranking) -> list[str]:
    """The gist of scoring's notes, since a figure is soon parted from its caption."""
    variants = [place.variant for place in ranking.places]
    notes = counted_notes(variants, ranking.evalset)
    return [f"{shorten(gist(note), 24)} ({n}/{len(variants)})" for note, n in notes.items()]


def tied_label(rankings: list[Ranking], say: Wording) -> str:
    return say("key_tied") + f" ({say('one_seed')})" * any(one.one_seed for one in rankings)
