"""Users' tables: delimited text or xlsx, with a header somewhere near the top."""

import csv
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from plmcircuits.errors import InputError, warn
from plmcircuits.files.text import MAX_LINE, read_lines, require_file

MAX_ROWS = 200_000
MAX_CHARACTERS = 100_000_000
_MAX_CELLS = 10_000_000
_HEADER_WITHIN = 30
_NUMBER = re.compile(r"\+?\d{1,12}([.,]\d*)?([eE][+-]?\d{1,2})?", re.ASCII)
_THOUSANDS = re.compile(r"\d{1,3}[.,]\d{3}")  # 1.000 could be one or a thousand

type Cells = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    """One row's cells by column name. A column that the table lacks reads as empty."""

    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> InputError:
        name = f" (id {self['id'][:80]!r})" if self["id"] else ""
        return InputError(f"{self.path}, line {self.line}{name}: {problem}.")

    def whole_number(self, column: str) -> int:
        text = self[column]
        if _NUMBER.fullmatch(text) and not _THOUSANDS.fullmatch(text):
            number = float(text.replace(",", "."))
            if number.is_integer():
                return int(number)
        raise self.error(f"{column} is {self[column][:40]!r}. Write a plain whole number, such as 12 or 1200")


def _column(cell: str) -> str:
    return "_".join(cell.strip().lstrip("#").lower().split())


def _value(cell: str) -> str:
    """A cell without padding, or the apostrophe that keeps a spreadsheet from running it as a formula."""
    text = cell.replace("\xa0", " ").strip()
    return text[1:] if re.match(r"'[=+\-@]", text) else text


def _filled(path: Path, sheet: Any) -> Iterator[Cells]:
    cells = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if (cells := cells + max(len(row), 1)) > _MAX_CELLS:
            raise InputError(f"{path}, row {number}: over the limit of {_MAX_CELLS:,} cells. Save it as CSV.")
        if any(cell is not None for cell in row):
            yield number, ["" if cell is None else str(cell) for cell in row]


def _workbook(path: Path, required: Sequence[str], max_rows: int) -> list[Cells]:
    """The one sheet that has the required columns, or else the first."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive, path.open("rb") as file:
            if sum(item.file_size for item in archive.infolist()) > MAX_CHARACTERS:
                raise InputError(f"{path}: over the limit of {MAX_CHARACTERS:,} bytes unpacked. Use part of it.")
            sheets = {}
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                sheets[sheet.title] = list(islice(_filled(path, sheet), max_rows + _HEADER_WITHIN + 1))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged workbook
        raise InputError(f"{path}: not a readable xlsx workbook ({error}). Save it again, or as CSV.") from None
    fitting = [name for name, rows in sheets.items() if _matches(rows[:_HEADER_WITHIN], required) == len(required)]
    if len(fitting) > 1:
        raise InputError(f"{path}: the sheets {fitting} all hold such a table. Save one of them alone.")
    return sheets[fitting[0]] if fitting else next(iter(sheets.values()), [])


def _matches(rows: Iterable[Cells], required: Sequence[str]) -> int:
    return max((len(set(required) & set(map(_column, cells))) for _, cells in rows), default=0)


def _split(path: Path, lines: Iterable[str], delimiter: str) -> Iterator[Cells]:
    csv.field_size_limit(MAX_LINE)
    text = iter(lines)
    for number, line in enumerate(text, 1):
        if delimiter == "\t" and not re.search(r'(^|\t)"', line):
            yield number, line.split("\t")
            continue
        # A quoted cell may run over several lines, which the reader then takes from `text`.
        reader = csv.reader(chain([line], text), delimiter=delimiter, skipinitialspace=True, strict=False)
        try:
            cells = next(reader)
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}. Check the quotes.") from None
        yield number, cells


def _delimited(path: Path, required: Sequence[str]) -> Iterator[Cells]:
    lines = read_lines(path, MAX_CHARACTERS)
    top = list(islice(lines, _HEADER_WITHIN))
    delimiter = max("\t,;| ", key=lambda d: _matches(_split(path, top, d), required))
    return _split(path, chain(top, lines), delimiter)


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = (), max_rows: int = MAX_ROWS) -> list[Row]:
    """The rows under the header that names the `required` columns, in any case, order and spacing."""
    require_file(path)
    is_workbook = path.is_file() and zipfile.is_zipfile(path)
    source = iter(_workbook(path, required, max_rows)) if is_workbook else _delimited(path, required)
    top = list(islice(source, _HEADER_WITHIN))
    at = max(range(len(top)), key=lambda i: _matches([top[i]], required), default=0)
    header = [_column(cell) for cell in top[at][1]] if top else []
    if missing := [name for name in required if name not in header]:
        raise InputError(f"{path}: no column named {', '.join(missing)}. The header needs {', '.join(required)}.")
    if twice := [name for name in (*required, *optional) if header.count(name) > 1]:
        raise InputError(f"{path}, line {top[at][0]}: the column {twice[0]} appears twice. Keep one.")
    if unused := [name for name in header if name and name not in (*required, *optional)]:
        warn(f"{path}: not using the column(s) {', '.join(unused)[:200]}")

    rows: list[Row] = []
    for count, (line, cells) in enumerate(chain(top[at + 1 :], source)):
        if count >= max_rows:
            raise InputError(f"{path}: over the limit of {max_rows:,} rows. Use a sample of them.")
        values = [_value(cell) for cell in cells]
        is_comment = bool(values) and values[0].startswith("# ") and not any(values[1:])
        if is_comment or not any(values) or list(map(_column, cells)) == header:
            continue
        row = Row(path, line, dict(zip(header, values, strict=False)))
        if any(values[len(header) :]):
            raise row.error(f"{len(values)} cells under {len(header)} columns. Quote cells that hold a separator")
        rows.append(row)
    return rows
