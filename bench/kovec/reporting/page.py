"""report.html: one file, with its styles, script and figures inside."""

import base64
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from kovec.analysis.summary import Summary
from kovec.analysis.variants import describe, show_level
from kovec.reporting import sentences, wording
from kovec.reporting.summary_table import AT_A_GLANCE, SummaryTable
from kovec.reporting.tables import Table, overview
from kovec.reporting.wording import Wording
from kovec.stats.bootstrap import RESAMPLES


@dataclass(frozen=True)
class Picture:
    topic: str
    caption: str
    inches: float
    svg: bytes

    @property
    def address(self) -> str:
        # As an image, an SVG runs nothing and its ids cannot clash with another's.
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode("ascii")


def render_page(
    summary: Summary, tables: dict[str, Table], pictures: list[Picture], say: Wording
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_template),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    records = [run.record for run in summary.results.runs if run.record]
    return environment.get_template("page.html").render(
        summary=summary,
        results=summary.results,
        say=say,
        sentences=sentences,
        figure=wording.figure,
        seconds=wording.seconds,
        show_level=show_level,
        glance=SummaryTable(summary, say, AT_A_GLANCE),
        overview=overview(summary, say),
        tables={name: table.shown for name, table in tables.items() if table.shown},
        pictures=pictures,
        fixed_settings=_fixed_settings(summary),
        machines=list(dict.fromkeys(record.machine for record in records)),
        versions=sorted({" ".join(pair) for record in records for pair in record.versions.items()}),
        resamples=RESAMPLES,
    )


def _fixed_settings(summary: Summary) -> list[str]:
    """A line for what all the trained models share, and one for what some have besides."""
    trained = [variant for variant in summary.evidence.variants if variant.corpus]
    fixed = [
        {name: level for name, level in v.settings.items() if name not in summary.evidence.axes}
        for v in trained
    ]
    shared = [n for n in next(iter(fixed), {}) if all(one.get(n) == fixed[0][n] for one in fixed)]
    owners: dict[str, dict[str, None]] = {}
    for variant, settings in zip(trained, fixed, strict=True):
        if own := describe(settings, [name for name in settings if name not in shared]):
            owners.setdefault(own, {})[str(variant.settings["model"])] = None
    lines = [f"{', '.join(models)}: {own}" for own, models in owners.items()]
    return [describe(fixed[0], shared), *lines] if fixed else []


def _template(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")
