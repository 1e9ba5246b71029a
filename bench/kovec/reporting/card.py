"""The card of a model that `kovec train` made: its text, its recipe and its scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from kovec.analysis.naming import notes_on
from kovec.analysis.summary import Summary
from kovec.analysis.variants import show_level
from kovec.corpus.statistics import CorpusStatistics
from kovec.progress import counted
from kovec.reporting.escaping import for_markdown
from kovec.reporting.sentences import set_notes
from kovec.reporting.table_formats import Shown, TableCell, to_markdown
from kovec.reporting.wording import Wording, figure

CARD_FILE, STUDY_FILE = "README.md", "study.toml"
CARD_START = "# Korean word vectors, trained by kovec"
SCORES_HEADING = "\n## Scores"

_FEW_TOKENS = 1_000_000


def what_to_expect(corpus: CorpusStatistics) -> str:
    if corpus.tokens >= _FEW_TOKENS:
        return ""
    return (
        f"This text has only {counted(corpus.tokens, 'token')}. The model will match texts by "
        "the words that they share, but only the commonest words will have sensible neighbours. "
        "Good word vectors take some millions of tokens, and analogies take tens of millions."
    )


def model_card(
    summary: Summary, corpus: CorpusStatistics, ensemble: Mapping[str, Any], steering: Sequence[str]
) -> str:
    record = summary.results.runs[0].record
    assert record
    text = (
        f"It was trained on {for_markdown(corpus.label)}, which has "
        f"{counted(corpus.documents, 'document')} and {counted(corpus.tokens, 'token')}. The "
        f"tokens are in the form `{corpus.settings['tokens']}`, by "
        f"{for_markdown(', '.join(corpus.analyser.values()))}."
    )
    chosen = (
        f"The members' weights were chosen on {for_markdown(' and '.join(steering))}, so the "
        "score there is a little too high. Use another set for a figure that you will publish."
    )
    threaded = any(member.get("threads", 1) > 1 for member in ensemble["members"])
    parts = [
        CARD_START,
        f"This model has {counted(record.cell.vocabulary, 'word')} in {record.dimensions:,} "
        "dimensions. It also gives vectors to texts, and to words that it has not met.",
        '```python\nimport kovec\n\nmodel = kovec.load(".")  # the path of this folder\n'
        'model.encode(["눈이 내린다."])\n```',
        "## Text",
        text,
        what_to_expect(corpus),
        "## Recipe",
        "The vectors of these models are centred and joined.",
        "\n".join(map(_member_line, ensemble["members"])),
        f"`kovec run {STUDY_FILE}` trains it again with kovec {record.versions['kovec']}."
        + " It uses several threads, so the numbers will differ a little." * threaded,
        SCORES_HEADING.strip(),
        to_markdown(score_table(summary)).removeprefix("Table: ").rstrip(),
        chosen if steering else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def score_table(summary: Summary) -> Shown:
    """A row for each set, since there is one model."""
    say, rows, notes = Wording("en"), [], []
    for ranking in summary.columns:
        score = "–"
        for place in ranking.places:
            score = (
                f"{figure(place.score.value)} ({say.interval(place.score.low, place.score.high)})"
            )
            if (covered := place.score.covered) < (items := ranking.evaluation.items):
                notes.append(f"{ranking.title}: the model covers {covered:,} of {items:,} items.")
            notes += [
                f"{ranking.title}: {note}." for note in notes_on([place.variant], ranking.evalset)
            ]
        notes += [f"{ranking.title} has no score: {why}." for _, why in ranking.unplaced]
        notes += [f"{ranking.title}: {note}" for note in set_notes(ranking)]
        floors = ", ".join(
            f"{one.variant.settings['model']} {figure(one.score.value)}"
            for one in ranking.baselines
        )
        rows.append(list(map(TableCell, [ranking.title, say.term(ranking.metric), score, floors])))
    title = (
        "Higher is better, and the 95% interval is in brackets. A floor is what the set gives "
        "without trained vectors. On word similarity and analogies, chance gives about 0."
    )
    return Shown(title, ["Set", "Metric", "Score", "Floors"], rows, notes)


def _member_line(member: Mapping[str, Any]) -> str:
    settings = (f"{name}={show_level(value)}" for name, value in member.items() if name != "model")
    return f"- `{member['model']}` with `{', '.join(settings)}`"
