"""What a study would do and need, without training or downloading a corpus."""

import heapq
from collections import Counter
from collections.abc import Hashable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import pandas as pd

from kovec.corpus.batches import Batch, tokenize_batch
from kovec.corpus.formats.reading import read_documents
from kovec.corpus.prepare import CorpusRecipe
from kovec.corpus.settings import CorpusSettings
from kovec.corpus.sources import catalogue, find_files, is_catalogued, needs_download
from kovec.evaluations.base import Evaluation
from kovec.evaluations.loading import without_mode
from kovec.evaluations.source import listed_sets
from kovec.locations import cache_folder
from kovec.models.base import CorpusSize, Cost, model_of
from kovec.progress import counted
from kovec.running.cells import ModelCell
from kovec.running.costs import vector_size, whole_cost
from kovec.running.job import Job
from kovec.running.pace import (
    Pace,
    Step,
    Timeline,
    handling_step,
    report_step,
    scoring_step,
    training_step,
)
from kovec.running.runner import jobs_of, refusal, trainings, with_inputs
from kovec.running.scheduler import local_capacity
from kovec.store.folder import OutputFolder
from kovec.study.expansion import (
    corpus_points,
    corpus_recipes,
    naming,
    study_cells,
    study_sets,
    training_points,
)
from kovec.study.inputs import Point, inputs_of, label_of, sources_of_inputs
from kovec.study.schema import Study
from kovec.study.share import Share

# About three minutes on two cores. A larger corpus is judged from its beginning.
_MOST_TOKENS_PREPARED = 50_000_000
_SECONDS_TO_PREPARE_A_TOKEN = 7e-6
_SAMPLE_CHARACTERS = 3_000_000
# For the command to start, and to read its study and its sets.
_SECONDS_TO_START = 2


@dataclass
class Preview:
    # A row for each cell: its settings, `vocabulary`, `state`, `seconds`, `memory` and `disk`.
    cells: pd.DataFrame
    # Of what is still to do, with cells side by side on this machine, and the report.
    seconds: float
    memory: int
    disk: int
    notes: list[str]
    # Why it cannot run here, if it cannot.
    refusal: str | None = None


@dataclass
class _Work:
    """What one cell would do."""

    name: str
    settings: dict[str, Any]
    vocabulary: int
    state: Literal["train", "score", "done"]
    cost: Cost
    training: Step | None
    sets: list[Evaluation]
    # The names of its inputs.
    after: list[str]
    is_baseline: bool = False
    # Cells that have the same one train only once between them.
    shared: Hashable = None

    def after_training(self, pace: Pace, first: bool = False) -> float:
        steps = [scoring_step(self.settings, self.vocabulary, one, first) for one in self.sets]
        steps.append(handling_step(self.settings, self.vocabulary, first))
        return sum(map(pace.seconds, steps))

    def training_seconds(self, pace: Pace, work: "dict[str, _Work]") -> float:
        """With those of its inputs."""
        own = pace.seconds(self.training) if self.training and self.state != "score" else 0
        inputs = (work[name] for name in set(self.after) if name in work)
        return own + sum(one.training_seconds(pace, work) for one in inputs)

    def row(self, pace: Pace, work: "dict[str, _Work]") -> dict[str, Any]:
        training = self.training_seconds(pace, work)
        return self.settings | {
            "vocabulary": self.vocabulary,
            "state": self.state,
            "seconds": training + self.after_training(pace),
            "memory": self.cost.memory,
            "disk": self.cost.disk,
        }


def preview(study: Study, base: Path, out: OutputFolder, share: Share) -> Preview:
    listed = listed_sets()
    known_sets = [(entry, listed.get(without_mode(entry.path)[0])) for entry in study.evalsets]
    absent = [entry for entry, known in known_sets if known and not known.is_at_hand()]
    at_hand = [entry for entry in study.evalsets if entry not in absent]
    sets = study_sets(study.model_copy(update={"evalsets": at_hand}), base)
    notes = [f"To download: {', '.join(entry.path for entry in absent)}"] if absent else []
    notes += ["The time leaves out the sets that are still to download."] if absent else []
    points = corpus_points(study, base)
    lists = [entries for entries, _ in points] + list(
        map(sources_of_inputs, training_points(study))
    )
    named = {entry for entries in lists for entry in entries if is_catalogued(entry, base)}
    downloads = set(filter(needs_download, named))
    recipes = {} if downloads else corpus_recipes(study, base, out)
    if downloads or any(_is_long_work(recipe, out) for recipe in recipes.values()):
        notes += [f"To download: {', '.join(sorted(downloads))}"] if downloads else []
        notes += ["The corpus is not prepared, so all is rough. `kovec prepare` makes it exact."]
        notes += ["These are all the cells, not a share."] if share.only or share.shard else []
        if study.vectors or any(evaluation.baselines([]) for evaluation in sets):
            notes += ["Outside vectors and baselines are not counted."]
        return _rough_preview(study, base, sets, notes)
    cells = study_cells(study, base, sets, recipes, out)
    jobs = with_inputs(share.of(jobs_of(cells, sets, out, study.keep_vectors)))
    scored = out.manifest().sets if out.corpora() else {}
    more_sets = any(entry.path not in scored for entry in absent)
    to_do = {job.cell.run: job for job in jobs if more_sets or not job.is_done()}
    to_train = trainings(list(to_do.values()))
    work = [_work_of(job, job.cell.run in to_do, job.cell.run in to_train) for job in jobs]
    if baselines := sum(job.is_baseline and not job.is_done() for job in jobs):
        notes.append(f"The time includes {counted(baselines, 'baseline')}.")
    slow = (
        str(job.cell.record.settings["model"]) for job in to_do.values() if job.cell.encodes_slowly
    )
    if names := ", ".join(dict.fromkeys(slow)):
        notes.append(f"The time leaves out the encoding of the sets by {names}, which can be long.")
    if leaving := out.runs_outside(cell.record for cell in cells):
        notes.append(f"{counted(len(leaving), 'run')} of an earlier grid would leave the report.")
    summed = _summed(work, study, notes)
    summed.refusal = refusal(list(to_train.values()), jobs, local_capacity())
    return summed


def _work_of(job: Job, to_do: bool, to_train: bool) -> _Work:
    cell = job.cell.record
    state: Any = "train" if to_train else "score" if to_do else "done"
    earlier = job.out.record(cell.run) if state == "score" and not job.cell.in_process else None
    sets = [one for one in job.sets if not (earlier and one.key in earlier.scored)]
    trained = job.cell if isinstance(job.cell, ModelCell) else None
    shared = trained and (cell.corpus, trained.leader, *job.after)
    return _Work(
        cell.run,
        cell.settings,
        cell.vocabulary,
        state,
        job.cost,
        job.training,
        sets,
        job.after,
        job.is_baseline,
        shared,
    )


def _is_long_work(recipe: CorpusRecipe, out: OutputFolder) -> bool:
    if out.corpus(recipe.key) or recipe.entry.exists():
        return False
    paths = [source.path for source in recipe.sources]
    # No compressed text comes near two tokens a byte, so small sources need no sample.
    if 2 * sum(source.size for source in recipe.sources) < _MOST_TOKENS_PREPARED:
        return False
    return likely_work(paths, recipe.settings).tokens > _MOST_TOKENS_PREPARED


class LikelyWork(NamedTuple):
    tokens: float
    # To prepare them on one core.
    seconds: float


def likely_work(
    paths: list[Path], settings: CorpusSettings, sample: int = _SAMPLE_CHARACTERS
) -> LikelyWork:
    """Judged from so many characters at the start of the largest file."""
    largest = max(paths, key=lambda path: path.stat().st_size)
    batch, characters, read = Batch(largest, settings), 0, 1
    for document, position in read_documents(largest, settings, Counter()):
        batch.documents.append(document)
        characters, read = characters + len(document.text), position
        if characters > sample:
            break
    tokenized, scale = tokenize_batch(batch), sum(path.stat().st_size for path in paths) / read
    return LikelyWork(len(tokenized.ids) * scale, tokenized.seconds * scale)


def _rough_preview(study: Study, base: Path, sets: list[Evaluation], notes: list[str]) -> Preview:
    work: dict[str, _Work] = {}
    all_tokens = 0.0
    for entries, settings in corpus_points(study, base):
        with naming("corpus.sources"):
            tokens = settings.share * sum(
                catalogue()[entry.partition("@")[0]]["tokens"]
                if needs_download(entry)
                else likely_work(find_files(entry, base), settings).tokens
                for entry in entries
            )
        all_tokens += tokens
        described = {"sources": " + ".join(entries)} | asdict(settings)
        for point in training_points(study):
            _add_rough_work(work, point, described, tokens, sets)
    summed = _summed(list(work.values()), study, notes)
    summed.seconds += all_tokens * _SECONDS_TO_PREPARE_A_TOKEN / local_capacity().cores
    return summed


def _add_rough_work(
    work: dict[str, _Work],
    point: Point,
    corpus: dict[str, Any],
    tokens: float,
    sets: list[Evaluation],
) -> _Work:
    """With that of its inputs. One that is also a row of the study is there once."""
    min_count, named = point.get("min_count") or 1, inputs_of(point)
    inputs = [
        _add_rough_work(work, one.source, corpus, tokens, [])
        for _, one in named
        if isinstance(one.source, dict)
    ]
    # Heaps' law, fitted to Wikipedia and to the vocabulary sizes that the paper reports.
    words = int(60 * (tokens / min_count) ** 0.47)
    if inputs and "min_count" not in point:
        words = max(one.vocabulary for one in inputs)
    if isinstance(point.get("vocab_size"), int):
        words = min(words, point["vocab_size"])
    settings = corpus | point | {name: label_of(point[name]) for name, _ in named}
    settings |= {name: "" for name, value in settings.items() if value == ()}
    if settings.get("vector_size") == 0:  # That of its inputs together.
        settings["vector_size"] = sum(vector_size(one.settings) for one in inputs)
    model = model_of(settings | {"min_count": min_count})
    cost = model.cost(size := CorpusSize(tokens, words, corpus["unit"]))
    training = training_step(model.settings(), size, cost.seconds)
    whole, name = whole_cost(cost, settings, words, sets), repr((corpus, point))
    if sets or name not in work:
        after = [one.name for one in inputs]
        work[name] = _Work(name, settings, words, "train", whole, training, sets, after)
    return work[name]


def _summed(work: list[_Work], study: Study, notes: list[str]) -> Preview:
    pace, cores = Pace(cache_folder()), local_capacity().cores
    lanes = max(cores // study.threads, 1)
    to_train = [one for one in work if one.state == "train"]
    untimed = [one for one in to_train if one.training and not pace.has_timed(one.training)]
    if names := ", ".join(dict.fromkeys(one.settings["model"] for one in untimed)):
        notes.append(f"The time may be far off: no similar run of {names} has been timed here.")
    report = pace.seconds(report_step(len(work), len(study.evalsets)))
    by_name = {one.name: one for one in work}
    if any(one.after for one in to_train):
        notes.append("A cell's time includes that of its inputs, which the total counts once.")
    rows = [one.row(pace, by_name) for one in work if not one.is_baseline]
    return Preview(
        cells=pd.DataFrame(rows).convert_dtypes(),
        seconds=_SECONDS_TO_START + _side_by_side(work, pace, cores) + report,
        memory=int(sum(heapq.nlargest(lanes, (one.cost.memory for one in to_train)))),
        disk=int(sum(one.cost.disk for one in to_train)) if study.keep_vectors else 0,
        notes=notes,
    )


def _side_by_side(work: list[_Work], pace: Pace, cores: int) -> float:
    """The seconds until the last cell ends, where they start in the scheduler's order."""
    timeline = Timeline(cores)
    trained_at: dict[Hashable, float] = {}
    to_do = (one for one in work if one.state != "done")
    for one in sorted(to_do, key=lambda w: (w.state != "train", bool(w.after), -w.cost.seconds)):
        threads = int(one.settings.get("threads", 1))
        now = start = timeline.start(threads, one.after)
        if one.training and one.state == "train":
            ready = now + pace.seconds(one.training)
            now = max(now, trained_at.setdefault(one.shared or id(one), ready))
        timeline.add(one.name, now + one.after_training(pace, first=not start), threads)
    return timeline.end
