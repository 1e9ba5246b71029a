"""Which tables a report has."""

from dataclasses import dataclass

import pandas as pd

from kovec.analysis import frames
from kovec.analysis.effects import effect_frame
from kovec.analysis.naming import gist, notes_on
from kovec.analysis.ranking import Ranking
from kovec.analysis.scores import frame_of
from kovec.analysis.summary import Summary
from kovec.reporting import sentences
from kovec.reporting.escaping import file_stems
from kovec.reporting.summary_table import SummaryTable
from kovec.reporting.table_formats import Shown, TableCell, show
from kovec.reporting.wording import Wording, figure, seconds

# A set with more has a table of them all.
_METRICS_IN_A_RANKING = 2
# With more settings that vary, one name for each row is easier to read than a column for each.
_MOST_SETTING_COLUMNS = 4


@dataclass(frozen=True)
class Table:
    # Written as CSV: the same columns in either language.
    frame: pd.DataFrame
    # Written as Markdown and LaTeX, and put on the page. A table for programs has none.
    shown: Shown | None = None


def report_tables(summary: Summary, say: Wording) -> dict[str, Table]:
    """By file name, without the suffix. A table with no rows is left out."""

    def table(title: str, frame: pd.DataFrame, without: tuple[str, ...] = ()) -> Table:
        return Table(frame, _show(summary, title, frame.drop(columns=list(without)), say))

    for_a_paper = SummaryTable(summary, say)
    ranked = frames.ranking_frame(summary)
    tables = {
        "summary": Table(for_a_paper.frame(), for_a_paper.shown()),
        "ranking": Table(ranked),
        "overall": _overall(summary, say),
        "power": table(say("power_title"), frames.power_frame(summary)),
        "sections": Table(summary.sections),
        "effects-each-pair": Table(effect_frame(summary.evidence, each_pair=True)),
        "claims": Table(frames.claim_frame(summary), _claims(summary, say)),
        "recommendations": _recommendations(summary, say),
        "effects": table(say("effects_title"), effect_frame(summary.evidence), ("metric", "held")),
        "shared": table(
            say("shared_title"), frames.shared_frame(summary.evidence), ("metric", "seeds")
        ),
        "forms": table(say("forms_title"), frames.form_frame(summary.evidence), ("seeds",)),
        "prediction": table(say("prediction_title"), frames.prediction_frame(summary)),
        "coverage": table(say("coverage_title"), frames.coverage_frame(summary)),
        "corpus": table(say("corpus_title"), frames.corpus_frame(summary)),
        "holes": table(say("holes_title"), frames.unfinished_frame(summary)),
        "runs": table(say("runs_title"), frames.run_frame(summary), ("versions",)),
    }
    stems = file_stems(summary.results.sets)
    for ranking in summary.rankings:
        name, stem = ranking.evalset, stems[ranking.evalset]
        rows = ranked[ranked["evalset"] == name]
        title = say("ranking_title", evalset=ranking.title, metric=say.term(ranking.metric))
        marked = rows.assign(standing=_marks(ranking))[_ranking_columns(summary, ranking, rows)]
        shown = _show(summary, title, marked, say)
        if ranking.too_small:
            shown.footnotes.append(say("too_small"))
        shown.footnotes.extend(sentences.coverage_warning(ranking, say))
        shown.footnotes.extend(sentences.baseline_notes(summary, ranking, say))
        shown.footnotes.extend(sentences.set_notes(ranking))
        if ranking.one_seed:
            shown.footnotes.append(say("one_seed_warning"))
        tables[f"ranking-{stem}"] = Table(rows, shown)
        errors = frames.error_frame(summary, ranking)
        tables[f"errors-{stem}"] = table(_errors_title(ranking, say), errors)
        if len(ranking.evaluation.metric_names) > _METRICS_IN_A_RANKING:
            methods = frames.method_frame(summary, ranking)
            tables[f"methods-{stem}"] = table(say("methods_title", evalset=ranking.title), methods)
    return {name: one for name, one in tables.items() if len(one.frame)}


def _show(summary: Summary, title: str, frame: pd.DataFrame, say: Wording) -> Shown:
    """Under the study's names. A frame with a `run` column has a variant in each row."""
    axes, names = summary.axes, summary.evidence.report.names
    for column in {"evalset", "task"} & set(frame.columns):
        frame = frame.assign(**{column: frame[column].map(summary.evidence.title)})
    if "run" not in frame or frame.empty:
        return show(title, frame, axes, say)
    variants = [summary.by_run[run] for run in frame["run"]]
    notes = sentences.row_notes(variants, say)
    if (
        len(axes) > _MOST_SETTING_COLUMNS
        or names.keys() - summary.results.sets.keys()
        or any(variant.facts["pretrained"] for variant in variants)
    ):
        at = list(frame.columns).index(next(name for name in frame.columns if name in axes))
        frame = frame.drop(columns=axes, errors="ignore")
        frame.insert(at, "name", list(map(say.row, variants)))
    else:
        notes = []
    if "dimensions" in frame and frame["dimensions"].equals(frame.get("vector_size")):
        frame = frame.drop(columns="dimensions")
    shown = show(title, frame.drop(columns="pretrained", errors="ignore"), axes, say)
    shown.footnotes.extend(notes)
    return shown


def overview(summary: Summary, say: Wording) -> Shown:
    """Every variant on every set, in the order of the first set, and then the baselines."""
    placed = [
        {place.variant: place for place in [*ranking.places, *ranking.baselines]}
        for ranking in summary.rankings
    ]
    ranked = [place.variant for ranking in summary.rankings for place in ranking.places]
    variants = list(
        dict.fromkeys([*ranked, *summary.evidence.variants, *summary.evidence.baselines])
    )
    levels = frame_of([v.settings | v.facts for v in variants], [*summary.axes, *frames.ABOUT])
    shown = _show(summary, say("overview_title"), levels, say)
    several_machines = len({setup.machine for setup in summary.setups}) > 1
    for variant, row in zip(variants, shown.rows, strict=True):
        for ranking, places in zip(summary.rankings, placed, strict=True):
            if place := places.get(variant):
                score = place.score
                detail = [say.interval(score.low, score.high), say("covers", count=score.covered)]
                detail += map(gist, notes_on([variant], ranking.evalset))
                if score.seed_sd is not None:
                    detail.append(f"{say.term('seed_sd')} {figure(score.seed_sd)}")
                row.append(
                    TableCell(figure(score.value), score.value, place.mark, "\n".join(detail))
                )
            else:
                scored = variant.outcomes(ranking.evalset)
                why = say.term("no figure" if scored else "not scored")
                due = bool(scored) or not variant.is_baseline
                row.append(TableCell("", detail=why * due))
        finished = max(len(variant.outcomes(name)) for name in summary.results.sets)
        machines = "\n".join(setup.machine for setup in variant.timings) if several_machines else ""
        time = variant.seconds
        row += [
            TableCell(str(finished), finished),
            TableCell("" if time is None else seconds(time), time, detail=machines),
        ]
    shown.headings.extend(f"{one.title}\n{say.term(one.metric)}" for one in summary.rankings)
    shown.headings.extend(map(say.term, ["seeds", "train_seconds"]))
    return shown


def _marks(ranking: Ranking) -> list[str]:
    """In the order of the ranking's frame."""
    return [
        *(place.mark for place in ranking.places),
        *["no figure"] * len(ranking.unplaced),
        *(place.mark for place in ranking.baselines),
        *["no figure"] * len(ranking.blank_baselines),
    ]


def _ranking_columns(summary: Summary, ranking: Ranking, rows: pd.DataFrame) -> list[str]:
    seeds = ["seeds", "seed_sd"] if (rows["seeds"] > 1).any() else []
    machine = ["machine"] if len(set(rows["machine"]) - {""}) > 1 else []
    beside = ranking.evaluation.shown_beside
    coverage = [*beside, *["covered"] * (ranking.evaluation.of_words or not beside)]
    figures = ["value", "low", "high", *seeds, *coverage, "standing", "train_seconds"]
    speed = ["texts_per_second", "model_bytes"] * (not ranking.evaluation.of_words)
    return ["rank", *summary.axes, "dimensions", *figures, *speed, *machine, "run", "note"]


def _errors_title(ranking: Ranking, say: Wording) -> str:
    label = say.row(ranking.leader, False) if ranking.leader else ""
    return say("errors_title", evalset=ranking.title, label=label)


def _overall(summary: Summary, say: Wording) -> Table:
    frame = frames.overall_frame(summary)
    sets = [name for place in summary.overall[:1] for name in place.ranks]
    figures = frame.iloc[:, : len(frame.columns) - len(sets)]
    shown = _show(summary, say("overall_title"), figures, say)
    shown.headings.extend(map(summary.evidence.title, sets))
    for place, row in zip(summary.overall, shown.rows, strict=True):
        row += [TableCell(f"{rank:g}", rank) for rank in place.ranks.values()]
    return Table(frame, shown)


def _recommendations(summary: Summary, say: Wording) -> Table:
    frame = frames.recommendation_frame(summary)
    named = frame.assign(evalset=[name or say("all_sets") for name in frame["evalset"]])
    if len(summary.setups) == 1:
        named = named.drop(columns="timed_on")
    return Table(frame, _show(summary, say("recommendations_title"), named, say))


def _claims(summary: Summary, say: Wording) -> Shown:
    rows = []
    for one in summary.judgements:
        verdict = say.term(one.verdict) + f" ({say('one_seed')})" * one.one_seed
        details = [sentences.finding_sentence(one, finding, say) for finding in one.findings]
        effects = "; ".join(filter(None, [*details, one.note]))
        claim = (
            f"{say.either(one.claim.text, one.claim.text_ko)} ({sentences.claim_basis(one, say)})"
        )
        rows.append([TableCell(claim), TableCell(verdict), TableCell(effects)])
    return Shown(say("claims_title"), [say.term(n) for n in ("claim", "verdict", "effect")], rows)
