"""What scoring said must stand beside a score, gathered over variants."""

from bench.analysis.variants import Variant


def gist(note: str) -> str:
    """A note opens with what kind of note it is, as in "spelling mismatch: ..."."""
    return note.partition(":")[0]


def counted_notes(variants: list[Variant], evalset: str) -> dict[str, int]:
    """One note of each kind, and how many variants it is about."""
    kinds: dict[str, dict[Variant, str]] = {}
    for variant in variants:
        for outcome in variant.outcomes(evalset):
            if outcome.note:
                kinds.setdefault(gist(outcome.note), {})[variant] = outcome.note
    counted = {}
    for by_variant in kinds.values():
        first, *others = dict.fromkeys(by_variant.values())
        counted[first + " (the details vary with the setting)" * bool(others)] = len(by_variant)
    return counted


def notes_on(variants: list[Variant], evalset: str) -> list[str]:
    return list(counted_notes(variants, evalset))
