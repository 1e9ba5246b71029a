"""The baselines that a study's tasks bring with them, as cells of their own."""

from bench.corpus.settings import CorpusSettings
from bench.keys import make_key
from bench.locations import cache_folder
from bench.scoring.evalset import EvalSet
from bench.scoring.tasks.baselines import BASELINES, BASELINES_VERSION
from bench.scoring.tasks.texts import TextRecipe
from bench.store.records import Cell, Setting

_OF_THE_TOKENIZER = ("tokenizer", "tokens", "hangul_only", "dictionary")


def baseline_cells(
    cells: list[Cell], sets: list[EvalSet], tokenizing: dict[str, CorpusSettings]
) -> list[tuple[Cell, CorpusSettings]]:
    """Those for each task and way of tokenizing. `tokenizing` has each of `cells` by its run."""
    found: dict[str, tuple[Cell, CorpusSettings]] = {}
    texts: dict[tuple[str, CorpusSettings], str] = {}
    for evalset in sets:
        if not (task := evalset.task):
            continue
        every_probe = [one.name for one in sets if one.task and one.task.key == task.key]
        for cell in cells:
            settings = tokenizing[cell.run]
            if (task.key, settings) not in texts:
                texts[task.key, settings] = TextRecipe(task, settings, cache_folder()).entry.key
            tokens = {
                name: cell.settings[name] for name in _OF_THE_TOKENIZER if name in cell.settings
            }
            wanted: list[tuple[str, dict[str, Setting], list[str]]] = [
                # The majority class is the same whatever the tokens.
                (task.key, {"model": name}, every_probe)
                if name == "majority"
                else (texts[task.key, settings], tokens | {"model": name}, every_probe)
                for name in BASELINES
            ]
            if evalset.probe and "vector_size" in cell.settings:
                network = {
                    "vector_size": cell.settings["vector_size"],
                    "seed": cell.settings.get("seed", 1),
                }
                source = make_key(texts[task.key, settings], evalset.layout.key, network)
                wanted.append((source, tokens | {"model": "random-init"} | network, [evalset.name]))
            for source, described, names in wanted:
                run = make_key("baseline", BASELINES_VERSION, source, described["model"])
                baseline = Cell(
                    run=run, corpus="", settings=described, vocabulary=0, baseline_of=names
                )
                found.setdefault(run, (baseline, settings))
    return list(found.values())
