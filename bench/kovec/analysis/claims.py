"""Whether a study's results support its claims."""

import math
from dataclasses import dataclass, field
from typing import Literal

from kovec.analysis.contrasts import (
    Contrast,
    contrasts_of,
    doubling_series,
    log_doublings,
    log_ratios,
    time_estimate,
    unfinished,
    variants_of,
)
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import TIME, Claim, Margins
from kovec.analysis.naming import notes_on
from kovec.analysis.variants import Pair, Variant
from kovec.evaluations.metrics import Blank
from kovec.stats.estimates import ALPHA, Estimate, pooled_estimate

Verdict = Literal["supported", "contradicted", "undecided"]
_EQUIVALENCES = ("flat", "about", "per-doubling")
# A paired difference is a little skewed. Simulated at 0.1, a 90% interval left the truth out on one
# side up to 5.9% of the time, so it is drawn at this level in order to keep its promise.
_EQUIVALENCE_ALPHA = 0.085


@dataclass(frozen=True)
class Finding:
    """One level against another: a difference of scores, or a ratio of times."""

    level: str
    against: str
    effect: float
    low: float
    high: float
    # Of the interval.
    confidence: float
    # How many sets of otherwise equal cells the effect is a mean over.
    pairs: int
    verdict: Verdict
    # The smallest true difference, or ratio, that would be told from none four times in five.
    detectable: float


@dataclass
class Judgement:
    claim: Claim
    margin: float
    verdict: Verdict = "undecided"
    findings: list[Finding] = field(default_factory=list)
    one_seed: bool = False
    # Why the claim could not be judged, or what must stand beside its scores.
    note: str = ""


def judge_claims(evidence: Evidence) -> list[Judgement]:
    judgements: list[Judgement] = []
    for analysis in evidence.analyses:
        for claim in analysis.claims:
            margin = claim.margin or _usual_margin(evidence, analysis.margins, claim)
            if not any((one.claim, one.margin) == (claim, margin) for one in judgements):
                judgements.append(_judge(evidence, claim, margin))
    return judgements


def _usual_margin(evidence: Evidence, margins: Margins, claim: Claim) -> float:
    evaluation = evidence.results.sets.get(next(iter(claim.evalsets), ""))
    if evaluation and claim.metric in evaluation.metrics:
        return margins.of(evaluation.metrics[claim.metric])
    return margins.time if claim.metric == TIME else margins.accuracy


def _judge(evidence: Evidence, claim: Claim, margin: float) -> Judgement:
    judgement = Judgement(claim, margin)
    sides, parts = [], list(filter(None, [claim, claim.subtracted()]))
    for side in parts:
        if isinstance(found := _finished_contrasts(evidence, side), Blank):
            return Judgement(claim, margin, note=found.reason)
        sides.append(found)
    contrasts = sides[0]
    if len({tuple((one.level, one.against) for one in side) for side in sides}) > 1:
        return Judgement(claim, margin, note=f"`minus` has other levels of {claim.setting}")
    variants = variants_of([contrast for side in sides for contrast in side])
    for contrast, *there in zip(*sides, strict=True):
        estimate = _estimate(evidence, claim, contrast, there, variants)
        if isinstance(estimate, Blank):
            return Judgement(claim, margin, note=estimate.reason)
        judgement.findings.append(_finding(judgement, contrast, estimate, len(contrasts)))
    combine = _peak_verdict if claim.expect == "peak" else _joint_verdict
    judgement.verdict = combine(judgement.findings)
    judgement.one_seed = any(
        _has_one_seed(variant, part.evalsets)
        for part, side in zip(parts, sides, strict=True)
        for variant in variants_of(side)
    )
    judgement.note = "; ".join(
        f"{name}: " * (len(claim.evalsets) > 1) + note
        for name in claim.evalsets
        for note in notes_on(variants, name, evidence.covered_in_every_form(variants, name))
    )
    return judgement


def _finding(
    judgement: Judgement, contrast: Contrast, estimate: Estimate, comparisons: int
) -> Finding:
    claim = judgement.claim
    claimed = _claimed_range(claim, judgement.margin)
    # Support needs every comparison to hold, so more of them give chance no more openings. An
    # equivalence is two one-sided tests, of which only one can err.
    alpha, confidence = ALPHA, 1 - ALPHA
    if claim.expect in _EQUIVALENCES:
        alpha, confidence = _EQUIVALENCE_ALPHA, 1 - 2 * ALPHA
    # But any one comparison may contradict a claim, and any one level may be the peak.
    if claim.expect == "peak" or _verdict(*estimate.interval(alpha), claimed) == "contradicted":
        alpha, confidence = ALPHA / comparisons, 1 - ALPHA / comparisons
    effect, (low, high) = estimate.value, estimate.interval(alpha)
    verdict, figures = _verdict(low, high, claimed), [effect, low, high, estimate.detectable(alpha)]
    if claim.metric == TIME:
        figures = [math.exp(min(figure, 700)) for figure in figures]
    effect, low, high, detectable = figures
    return Finding(
        contrast.level,
        contrast.against,
        effect,
        low,
        high,
        confidence,
        len(contrast.cells),
        verdict,
        detectable,
    )


def _has_one_seed(variant: Variant, evalsets: list[str]) -> bool:
    run, *others = variant.runs
    seeded = [run.outcomes[name].seeded for name in evalsets] or ["seed" in run.cell.settings]
    return not others and any(seeded)


def _finished_contrasts(evidence: Evidence, claim: Claim) -> list[Contrast] | Blank:
    find = doubling_series if claim.expect == "per-doubling" else contrasts_of
    contrasts = _unmeasurable(evidence, claim) or find(evidence, claim)
    if isinstance(contrasts, Blank):
        return contrasts
    # Judging on the cells that happened to finish would be judging another claim.
    reason = unfinished(variants_of(contrasts), claim.evalsets)
    return Blank(reason) if reason else contrasts


def _unmeasurable(evidence: Evidence, claim: Claim) -> Blank | None:
    sets = evidence.results.sets
    for name in claim.evalsets:
        if name not in sets or claim.metric not in sets[name].metric_names:
            return Blank(f"{name} gives no {claim.metric}")
    if len({type(sets[name]) for name in claim.evalsets}) > 1:
        return Blank(
            f"{' and '.join(claim.evalsets)} are not of one kind, so they cannot be pooled"
        )
    return None


def _estimate(
    evidence: Evidence,
    claim: Claim,
    contrast: Contrast,
    there: list[Contrast],
    variants: list[Variant],
) -> Estimate | Blank:
    """`there` holds the contrast that `minus` takes off, if the claim has one."""
    if claim.expect == "per-doubling":
        return time_estimate(log_doublings(contrast.cells, claim.setting))
    if claim.metric == TIME:
        return time_estimate(log_ratios(contrast.pairs))

    def effect(evalsets: list[str], pairs: list[Pair], minus: list[Pair]) -> Estimate | Blank:
        parts = []
        for name in evalsets:
            among = evidence.covered_in_every_form(variants, name)
            difference = evidence.difference(pairs, name, claim.metric, among, minus)
            if isinstance(difference, Blank):
                return difference
            parts.append(difference.estimate)
        sizes = [evidence.results.sets[name].scope(claim.metric).sum() for name in evalsets]
        overlaps = [[evidence.overlap(a, b, pairs[0][0]) for a in evalsets] for b in evalsets]
        return pooled_estimate(parts, sizes, overlaps)

    subtracted = [pair for one in there for pair in one.pairs]
    other_sets = (claim.subtracted() or claim).evalsets
    if set(other_sets) == set(claim.evalsets):
        return effect(claim.evalsets, contrast.pairs, subtracted)
    first, second = effect(claim.evalsets, contrast.pairs, []), effect(other_sets, subtracted, [])
    if isinstance(first, Blank):
        return first
    return second if isinstance(second, Blank) else first.minus(second)


def _claimed_range(claim: Claim, margin: float) -> tuple[float, float]:
    """Where the effect lies if the claim is true. Times are on a logarithmic scale."""
    reach = math.log1p(margin) if claim.metric == TIME else margin
    centre = math.log(claim.factor or 1)
    match claim.expect:
        case "higher" | "peak" | "at-least":
            return centre, math.inf
        case "lower":
            return -math.inf, 0
        case "slightly-higher":
            return 0, reach
        case "slightly-lower":
            return -reach, 0
        case "much-higher":
            return reach, math.inf
        case "much-lower":
            return -math.inf, -reach
        case "flat" | "about" | "per-doubling":
            return centre - reach, centre + reach


def _verdict(low: float, high: float, claimed: tuple[float, float]) -> Verdict:
    if claimed[0] < low and high < claimed[1]:
        return "supported"
    return "contradicted" if high < claimed[0] or low > claimed[1] else "undecided"


def _joint_verdict(findings: list[Finding]) -> Verdict:
    verdicts = {finding.verdict for finding in findings}
    if "contradicted" in verdicts:
        return "contradicted"
    return "supported" if verdicts == {"supported"} else "undecided"


def _peak_verdict(findings: list[Finding]) -> Verdict:
    """The peak is among the claimed levels if one of them beats every other level."""
    for level in {finding.level for finding in findings}:
        if all(one.verdict == "supported" for one in findings if one.level == level):
            return "supported"
    for against in {finding.against for finding in findings}:
        if all(one.verdict == "contradicted" for one in findings if one.against == against):
            return "contradicted"
    return "undecided"
