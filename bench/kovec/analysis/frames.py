"""A summary as frames: its verdicts, and what stands behind them."""

import pandas as pd

from kovec.analysis.estimator import Estimator, Score, cut_to_shared, shared_metric
from kovec.analysis.evidence import Evidence
from kovec.analysis.naming import notes_on
from kovec.analysis.ranking import RankedVariant, Ranking, costs
from kovec.analysis.scores import frame_of
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant, levels_of, show_level
from kovec.evaluations.base import Record
from kovec.evaluations.metrics import Blank

TYPICAL_ERRORS = 10
# Every table of variants has these, so that no size or borrowed knowledge goes unseen.
ABOUT = ("dimensions", "pretrained", "run")


def ranking_frame(summary: Summary) -> pd.DataFrame:
    """A row for each set and variant. `gap` is the variant minus the best, on shared items."""
    rows = []
    for ranking in summary.rankings:
        front = [cost.place for setup in costs(ranking).values() for cost in setup if cost.on_front]
        on_front = {place.variant for place in front}
        for number, place in enumerate(ranking.places, 1):
            row = _variant_row(summary, ranking, place.variant, "") | _place_row(place)
            rows.append(row | {"rank": number, "on_front": place.variant in on_front})
        rows += [_variant_row(summary, ranking, *unplaced) for unplaced in ranking.unplaced]
        for place in ranking.baselines:
            row = _variant_row(summary, ranking, place.variant, "baseline") | _place_row(place)
            rows.append(row)
        for baseline, reason in ranking.blank_baselines:
            rows.append(_variant_row(summary, ranking, baseline, f"baseline; {reason}"))
    beside = [name for ranking in summary.rankings for name in ranking.evaluation.shown_beside]
    columns = [
        *("evalset", "metric", "rank", *summary.axes, "value", "low", "high", *beside, "items"),
        *("covered", "seeds", "seed_sd", "standing", "gap", "gap_low", "gap_high", "p_adjusted"),
        *("equivalent", "train_seconds", "on_front", "machine", "lookup", "note"),
        *("texts_per_second", "model_bytes", *ABOUT),
    ]
    return frame_of(rows, columns)


def overall_frame(summary: Summary) -> pd.DataFrame:
    """A row for each variant: its mean rank over the sets, and then its rank on each."""
    rows = [
        place.variant.settings
        | place.variant.facts
        | vars(place)
        | {f"rank on {name}": rank for name, rank in place.ranks.items()}
        | {"rank": number}
        for number, place in enumerate(summary.overall, 1)
    ]
    each = [f"rank on {name}" for place in summary.overall[:1] for name in place.ranks]
    figures = ["mean_rank", "low", "high", "standing"]
    return frame_of(rows, ["rank", *summary.axes, *figures, *ABOUT, *each])


def power_frame(summary: Summary) -> pd.DataFrame:
    """The smallest difference that each set could have detected, beside its margin."""
    rows = [
        {"evalset": one.evalset, "metric": one.metric, "items": one.evaluation.items}
        | {"detectable": one.detectable, "margin": one.margin}
        for one in summary.rankings
        if one.detectable is not None
    ]
    return frame_of(rows, ["evalset", "metric", "items", "detectable", "margin"])


def recommendation_frame(summary: Summary) -> pd.DataFrame:
    """The cheapest variant that is equivalent to the best. No `evalset` means on every set."""
    rows = [
        one.variant.settings
        | one.variant.facts
        | {"evalset": one.evalset or "", "train_seconds": one.seconds, "timed_on": str(one.setup)}
        | {"best_seconds": one.best_seconds, "one_seed": one.one_seed}
        for one in summary.recommendations
    ]
    figures = ["train_seconds", "best_seconds", "one_seed", "timed_on"]
    return frame_of(rows, ["evalset", *summary.axes, *figures, *ABOUT])


def claim_frame(summary: Summary) -> pd.DataFrame:
    """A row for each claim and each pair of levels that it compares."""
    rows = []
    for judgement in summary.judgements:
        claim = judgement.claim
        row: Record = {
            "claim": claim.text,
            "evalset": claim.sets_label or None,
            "metric": claim.metric,
        }
        row |= {"minus": claim.minus and claim.minus.model_dump_json(exclude_defaults=True)}
        row |= {"setting": claim.setting, "expect": claim.expect, "factor": claim.factor}
        row |= {
            name: getattr(judgement, name) for name in ("verdict", "margin", "one_seed", "note")
        }
        rows += [vars(finding) | row for finding in judgement.findings] or [row]
    columns = [
        *("claim", "verdict", "one_seed", "evalset", "metric", "setting", "level", "against"),
        *("minus", "expect", "factor", "margin", "effect", "low", "high", "pairs", "note"),
        *("confidence", "detectable"),
    ]
    return frame_of(rows, columns)


def _variant_row(summary: Summary, ranking: Ranking, variant: Variant, reason: str) -> Record:
    outcomes = variant.outcomes(ranking.evalset)
    return (
        variant.settings
        | variant.facts
        | _figures_beside(summary, ranking, variant)
        | {
            "evalset": ranking.evalset,
            "metric": ranking.metric,
            "items": summary.results.sets[ranking.evalset].items,
            "covered": int(outcomes[0].covered.sum()),
            "seeds": len(outcomes),
            "standing": "no figure",
            "machine": "; ".join(setup.machine for setup in variant.timings),
            "lookup": "; ".join(dict.fromkeys(outcome.lookup for outcome in outcomes)),
            "note": "; ".join(filter(None, [reason, *notes_on([variant], ranking.evalset)])),
        }
    )


def _figures_beside(summary: Summary, ranking: Ranking, variant: Variant) -> Record:
    """The metrics and figures that this set shows beside its headline."""
    evaluation, row = ranking.evaluation, {}
    for name in evaluation.shown_beside:
        row[name] = variant.outcomes(ranking.evalset)[0].figures.get(name)
        if name in evaluation.metrics:
            score = summary.evidence.score(variant, ranking.evalset, name)
            row[name] = score.value if isinstance(score, Score) else None
    return row


def _place_row(place: RankedVariant) -> Record:
    row = vars(place.score) | {"standing": place.standing, "equivalent": place.equivalent}
    if place.gap:
        low, high = place.gap.estimate.interval()
        row |= {"gap": place.gap.estimate.value, "gap_low": low, "gap_high": high}
    return row | {"p_adjusted": place.p_adjusted}


def prediction_frame(summary: Summary) -> pd.DataFrame:
    rows = [
        {"task": one.task.evalset, "evalset": one.words.evalset, "metric": one.words.metric}
        | dict(zip(("value", "low", "high"), one.figures or (), strict=False))
        | {"variants": len(one.places), "note": one.note}
        for one in summary.predictions
    ]
    return frame_of(rows, ["task", "evalset", "metric", "value", "low", "high", "variants", "note"])


def method_frame(summary: Summary, ranking: Ranking) -> pd.DataFrame:
    """Every metric of one set, as a mean over seeds."""
    scores = summary.scores[summary.scores["evalset"] == ranking.evalset]
    values = dict(
        zip(zip(scores["run"], scores["metric"], strict=True), scores["value"], strict=True)
    )
    metrics = ranking.evaluation.metric_names
    rows = []
    for place in [*ranking.places, *ranking.baselines]:
        runs = [run.cell.run for run in place.variant.runs if ranking.evalset in run.outcomes]
        means = {name: sum(values[run, name] for run in runs) / len(runs) for name in metrics}
        note = "; ".join(notes_on([place.variant], ranking.evalset))
        rows.append(place.variant.settings | place.variant.facts | means | {"note": note})
    return frame_of(rows, [*summary.axes, *metrics, "note", *ABOUT])


def coverage_frame(summary: Summary) -> pd.DataFrame:
    """How much of each set each vocabulary covers, and each baseline that lacks some items."""
    groups: dict[tuple[str, int, str, int, str], list[Variant]] = {}
    for evalset in summary.results.sets:
        for variant in summary.evidence.variants:
            for outcome in variant.answered(evalset)[:1]:
                covered = int(outcome.covered.sum())
                key = (variant.corpus, variant.vocabulary, evalset, covered, outcome.lookup)
                groups.setdefault(key, []).append(variant)
    # The settings that coverage goes by are those that never vary within a group.
    axes = [
        axis
        for axis in summary.evidence.axes
        if all(len(levels_of(group, axis)) <= 1 for group in groups.values())
    ]
    rows = []
    for (_, vocabulary, evalset, covered, lookup), variants in groups.items():
        items = summary.results.sets[evalset].items
        row = {"evalset": evalset, "vocabulary": vocabulary, "covered": covered, "items": items}
        levels = {axis: level for axis, level in variants[0].settings.items() if axis in axes}
        rows.append(levels | row | {"share": covered / items, "lookup": lookup})
    for ranking in summary.rankings:
        for place in ranking.baselines:
            covered, items = place.score.covered, ranking.evaluation.items
            if place.variant.is_baseline and covered < items:
                row = {"evalset": ranking.evalset, "covered": covered, "items": items}
                rows.append(place.variant.settings | row | {"share": covered / items})
                axes = ["model", *axes]
    return frame_of(rows, ["evalset", *axes, "vocabulary", "covered", "items", "share", "lookup"])


def error_frame(summary: Summary, ranking: Ranking) -> pd.DataFrame:
    """The typical errors of the first run of a set's best variant."""
    outcomes = ranking.leader.outcomes(ranking.evalset)[:1] if ranking.leader else []
    rows = [row for one in outcomes for row in ranking.evaluation.errors(one)[:TYPICAL_ERRORS]]
    return frame_of(
        rows, [name for row in rows for name in row if row[name] != "" or name == "words"]
    )


def corpus_frame(summary: Summary) -> pd.DataFrame:
    rows = [
        {
            "corpus": key[:8],
            "sources": corpus.label,
            "settings": ", ".join(f"{k}={show_level(v)}" for k, v in corpus.settings.items()),
            **corpus.model_dump(include={"documents", "paragraphs", "sentences"}),
            "token_count": corpus.tokens,
            "vocabulary": corpus.vocabulary_size(),
        }
        for key, corpus in summary.results.corpora.items()
    ]
    counts = ["documents", "paragraphs", "sentences", "token_count", "vocabulary"]
    return frame_of(rows, ["corpus", "sources", "settings", *counts])


def unfinished_frame(summary: Summary) -> pd.DataFrame:
    rows = [
        one.run.cell.settings
        | one.variant.settings
        | {"run": one.run.cell.run, "state": one.state, "detail": one.detail}
        for one in summary.unfinished
    ]
    return frame_of(rows, ["run", *summary.axes, "seed", "state", "detail"])


def run_frame(summary: Summary) -> pd.DataFrame:
    """When, where and with what each run was trained."""
    rows: list[Record] = [
        run.cell.settings
        | variant.settings
        | variant.facts
        | run.record.model_dump(include={"train_seconds", "machine", "trained_at"})
        | run.record.model_dump(include={"texts_per_second", "model_bytes"})
        | {"run": run.cell.run, "peak_memory_mb": round(run.record.peak_memory_bytes / 1e6)}
        | {"versions": ", ".join(map(" ".join, run.record.versions.items()))}
        for variant in summary.evidence.variants
        for run in variant.runs
        if run.record
    ]
    facts = ["train_seconds", "peak_memory_mb", "trained_at", "machine", "versions"]
    facts += ["texts_per_second", "model_bytes", *ABOUT]
    return frame_of(rows, ["run", *summary.axes, "seed", *facts])


def shared_frame(evidence: Evidence) -> pd.DataFrame:
    """A row for each variant and set, on every corpus that has several vocabulary sizes."""
    rows: list[Record] = []
    for evalset, evaluation in evidence.results.sets.items():
        scored = [v for v in evidence.variants if v.answered(evalset) and v.vocabulary]
        corpora = [v.corpus for v in scored if v.corpus and evaluation.metric_when_cut]
        for corpus in dict.fromkeys(corpora):
            variants = [variant for variant in scored if variant.corpus == corpus]
            if len({variant.vocabulary for variant in variants}) > 1:
                rows += _shared_rows(evidence, evalset, variants)
    figures = ["value", "low", "high", "covered", "candidates", "seeds", "note"]
    return frame_of(rows, ["evalset", "metric", *evidence.axes, *figures, *ABOUT])


def _shared_rows(evidence: Evidence, evalset: str, variants: list[Variant]) -> list[Record]:
    evaluation = evidence.results.sets[evalset]
    words = min(variant.vocabulary for variant in variants)
    groups = cut_to_shared(evaluation, [variant.outcomes(evalset) for variant in variants], words)
    metric, name = evaluation.metric_when_cut, shared_metric(evaluation)
    if metric == evaluation.headline:  # The set's other metrics survive the cut as well.
        metric = evidence.headline(evalset)
        name = f"{metric}_shared"
    estimator = Estimator(evaluation, metric, groups)
    rows = []
    for variant, seeds in zip(variants, groups, strict=True):
        score = estimator.score(seeds)
        figures = {"note": score.reason} if isinstance(score, Blank) else vars(score)
        row = {"evalset": evalset, "metric": name, "candidates": words, "note": seeds[0].note}
        rows.append(variant.settings | variant.facts | row | figures)
    return rows


def form_frame(evidence: Evidence) -> pd.DataFrame:
    """A row for each set of words and each variant, where the study has several token forms."""
    rows: list[Record] = []
    for evalset in evidence.results.sets:
        scored = [variant for variant in evidence.variants if variant.outcomes(evalset)]
        among = evidence.covered_in_every_form(scored, evalset)
        metric = evidence.headline(evalset)
        for variant in scored if among is not None else []:
            score = evidence.score(variant, evalset, metric, among)
            figures = {"note": score.reason} if isinstance(score, Blank) else vars(score)
            row = {"evalset": evalset, "metric": metric}
            rows.append(variant.settings | variant.facts | row | figures)
    figures_shown = ["value", "low", "high", "covered", "seeds", "note"]
    return frame_of(rows, ["evalset", "metric", *evidence.axes, *figures_shown, *ABOUT])
