"""Draw the report and its figures from the database."""

from plmcircuits.report.html import render
from plmcircuits.report.results import Results
from plmcircuits.stage import Input, Output
from plmcircuits.store.database import connect


def main(results: Input, report: Output, figures: Output) -> None:
    with connect(results) as database:
        report.draft.write_text(render(Results(database), figures.draft), encoding="utf-8")
