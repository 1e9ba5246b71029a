"""The table that a paper needs: settings by sets, with floors and references below."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from kovec.analysis.expectations import FACTS, Reference
from kovec.analysis.naming import counted_notes, gist, notes_on
from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.scores import frame_of
from kovec.analysis.selectors import has_levels, row_selector
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant
from kovec.reporting import sentences
from kovec.reporting.table_formats import Shown, TableCell, number_cell
from kovec.reporting.wording import Wording, figure

# The rows that the terminal and the top of the page show, unless the study chose its own.
AT_A_GLANCE = 10


@dataclass
class SummaryTable:
    summary: Summary
    say: Wording
    most_rows: int | None = None
    _notes: list[str] = field(default_factory=list)

    @cached_property
    def settings(self) -> list[Variant]:
        """Those that the study chose, in its order, or else all, best first."""
        ordered = dict.fromkeys([*self.summary.best_first, *self._competing])
        return self.chosen or list(ordered)[: self.most_rows]

    @cached_property
    def chosen(self) -> list[Variant]:
        selectors = map(row_selector, self.summary.evidence.report.rows)
        found = (v for one in selectors for v in self._competing if has_levels(v.settings, one))
        return list(dict.fromkeys(found))

    @cached_property
    def floors(self) -> list[Variant]:
        """Where rows are left out, each floor keeps only the variants that are like its rows."""
        columns = self.summary.columns
        scored = dict.fromkeys(place.variant for one in columns for place in one.baselines)
        rows = self.settings[:1] if self.most_rows and not self.chosen else self.settings
        alike = [f for f in scored if any(f.differences(row) <= {"model"} for row in rows)]
        wanted = [*alike, *(place.variant for one in columns for place in one.baselines[:1])]
        for floor in scored:
            if not (self.most_rows or self.chosen) or not any(
                _stands_for(f, floor) for f in wanted
            ):
                wanted.append(floor)
        kept = [floor for floor in scored if floor in wanted]
        models = [floor.settings["model"] for floor in kept]
        return sorted(kept, key=lambda floor: models.index(floor.settings["model"]))

    def frame(self) -> pd.DataFrame:
        rows = []
        for variant in [*self.settings, *self.floors]:
            row = variant.settings | variant.facts | {"name": Wording("en").row(variant, False)}
            row["kind"] = "floor" if variant.is_floor else "setting"
            for ranking, places in self._places:
                if place := places.get(variant):
                    figures = vars(place.score) | {"standing": place.standing}
                    row |= {_column(ranking, part): figures[part] for part in _PARTS}
            rows.append(row)
        for found in self._references:
            row = {"name": next(iter(found.values())).label, "kind": "reference"}
            columns = [(self.summary.columns[at], one.value) for at, one in found.items()]
            rows.append(row | {_column(ranking, "value"): value for ranking, value in columns})
        values = [_column(ranking, "value") for ranking in self.summary.columns]
        details = [_column(one, part) for one in self.summary.columns for part in _PARTS[1:]]
        about = [*self._facts, "pretrained", "kind", "run", *self.summary.axes]
        return frame_of(rows, ["name", *values, *about, *details])

    def shown(self) -> Shown:
        say, columns, variants = self.say, self.summary.columns, [*self.settings, *self.floors]
        headings = [say.heading("setting")]
        for one in columns:
            mark = self._mark(sentences.set_notes(one))
            headings.append(f"{one.title}{f' ({mark})' * bool(mark)}\n{say.term(one.metric)}")
        headings += [
            say(f"heading_{name}") if name in FACTS else say.heading(name).replace("_", "\n", 1)
            for name in self._facts
        ]
        rows = [
            [
                TableCell(say.row(variant)),
                *(self._cell(ranking, variant, places) for ranking, places in self._places),
                *(number_cell(name, variant.facts.get(name)) for name in self._facts),
            ]
            for variant in variants
        ]
        for found in self._references:
            first = next(iter(found.values()))
            values = [found[at].value if at in found else None for at in range(len(columns))]
            rows.append(
                [
                    TableCell(say.either(first.label, first.label_ko)),
                    *(number_cell("value", value) for value in values),
                    *[TableCell("")] * len(self._facts),
                ]
            )
        footnotes = [f"({number}) {note}" for number, note in enumerate(self._notes, 1)]
        footnotes += sentences.row_notes(variants, say)
        if "train_seconds" in self._facts and len({s for v in variants for s in v.timings}) > 1:
            footnotes.append(say("setups_differ"))
        if len({machine for variant in variants for machine in variant.speeds}) > 1:
            footnotes.append(say("machines_differ"))
        title = say("summary_title", name=self.summary.results.name)
        return Shown(title, headings, rows, footnotes, self._caption(), len(self.settings))

    @property
    def hidden(self) -> int:
        return len(self._competing) - len(self.settings)

    @cached_property
    def by_seeds(self) -> bool:
        """Whether the spread is across seeds. It is by default where no setting has but one."""
        scores = [p.score for _, places in self._places for p in places.values() if self._is_row(p)]
        spread = self.summary.evidence.report.spread
        wanted = spread == "seeds" or (spread == "auto" and not any(s.one_seed for s in scores))
        return wanted and any(score.seed_sd is not None for score in scores)

    @cached_property
    def _competing(self) -> list[Variant]:
        return [variant for variant in self.summary.evidence.variants if not variant.is_floor]

    @cached_property
    def _places(self) -> list[tuple[Ranking, dict[Variant, RankedVariant]]]:
        return [
            (one, {place.variant: place for place in [*one.places, *one.baselines]})
            for one in self.summary.columns
        ]

    @cached_property
    def _references(self) -> list[dict[int, Reference]]:
        """A row for each label, by the number of the column."""
        rows: dict[tuple[str, int], dict[int, Reference]] = {}
        for at, ranking in enumerate(self.summary.columns):
            labels = []
            for one in self.summary.references(ranking):
                labels.append(one.label)
                rows.setdefault((one.label, labels.count(one.label)), {})[at] = one
        return list(rows.values())

    @cached_property
    def _facts(self) -> list[str]:
        """The dimensions are always shown, so that 900 is never quietly set against 300."""
        chosen = [column.evalset for column in self.summary.evidence.report.columns]
        measured = [name for v in self.settings for one in v.records for name in one.figures]
        wanted = [name for name in chosen if name in FACTS] if chosen else [*FACTS, *measured]
        known = [name for name in wanted if any(v.facts.get(name) for v in self.settings)]
        return list(dict.fromkeys(["dimensions", *known]))

    def _is_row(self, place: RankedVariant) -> bool:
        return place.variant in self.settings

    def _cell(
        self, ranking: Ranking, variant: Variant, places: dict[Variant, RankedVariant]
    ) -> TableCell:
        say, name = self.say, ranking.evalset
        if not (place := places.get(variant)):
            reason = dict([*ranking.unplaced, *ranking.blank_baselines]).get(variant)
            if reason is None and variant.is_baseline:
                return TableCell("")
            why = say("no_score", reason=reason) if reason else say("not_scored")
            return TableCell("–", mark=self._mark([why]))
        score, own = place.score, set(map(gist, notes_on([variant], name)))
        notes = [
            f"{ranking.title}: {note}."
            for note in counted_notes([*self.settings, *self.floors], name)
            if gist(note) in own
        ]
        if place.narrow:
            notes.append(say("covers_too_few"))
        if variant.is_baseline and score.covered < (items := ranking.evaluation.items):
            label = say.row(variant)
            notes.append(say("baseline_covers", label=label, count=score.covered, items=items))
        if ranking.too_small and place.standing == "best":
            notes.append(say("too_small"))
        spread = f"[{figure(score.low)}, {figure(score.high)}]"
        if self.by_seeds:
            spread = "" if score.seed_sd is None else f"± {figure(score.seed_sd)}"
        bold = not variant.is_floor and place.standing in ("best", "tied", "ahead")
        bold &= len(ranking.places) > 1 and not ranking.too_small
        return TableCell(figure(score.value), score.value, "", spread, self._mark(notes), bold)

    def _mark(self, notes: list[str]) -> str:
        self._notes += [note for note in dict.fromkeys(notes) if note not in self._notes]
        return ",".join(str(self._notes.index(note) + 1) for note in dict.fromkeys(notes))

    def _caption(self) -> str:
        say, total = self.say, len(self._competing)
        seeds = {p.score.seeds for _, of in self._places for p in of.values() if self._is_row(p)}
        sizes = {corpus.tokens for corpus in self.summary.results.corpora.values()}
        parts = [say("caption_corpus", tokens=min(sizes))] if len(sizes) == 1 else []
        if max(seeds, default=1) == 1:
            parts.append(say("caption_one_run"))
        else:
            most = max(seeds)
            parts.append(
                say("caption_mean" if len(seeds) == 1 else "caption_mean_most", count=most)
            )
        interval = "caption_interval" if max(seeds, default=1) == 1 else "caption_interval_seeds"
        parts.append(say("caption_deviation" if self.by_seeds else interval))
        if total > 1 and not all(ranking.too_small for ranking, _ in self._places):
            parts.append(say("caption_bold"))
        if self.hidden:
            parts.append(say("caption_hidden", shown=len(self.settings), total=total))
        if self.floors:
            parts.append(say("caption_floors"))
        if self._references:
            parts.append(say("caption_references"))
        if "texts_per_second" in self._facts:
            parts.append(say("caption_speed"))
        return " ".join(parts)


_PARTS = ("value", "low", "high", "seed_sd", "seeds", "covered", "standing")


def _column(ranking: Ranking, part: str) -> str:
    return f"{ranking.title} {ranking.metric}" + f" {part}" * (part != "value")


def _stands_for(other: Variant, floor: Variant) -> bool:
    """Whether it is the same floor, on all of the same sets."""
    ours, theirs = ({name for run in v.runs for name in run.outcomes} for v in (other, floor))
    return other.settings["model"] == floor.settings["model"] and ours >= theirs
