"""What a study's [search] may try, the cell of each trial, and the sets that it chooses on."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from kovec.corpus.prepare import CorpusRecipe
from kovec.errors import KovecError
from kovec.evaluations.base import Evaluation
from kovec.evaluations.loading import SetEntry, load_sets, without_mode
from kovec.evaluations.source import listed_sets
from kovec.models.base import FOLLOWED, MODELS
from kovec.running.cells import ModelCell
from kovec.store.folder import OutputFolder
from kovec.store.records import Setting
from kovec.study.expansion import CellMaker, corpus_points, corpus_recipes, naming, training_points
from kovec.study.inputs import checked
from kovec.study.ranges import Span
from kovec.study.schema import CorpusBlock, GridBlock, Study

Chosen = dict[str, Setting]

# Test sets that have no development half, and so are not known by their names.
_FOR_THE_RECORD = ("kats", "klue-sts")
# A trial starts on a quarter of the corpus, or on a sixteenth of one that is larger than this.
_LARGE_TOKENS = 30_000_000


class Trials:
    """A trial is the study's one starting setting, with some values chosen from the ranges."""

    def __init__(self, study: Study, base: Path, sets: list[Evaluation], out: OutputFolder) -> None:
        if not (study.search and study.corpus and study.grid):
            raise KovecError("a search needs a [corpus], and a [[grid]] with its starting setting")
        self._study, self._search, self._corpus = study, study.search, study.corpus
        self.maker = CellMaker(study, base, sets, out)
        self._recipes: dict[str, CorpusRecipe] = {}
        one_seed = study.model_copy(update={"seeds": study.seeds[:1]})
        if (count := len(training_points(one_seed)) * len(corpus_points(study, base))) > 1:
            raise KovecError(
                f"a search starts from one setting, and [corpus] and [[grid]] give {count}: put "
                "the lists of values under [search.ranges]"
            )
        for name, given in self._search.ranges.items():
            with naming(f"search.ranges.{name}"):
                self._check(name, given)

    @cached_property
    def ranges(self) -> dict[str, Span | list[Setting]]:
        """A span has bounds of the kind that its setting takes, however they were written."""
        return {
            name: given.model_copy(update={"low": float(given.low), "high": float(given.high)})
            if isinstance(given, Span) and not self._problem(name, given.low + 1e-9)
            else given
            for name, given in self._search.ranges.items()
        }

    def shares(self) -> list[float]:
        """Of the corpus, rising to the whole."""
        usual = [1 / 16, 1 / 4] if self.cell({}).corpus.tokens > _LARGE_TOKENS else [1 / 4]
        return sorted({*(usual if self._search.shares is None else self._search.shares), 1.0})

    def cell(self, chosen: Chosen, share: float = 1.0, seed: int | None = None) -> ModelCell:
        """On that share of the study's corpus, and with its first seed unless another is given."""
        study = self._changed(chosen, seed)
        if (key := repr(study.corpus)) not in self._recipes:
            (self._recipes[key],) = corpus_recipes(study, self.maker.base, self.maker.out).values()
        recipe = self._recipes[key]
        if share < 1:
            part = replace(recipe.settings, share=recipe.settings.share * share)
            recipe = self._recipes.setdefault(f"{key} {share}", CorpusRecipe(recipe.sources, part))
        maker = replace(self.maker, study=study)
        return maker.trained(training_points(study)[0], recipe, maker.statistics(recipe))

    def applied(self, chosen: Chosen) -> Chosen:
        """Without the settings that the chosen model lacks."""
        kept = {*CorpusBlock.model_fields, *self._changed(chosen).grid[0].axes()}
        return {name: value for name, value in chosen.items() if name.partition(".")[0] in kept}

    def _changed(self, chosen: Chosen, seed: int | None = None) -> Study:
        study = self._study
        grid: dict[str, Any] = study.grid[0].axes()
        corpus: dict[str, Any] = self._corpus.axes()
        grid["model"] = [chosen.get("model", grid["model"][0])]
        for name, value in chosen.items():
            if name in CorpusBlock.model_fields:
                corpus[name] = value
            else:
                _put(grid, name.split("."), value)
        if {"min_count", "vocab_size"} <= grid.keys():
            del grid["vocab_size" if "min_count" in chosen else "min_count"]
        if "model" in chosen:  # Each model takes those of the settings that it has.
            kind = MODELS[checked(GridBlock, {"model": chosen["model"]}).model[0]]
            own = {*kind.model_fields, *FOLLOWED * bool(kind.input_settings()), "vocab_size"}
            grid = {n: v for n, v in grid.items() if n in own or n not in GridBlock.model_fields}
        blocks = {"grid": [checked(GridBlock, grid)], "corpus": checked(CorpusBlock, corpus)}
        return study.model_copy(
            update=blocks | {"seeds": [study.seeds[0] if seed is None else seed]}
        )

    def _check(self, name: str, given: Span | list[Setting]) -> None:
        if name.rpartition(".")[2] in ("seed", "share", "threads"):
            raise KovecError("a search does not choose this setting")
        values = [given.low, given.high] if isinstance(given, Span) else given
        for value in values:
            if problem := self._problem(name, value):
                raise KovecError(problem)

    def _problem(self, name: str, value: Setting) -> str:
        """With the value itself. Whether it suits the other settings is left to each trial."""
        models = self._search.ranges.get("model")
        problem = "none of the models has this setting"
        for start in [{"model": one} for one in models] if isinstance(models, list) else [{}]:
            try:
                study = self._changed({**start, name: value})
                corpus_points(study, self.maker.base)
                if "." in name:
                    training_points(study)
                if "." in name or name in [*CorpusBlock.model_fields, *study.grid[0].axes()]:
                    return ""
            except KovecError as error:
                problem = str(error).removeprefix(f"{name}: ")
        return problem


def _put(table: dict[str, Any], place: list[str], value: Setting, is_block: bool = True) -> None:
    """Set a block's setting, or one of an input. The tables on the way are copied."""
    name, *rest = place
    if not rest:
        table[name] = value
        return
    inputs = table.get(name)
    inputs = inputs[0] if inputs and is_block else inputs
    if not inputs:
        raise KovecError(f"the starting setting has no {name}")
    is_list = isinstance(inputs, list | tuple)
    entries, number = (list(inputs), rest.pop(0)) if is_list else ([inputs], "1")
    if not (rest and number.isdecimal() and 1 <= int(number) <= len(entries)):
        raise KovecError(f"write it as {name}.N.SETTING, with N from 1 to {len(entries)}")
    entry = entries[int(number) - 1]
    entries[int(number) - 1] = entry = dict(entry) if isinstance(entry, dict) else {"model": entry}
    _put(entry, rest, value, is_block=False)
    table[name] = entries if is_list else entry


def search_sets(study: Study, base: Path) -> tuple[list[Evaluation], list[Evaluation]]:
    """Those to choose on, and those that are held out."""
    assert study.search
    listed, entries = listed_sets(), study.evalsets
    if "evalsets" not in study.model_fields_set:
        halves = (f"{one.path}-dev" if f"{one.path}-dev" in listed else one.path for one in entries)
        entries = [SetEntry(path=name) for name in halves]
    names = [without_mode(entry.path)[0] for entry in entries]
    for name in filter(listed.__contains__, names):
        half = f"{name.removesuffix('-test')}-dev"
        if half in listed or name in _FOR_THE_RECORD:
            instead = f", and choose on {half}" * (half in listed)
            raise KovecError(
                f"evalsets: a search chooses on these, and {name} is for the final score: put it "
                f"in search.held_out{instead}"
            )
    if (held := study.search.held_out) is None:
        wholes = [
            name.removesuffix("-dev") for name in names if name in listed and name.endswith("-dev")
        ]
        held = [SetEntry(path=f"{n}-test" if f"{n}-test" in listed else n) for n in wholes]
        if not held:
            raise KovecError(
                "search.held_out: name the sets that the winner is to be scored on, such as "
                '["kats"], or give [] for none'
            )
    with naming("evalsets"):
        sets = load_sets(entries, base, study.encoding)
    with naming("search.held_out"):
        held_out = load_sets(held, base, study.encoding)
        for final in held_out:
            for chosen_on in sets:
                if shared := final.shared_items(chosen_on):
                    raise KovecError(
                        f"{shared:,} of the {final.items:,} items of {final.name} are in "
                        f"{chosen_on.name}, which the search chooses on, so its score would be too "
                        "high: hold out other items"
                    )
    return sets, held_out
