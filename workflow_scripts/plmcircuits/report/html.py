"""Render the sections into one offline page, and save each figure beside it."""

import base64
from pathlib import Path

import matplotlib
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from plmcircuits.report import summary
from plmcircuits.report.blocks import Plot
from plmcircuits.report.contents import SECTIONS
from plmcircuits.report.results import Results
from plmcircuits.report.style import STYLE


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


def _data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _save(plot: Plot, folder: Path) -> str:
    """The SVG as a data URL. Shown through <img>, nothing in it can run or reach the page."""
    svg = folder / f"{plot.name}.svg"
    plot.figure.savefig(svg, metadata={"Date": None})
    plot.figure.set_layout_engine("none")  # the layout is done, and is the slow part
    plot.figure.savefig(folder / f"{plot.name}.pdf", metadata={"CreationDate": None})
    return _data_url(svg.read_bytes(), "svg+xml")


def render(results: Results, figures: Path) -> str:
    figures.mkdir()
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    environment.filters.update(
        cell=_cell,
        kind=lambda block: type(block).__name__,
        png=lambda content: _data_url(content, "png"),
        saved=lambda plot: _save(plot, figures),
    )
    with matplotlib.rc_context(STYLE):
        return environment.get_template("report.html.j2").render(
            findings=summary.findings(results),
            own_question=results.own_question,
            caveat=summary.caveat(results),
            sections=[(section, list(section.blocks(results))) for section in SECTIONS],
        )
