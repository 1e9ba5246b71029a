"""Each set's ranking, and the overall one."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from kovec.analysis.ranking import RankedVariant, Ranking
from kovec.analysis.summary import Summary
from kovec.analysis.variants import Variant
from kovec.reporting import sentences
from kovec.reporting.escaping import one_line
from kovec.reporting.terminal.lines import ID_LENGTH, plain_table, print_line, say
from kovec.reporting.wording import figure, mean_rank

SHOWN_PLACES = 12
SHOWN_OVERALL = 5
# Each standing's mark, and what the key says of it.
MARKS = {
    "best": ("*", "best"),
    "tied": ("=", "could be the best (95%)"),
    "tied baseline": ("+", "a floor that may be as good as the best"),
    "undecided": ("?", "set too small to tell"),
    "ahead": ("!", "beats the best"),
    "low coverage": ("~", "listed last, since it lacks many of the words"),
    "not compared": ("-", "not compared"),
}


def print_rankings(summary: Summary, console: Console) -> None:
    """Each set's ranking, and all that the sets say together."""
    for ranking in summary.rankings:
        _print_ranking(summary, ranking, console)
    if summary.overall:
        _print_overall(summary, console)
    places = [place for ranking in summary.rankings for place in _shown_places(ranking)]
    shown = {place.mark for place in places}
    shown |= {place.standing for place in summary.overall[:SHOWN_OVERALL]}
    if keys := [" ".join(key) for standing, key in MARKS.items() if standing in shown]:
        print_line(console, "   ".join(keys), "dim")
    for note in sentences.row_notes([place.variant for place in places], say):
        print_line(console, note, "dim")
    for sentence in sentences.recommendation_sentences(summary, None, say):
        print_line(console, sentence)
    _print_predictions(summary, console)
    console.print()


def _print_ranking(summary: Summary, ranking: Ranking, console: Console) -> None:
    items = summary.results.sets[ranking.evalset].items
    print_line(console, f"{ranking.title}: {ranking.metric}, {items:,} items", "bold")
    if _shown_places(ranking):
        console.print(_ranking_table(ranking))
    if (hidden := len(ranking.places) - SHOWN_PLACES) > 0:
        print_line(console, f"... and {hidden} more in tables/ranking.csv", "dim")
    print_line(console, sentences.ties_sentence(ranking, say))
    for sentence in (
        *sentences.power_sentences(ranking, say),
        *sentences.baseline_sentences(summary, ranking, say),
        *sentences.recommendation_sentences(summary, ranking, say),
    ):
        print_line(console, sentence)
    for sentence in sentences.note_sentences(summary, ranking, say):
        print_line(console, f"Note: {sentence}", "yellow")
    console.print()


def _shown_places(ranking: Ranking) -> list[RankedVariant]:
    return [*ranking.places[:SHOWN_PLACES], *ranking.baselines]


def _print_overall(summary: Summary, console: Console) -> None:
    places = summary.overall[:SHOWN_OVERALL]
    print_line(console, f"Overall: mean rank on {len(places[0].ranks)} sets", "bold")
    table = plain_table(["", "setting"], ["dim.", "mean rank", "95% interval", "run"])
    for place in places:
        figures = [mean_rank(place.mean_rank), say.rank_interval(place.low, place.high)]
        _add_row(table, place.standing, place.variant, figures)
    console.print(table)
    if (hidden := len(summary.overall) - len(places)) > 0:
        print_line(console, f"... and {hidden} more in tables/overall.csv", "dim")
    print_line(console, sentences.overall_sentence(summary, say))
    console.print()


def _add_row(table: Table, standing: str, variant: Variant, figures: list[str]) -> None:
    mark, _ = MARKS.get(standing, ("", ""))
    size = str(variant.facts["dimensions"] or "")
    cells = [mark, say.row(variant), size, *figures, variant.run[:ID_LENGTH]]
    table.add_row(*(Text(one_line(cell)) for cell in cells), style="bold" * (standing == "best"))


def _ranking_table(ranking: Ranking) -> Table:
    places = _shown_places(ranking)
    several_seeds = any(place.score.seed_sd is not None for place in places)
    # A set of texts may know how many of their tokens are covered, which tells more.
    tokens = [p.variant.outcomes(ranking.evalset)[0].figures.get("token_coverage") for p in places]
    coverage = "covered" if None in tokens else "tokens"
    figures = ["dim.", "score", "95% interval", *["seed sd"] * several_seeds, coverage, "run"]
    table = plain_table(["", "setting"], figures)
    for place, known in zip(places, tokens, strict=True):
        score = place.score
        cells = [figure(score.value), say.interval(score.low, score.high)]
        cells += ["" if score.seed_sd is None else figure(score.seed_sd)] * several_seeds
        cells += [f"{known:.1%}" if coverage == "tokens" else f"{score.covered:,}"]
        if ranking.baselines and place is ranking.baselines[0]:
            table.add_section()
        _add_row(table, place.mark if ranking.places else "", place.variant, cells)
    return table


def _print_predictions(summary: Summary, console: Console) -> None:
    found = [(one, one.figures) for one in summary.predictions if one.figures]
    if found:
        console.print()
        print_line(console, say("prediction_title"), "bold")
    for one, (value, low, high) in found:
        sets = f"{one.words.title} and {one.task.title}, {len(one.places)} settings"
        print_line(console, f"{sets}: {figure(value)} ({say.interval(low, high)})")
