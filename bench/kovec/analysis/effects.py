"""What changing one setting does, with every other held fixed."""

import math
from collections.abc import Iterator
from statistics import fmean

import pandas as pd

from kovec.analysis.contrasts import log_ratios
from kovec.analysis.estimator import Difference
from kovec.analysis.evidence import Evidence
from kovec.analysis.naming import notes_on
from kovec.analysis.scores import frame_of
from kovec.analysis.variants import Pair, levels_of, matched_pairs, show_level
from kovec.evaluations.base import Record
from kovec.evaluations.metrics import Blank
from kovec.stats.bootstrap import Mask
from kovec.stats.estimates import ALPHA, holm

COLUMNS = [
    *("evalset", "metric", "setting", "level", "against", "held", "pairs"),
    *("difference", "low", "high", "p_adjusted", "verdict", "seeds", "time_ratio", "note"),
]


def effect_frame(evidence: Evidence, each_pair: bool = False) -> pd.DataFrame:
    """Each level minus the setting's commonest level, over variants that differ in nothing else.

    A row is the mean over those pairs, or one pair with `each_pair`. Holm's correction runs over
    the rows of one set.
    """
    contrasts = list(_contrasts(evidence))
    rows: list[Record] = []
    for evalset in evidence.results.sets:
        metric = evidence.headline(evalset)
        found: list[tuple[Record, Difference]] = []
        for setting, planned in contrasts:
            among = None
            if setting == "tokens":
                variants = [variant for pair in planned for variant in pair]
                among = evidence.covered_in_every_form(variants, evalset)
            gaps = [(pair, evidence.difference([pair], evalset, metric, among)) for pair in planned]
            scored = [pair for pair, gap in gaps if not isinstance(gap, Blank)]
            for pairs in [[pair] for pair in scored] if each_pair else filter(None, [scored]):
                gap = evidence.difference(pairs, evalset, metric, among)
                assert isinstance(gap, Difference)
                found.append((_describe(evidence, evalset, setting, pairs, among), gap))
        adjusted = holm([gap.estimate.p_value for _, gap in found])
        for (row, gap), p_adjusted in zip(found, adjusted, strict=True):
            judged = difference_row(gap, p_adjusted, evidence.margin(evalset, metric))
            rows.append({"evalset": evalset, "metric": metric} | row | judged)
    return frame_of(rows, COLUMNS)


def difference_row(gap: Difference, p_adjusted: float, margin: float) -> Record:
    low, high = gap.estimate.interval()
    if p_adjusted < ALPHA:
        verdict = "higher" if gap.estimate.value > 0 else "lower"
        verdict = f"slightly {verdict}" if gap.within(margin) else verdict
    else:
        verdict = "equivalent" if gap.within(margin) else "undecided"
    return {
        "difference": gap.estimate.value,
        "low": low,
        "high": high,
        "p": gap.estimate.p_value,
        "p_adjusted": p_adjusted,
        "verdict": verdict,
        "seeds": gap.seeds,
    }


def _contrasts(evidence: Evidence) -> Iterator[tuple[str, list[Pair]]]:
    for setting in evidence.axes:
        groups = [
            [variant for variant in evidence.variants if variant.settings.get(setting) == level]
            for level in levels_of(evidence.variants, setting)
        ]
        # A level that has no match at the commonest level is set against the next commonest.
        # Models differ in how many settings they have, so they go by the study's order.
        by_size = groups if setting == "model" else sorted(groups, key=len, reverse=True)
        for group in groups:
            commoner = by_size[: by_size.index(group)]
            matches = (matched_pairs(group, other, setting) for other in commoner)
            if pairs := next(filter(None, matches), None):
                yield setting, pairs


def _describe(
    evidence: Evidence, evalset: str, setting: str, pairs: list[Pair], among: Mask | None
) -> Record:
    variants = [variant for pair in pairs for variant in pair]
    held = {name: levels_of(variants, name) for name in evidence.axes if name != setting}
    ratios = log_ratios(pairs)
    return {
        "setting": setting,
        "level": show_level(pairs[0][0].settings[setting]),
        "against": show_level(pairs[0][1].settings[setting]),
        "held": ", ".join(
            f"{name}={'/'.join(map(show_level, levels))}" for name, levels in held.items() if levels
        ),
        "pairs": len(pairs),
        "time_ratio": math.exp(fmean(ratios)) if ratios else None,
        "note": "; ".join(notes_on(variants, evalset, among)),
    }
