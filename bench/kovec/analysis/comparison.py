"""Two runs, two settings or two sets of vectors, paired on the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from kovec.analysis.effects import difference_row
from kovec.analysis.estimator import Difference, Estimator, Seeds, cut_to_shared, shared_metric
from kovec.analysis.evidence import Evidence
from kovec.analysis.expectations import Margins
from kovec.analysis.scores import frame_of
from kovec.analysis.selectors import Selector, is_level, wanted_settings
from kovec.analysis.variants import Pair, Variant, levels_of, show_level
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation, Record
from kovec.evaluations.loading import load_set
from kovec.evaluations.metrics import Blank, Metric
from kovec.evaluations.outcome import Outcome
from kovec.evaluations.source import listed_sets
from kovec.stats.estimates import holm
from kovec.store.results import Results, load_results, study_of_run

DIFFERENCE_COLUMNS = [
    *("evalset", "metric", "first", "second", "difference", "low", "high", "p", "p_adjusted"),
    *("verdict", "margin", "items", "pairs", "seeds", "note"),
]
FLIPPED_COLUMNS = ["evalset", "item", "section", "words", "favours", "first", "second"]


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    # A row for each set and metric: first minus second, with Holm's correction over all rows.
    differences: pd.DataFrame
    # A row for each item that favours one side.
    flipped: pd.DataFrame


@dataclass(frozen=True)
class PairedOutcomes:
    """What is compared on one set."""

    evaluation: Evaluation
    pairs: list[tuple[list[Outcome], list[Outcome]]]
    # The variants that show the spread across seeds.
    pool: Sequence[Seeds] = ()
    # The smallest vocabulary, where the sides differ in size and share a corpus.
    shared_words: int | None = None
    notes: list[str] = field(default_factory=list)


def compare_outcomes(
    labels: tuple[str, str], scored: list[tuple[Evaluation, Outcome, Outcome]]
) -> Comparison:
    """Two encoders, from their outcomes on each test set."""
    of_sets = {
        one.name: PairedOutcomes(one, [([first], [second])]) for one, first, second in scored
    }
    return _compare_sets(*labels, of_sets, Margins())


def _compare_sets(
    first: str, second: str, of_sets: dict[str, PairedOutcomes], margins: Margins
) -> Comparison:
    rows: list[Record] = []
    tested: list[tuple[Record, Difference]] = []
    flipped: list[Record] = []
    for evalset, paired in of_sets.items():
        ours, theirs = ([one for pair in paired.pairs for one in pair[side]] for side in (0, 1))
        notes = paired.notes + _notes(ours, theirs)
        notes += filter(None, [paired.evaluation.note])
        for name, metric, gap in _differences(paired):
            row: Record = {"evalset": evalset, "metric": name, "pairs": len(paired.pairs)}
            rows.append(row | {"margin": margins.of(metric), "note": "; ".join(notes)})
            if isinstance(gap, Blank):
                rows[-1] |= {"verdict": "undecided", "note": "; ".join([gap.reason, *notes])}
            else:
                tested.append((rows[-1], gap))
        flipped += [{"evalset": evalset} | row for row in _flipped(paired.evaluation, ours, theirs)]
    adjusted = holm([gap.estimate.p_value for _, gap in tested])
    for (row, gap), p_adjusted in zip(tested, adjusted, strict=True):
        row |= {"first": gap.first, "second": gap.second, "items": gap.items}
        row |= difference_row(gap, p_adjusted, row["margin"])
    return Comparison(
        first, second, frame_of(rows, DIFFERENCE_COLUMNS), frame_of(flipped, FLIPPED_COLUMNS)
    )


def _differences(paired: PairedOutcomes) -> list[tuple[str, Metric, Difference | Blank]]:
    evaluation, pairs = paired.evaluation, paired.pairs
    uneven = any((first[0].covered != second[0].covered).any() for first, second in pairs)
    found = []
    for name in evaluation.compared_metrics(uneven):
        gap = Estimator(evaluation, name, paired.pool).difference(pairs) if pairs else None
        found.append(
            (name, evaluation.metrics[name], gap or Blank("the two sides are not both scored"))
        )
    # A headline that leaves out unknown words is on the items that both sides know already.
    sides, name = [side for pair in pairs for side in pair], evaluation.metric_when_cut
    answered = sides and not any(outcome.blank for side in sides for outcome in side)
    if paired.shared_words and answered and name not in ("", evaluation.headline):
        cut = cut_to_shared(evaluation, sides, paired.shared_words)
        gap = Estimator(evaluation, name, cut).difference(
            list(zip(cut[::2], cut[1::2], strict=True))
        )
        found.append((shared_metric(evaluation), evaluation.metrics[name], gap))
    return found


def _flipped(evaluation: Evaluation, first: list[Outcome], second: list[Outcome]) -> list[Record]:
    """The items that favour one side, the clearest first."""
    if not first or any(outcome.blank for outcome in [*first, *second]):
        return []
    ours, theirs, gain = evaluation.flips(first, second)
    return [
        evaluation.describe(item)
        | {"favours": "first" if gain[item] > 0 else "second"}
        | {"first": float(ours[item]), "second": float(theirs[item])}
        for item in sorted(np.flatnonzero(gain).tolist(), key=lambda item: -abs(gain[item]))
    ]


def _notes(first: list[Outcome], second: list[Outcome]) -> list[str]:
    notes = [
        f"{side}: {note}"
        for side, outcomes in (("first", first), ("second", second))
        for note in dict.fromkeys(outcome.note for outcome in outcomes)
        if note
    ]
    lookups = dict.fromkeys(outcome.lookup for outcome in [*first, *second] if outcome.lookup)
    if len(lookups) > 1:
        notes.append(f"words were looked up in different ways: {', '.join(lookups)}")
    return notes


@dataclass(frozen=True)
class Side:
    label: str
    variants: list[Variant]
    named: set[str]
    # One run is compared as the vectors it is, and a setting as what its seeds tend to give.
    single_runs: bool


def compare_stored(
    results: Results, first: Selector, second: Selector, evalsets: Sequence[str] = ()
) -> Comparison:
    """A side is a run's name, or settings. Those left open are held equal, and averaged over."""
    evidence = Evidence(results)
    sides = _select(evidence, first), _select(evidence, second)
    return _compare(evidence, sides, _pair_up(evidence, *sides), evalsets)


def compare_run_folders(first: Path, second: Path, evalsets: Sequence[str] = ()) -> Comparison:
    """Two folders DIR/runs/RUN, of one study or of two."""
    if first.resolve() == second.resolve():
        raise KovecError(f"{first} and {second} are the same run")
    # Together for the sets and margins; apart for the runs, which may bear one name.
    studies = [study_of_run(path.resolve()) for path in (first, second)]
    evidence = Evidence(load_results(studies))
    ours, theirs = (
        replace(_select_run(Evidence(load_results([study])), path.resolve().name), label=str(path))
        for study, path in zip(studies, (first, second), strict=True)
    )
    return _compare(evidence, (ours, theirs), [(ours.variants[0], theirs.variants[0])], evalsets)


def is_run_folder(path: Path) -> bool:
    return path.is_dir() and path.resolve().parent.name == "runs"


def _compare(
    evidence: Evidence, sides: tuple[Side, Side], pairs: list[Pair], evalsets: Sequence[str]
) -> Comparison:
    results = evidence.results
    variants = [variant for pair in pairs for variant in pair]
    one_corpus = all(v.corpus and v.corpus == variants[0].corpus for v in variants)
    uneven = any(ours.vocabulary != theirs.vocabulary for ours, theirs in pairs)
    shared_words = min(v.vocabulary for v in variants) if one_corpus and uneven else None
    pool = [] if all(side.single_runs for side in sides) else evidence.variants
    of_sets = {}
    for name, (evaluation, notes) in _with_words(results.sets, evalsets).items():
        outcomes = [(ours.outcomes(name), theirs.outcomes(name)) for ours, theirs in pairs]
        scored = [pair for pair in outcomes if all(pair)]
        due = [run for v in variants for run in v.runs if name in (run.cell.baseline_of or [name])]
        if lacking := sum(name not in run.outcomes for run in due):
            notes.append(f"runs left out as failed or not scored: {lacking}")
        of_sets[name] = PairedOutcomes(
            evaluation,
            scored,
            [variant.outcomes(name) for variant in pool],
            shared_words,
            notes,
        )
    return _compare_sets(sides[0].label, sides[1].label, of_sets, evidence.margins)


def _select(evidence: Evidence, selector: Selector) -> Side:
    if isinstance(selector, str) and "=" not in selector:
        return _select_run(evidence, selector)
    wanted = wanted_settings(selector)
    label = ", ".join(f"{name}={show_level(level)}" for name, level in wanted.items())
    seed = wanted.pop("seed", None)
    variants = evidence.variants
    if wanted.get("model") not in levels_of(variants, "model"):
        named = [one for one in evidence.baselines if one.settings["model"] == wanted.get("model")]
        variants = named or variants
    for name, level in wanted.items():
        if not (known := levels_of(variants, name)):
            axes = ", ".join([*evidence.axes, "seed"])
            raise KovecError(f"{label}: there is no setting {name}; those that vary are {axes}")
        variants = [v for v in variants if is_level(v.settings.get(name), level)]
        if not variants:
            choices = ", ".join(map(show_level, known))
            raise KovecError(f"{label}: no cell has these settings; {name} can be {choices}")
    if seed is not None:
        seeded = [
            replace(
                v, runs=[run for run in v.runs if is_level(run.cell.settings.get("seed"), seed)]
            )
            for v in variants
        ]
        if not (variants := [variant for variant in seeded if variant.runs]):
            raise KovecError(f"{label}: no cell has this seed")
    return Side(label, variants, set(wanted), seed is not None)


def _select_run(evidence: Evidence, name: str) -> Side:
    stored = [*evidence.results.runs, *evidence.results.baselines]
    runs = [run for run in stored if run.cell.run == name] or [
        run for run in stored if run.cell.run.startswith(name)
    ]
    if len(runs) != 1:
        raise KovecError(
            f"{name} names {len(runs) or 'no'} runs: give one from the `run` column of scores.csv, "
            "or settings such as model=cbow,window=5"
        )
    cell = runs[0].cell
    return Side(
        cell.run, [Variant(dict(cell.settings), cell.corpus, cell.vocabulary, runs)], set(), True
    )


def _pair_up(evidence: Evidence, first: Side, second: Side) -> list[Pair]:
    pairs = [(ours, theirs) for ours in first.variants for theirs in second.variants]
    if len(pairs) > 1:
        named = first.named | second.named
        pairs = [(ours, theirs) for ours, theirs in pairs if ours.differences(theirs) <= named]
    if not pairs or any(len({pair[side] for pair in pairs}) < len(pairs) for side in (0, 1)):
        raise KovecError(
            f"{first.label} and {second.label} do not pair up cell for cell with all else equal: "
            f"name the same settings on both sides, from {', '.join(evidence.axes)}"
        )
    ours, theirs = ({run.cell.run for pair in pairs for run in pair[side].runs} for side in (0, 1))
    if ours & theirs:
        raise KovecError(f"{first.label} and {second.label} have runs in common")
    return pairs


def _with_words(
    stored: dict[str, Evaluation], wanted: Sequence[str]
) -> dict[str, tuple[Evaluation, list[str]]]:
    """The `wanted` sets, or else all, with their words where they are at hand, and notes."""
    found = {}
    for source in wanted or stored:
        name = source if source in stored else Path(source).name
        if name not in stored:
            raise KovecError(f"no scores on {name} are stored: choose from {', '.join(stored)}")
        evaluation, notes = stored[name], []
        loaded = _at_hand(source) if evaluation.lists_items and not evaluation.words else None
        if loaded and loaded.key == evaluation.key:
            evaluation = evaluation.model_copy(update={"words": loaded.words})
        elif loaded:
            notes.append(f"the stored scores are on another version of {source}")
        found[name] = evaluation, notes
    return found


def _at_hand(source: str) -> Evaluation | None:
    """Nothing is downloaded."""
    listed = listed_sets().get(source)
    try:
        found = listed.is_at_hand() if listed else Path(source).expanduser().is_file()
        return load_set(source) if found else None
    except KovecError:
        # The words only decorate the items, which are still told by number.
        return None
