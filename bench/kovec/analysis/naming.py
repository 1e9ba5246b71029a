"""What people read about variants: their names, and the notes on their scores."""

import re
from collections import Counter, defaultdict

from kovec.analysis.selectors import has_levels, row_selector
from kovec.analysis.variants import OF_CORPORA, Settings, Variant, axes_of, levels_of
from kovec.models.base import MODELS
from kovec.stats.bootstrap import Mask
from kovec.store.records import Setting

# A name with more settings than this leaves out those that most of its model's rows share.
_MOST_NAMED = 3


def name_variants(variants: list[Variant], axes: list[str], names: dict[str, str]) -> None:
    """Give each the fewest words that tell it from the others. `names` are the study's own."""
    by_model: dict[tuple[Setting, bool], list[Variant]] = defaultdict(list)
    for variant in variants:
        by_model[variant.settings["model"], variant.is_baseline].append(variant)
    selectors = [(row_selector(text), name) for text, name in names.items()]
    selectors.sort(key=lambda one: -len(one[0]))
    trained = [variant for variant in variants if variant.corpus]
    everywhere = _usual_levels(trained, axes)
    for (model, _), alike in by_model.items():
        within = axes_of([variant.settings for variant in alike])
        # A level that was chosen for all of one model's rows still sets them apart from the rest.
        fixed = [a for a in axes if a not in within and _is_chosen(alike[0], a, trained)]
        telling = [a for a in dict.fromkeys([*axes, *within]) if a in within or a in fixed]
        # A row that was trained on other text always says so.
        of_training = [axis for axis in within if axis not in OF_CORPORA]
        usual = _usual_levels(alike, of_training) if len(within) > _MOST_NAMED else {}
        usual |= {a: everywhere[a] for a in fixed if everywhere.get(a) == alike[0].settings[a]}
        for variant in alike:
            left = {axis: variant.settings[axis] for axis in telling if axis in variant.settings}
            covered: set[str] = set()
            for wanted, name in selectors:
                if has_levels(variant.settings, wanted) and covered.isdisjoint(wanted):
                    alone = sum(has_levels(other.settings, wanted) for other in variants) == 1
                    covered |= {*wanted, *(variant.settings if alone else [])}
                    variant.titles.insert(0 if "model" in wanted else len(variant.titles), name)
            variant.titles[:0] = [str(model)] * ("model" not in covered)
            left = {a: level for a, level in left.items() if a not in covered}
            variant.named = {a: level for a, level in left.items() if usual.get(a) != level}
            variant.implied = usual if variant.named != left else {}


def _is_chosen(variant: Variant, axis: str, trained: list[Variant]) -> bool:
    """Whether it has the setting at a level that its model's name does not imply."""
    # The size is shown beside every name.
    if not variant.corpus or axis not in variant.settings or axis in ("model", "vector_size"):
        return False
    kind = MODELS.get(str(variant.settings["model"]))
    if kind and axis in kind.model_fields:
        return variant.settings[axis] != kind.defaults(variant.settings)[axis]
    return len(levels_of(trained, axis)) > 1


def _usual_levels(variants: list[Variant], axes: list[str]) -> Settings:
    """Those that more than half of several variants have."""
    counts = Counter((a, v.settings[a]) for v in variants for a in axes if a in v.settings)
    most = max(1, len(variants) / 2)
    return {axis: level for (axis, level), count in counts.items() if count > most}


def gist(note: str) -> str:
    """A note opens with what kind of note it is, as in "spelling mismatch: ..."."""
    return note.partition(":")[0]


def counted_notes(variants: list[Variant], evalset: str) -> dict[str, int]:
    """One note of each kind, and how many variants it is about."""
    kinds: dict[str, dict[Variant, str]] = {}
    for variant in variants:
        for outcome in variant.outcomes(evalset):
            for note in filter(None, outcome.note.split("; ")):
                kinds.setdefault(gist(note), {})[variant] = note
    return {_spanning([*by_variant.values()]): len(by_variant) for by_variant in kinds.values()}


def _spanning(notes: list[str]) -> str:
    """One note for all these. Where they differ only in their numbers, it gives the ranges."""
    pieces = [re.split(r"(\d+(?:,\d{3})*(?:\.\d+)?%?)", note) for note in notes]
    if len({tuple(one[::2]) for one in pieces}) > 1:
        return f"{notes[0]} (the details vary with the setting)"
    joined = pieces[0].copy()
    for at in range(1, len(joined), 2):
        rising = sorted({one[at] for one in pieces}, key=_magnitude)
        joined[at] = " to ".join(dict.fromkeys([rising[0], rising[-1]]))
    return "".join(joined)


def _magnitude(number: str) -> float:
    return float(number.replace(",", "").removesuffix("%"))


def notes_on(variants: list[Variant], evalset: str, among: Mask | None = None) -> list[str]:
    """`among` are the items that every token form covers, where only those were scored."""
    notes = list(counted_notes(variants, evalset))
    if among is None:
        return notes
    shared = f"on the {among.sum():,} items that every token form covers"
    return [shared, *(note for note in notes if gist(note) != "spelling mismatch")]
