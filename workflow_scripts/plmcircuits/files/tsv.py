"""The commands' output: TSV that a spreadsheet cannot mistake for formulas."""

import csv
import io
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from plmcircuits.errors import warn
from plmcircuits.files.atomic import atomic


def _write(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    guarded = 0

    def cell(value: object) -> object:
        nonlocal guarded
        if isinstance(value, float):
            return "" if value != value else f"{value:.9g}"
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            guarded += 1
            return f"'{value}"
        return value

    rows = iter(rows)
    first = list(islice(rows, 1))  # input that is bad from the start fails here, before anything is printed
    writer = csv.writer(file, delimiter="\t", lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in chain(first, rows))
    if guarded:
        warn(f"put an apostrophe before {guarded} text cell(s) that a spreadsheet would run as formulas")


def write_tsv(path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write to `path`, or to standard output if there is none."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # as in a file, whatever the locale
        _write(sys.stdout, header, rows)
        return
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        _write(file, header, rows)
