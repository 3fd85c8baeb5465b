"""The pairs table: a user's own question."""

import os
from collections.abc import Iterable
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.files import residues
from plmcircuits.files.sheets import Row, read_rows
from plmcircuits.types import MASK, Pair

COLUMNS = ("id", "clean", "counterfactual", "position", "answer", "foil", "group")
MAX_RESIDUES = 2046  # the longest input of any model in models/catalog.py


def _sequence(row: Row, column: str) -> str:
    sequence = residues.tidy(row[column]).replace("<MASK>", MASK)
    if fault := residues.fault(sequence, also=MASK):
        raise row.error(f"in {column}, {fault}")
    if len(sequence) > MAX_RESIDUES:
        raise row.error(
            f"{column} has {len(sequence):,} residues, over the limit of every model "
            f"(ESM-2 1022, ESM-C and ESM-3 {MAX_RESIDUES}). Cut out the domain of interest"
        )
    return sequence


def _residue(row: Row, column: str, letter: str) -> str:
    if len(letter) != 1 or letter not in residues.LETTERS or letter == "X":
        raise row.error(f"the {column} is {letter[:20]!r}. Give one amino-acid letter in the column {column}")
    return letter


def _pair(row: Row) -> Pair:
    if not row["id"]:
        raise row.error("the id is empty. Name every pair")
    clean, counterfactual = _sequence(row, "clean"), _sequence(row, "counterfactual")
    if len(clean) != len(counterfactual):
        raise row.error(
            f"clean has {len(clean)} residues and counterfactual {len(counterfactual)}. "
            "Give them equal lengths: substitute residues, do not insert or delete them"
        )
    position = row.whole_number("position") - 1
    if not 0 <= position < len(clean):
        raise row.error(f"position {position + 1} is out of range. Give one from 1 to {len(clean)}")
    answer = _residue(row, "answer", row["answer"].upper() or clean[position])
    foil = _residue(row, "foil", row["foil"].upper()) if row["foil"] else None
    if foil == answer:
        raise row.error(f"the foil and the answer are both {answer}. Choose another foil")
    return Pair(row["id"], clean, counterfactual, position, answer, foil, row["group"] or None)


def _pairs(rows: Iterable[Row], source: Path) -> list[Pair]:
    pairs: dict[str, Pair] = {}
    for row in rows:
        pair = _pair(row)
        if pair.id in pairs:
            raise row.error("duplicate id: an earlier row has it. Rename one of them")
        first = next(iter(pairs.values()), pair)
        if (first.foil is None) != (pair.foil is None):
            raise row.error("some rows have a foil and some do not, which mixes two metrics. Fill in all or none")
        pairs[pair.id] = pair
    if not pairs:
        raise InputError(f"{source}: no rows under the header. Add at least one pair.")
    return list(pairs.values())


def read_pairs(path: str | os.PathLike[str]) -> list[Pair]:
    """Read a pairs table (TSV, CSV or xlsx). Its 1-based positions become 0-based; a bad row raises InputError."""
    file = Path(path).expanduser()
    return _pairs(read_rows(file, COLUMNS[:4], COLUMNS[4:]), file)


def cells(pair: Pair) -> dict[str, str]:
    """A pair as a row of a pairs table."""
    values = vars(pair) | {"position": pair.position + 1}
    return {column: "" if values[column] is None else str(values[column]) for column in COLUMNS}


def checked_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """Hold pairs that were built in code to the rules of a table."""
    source = Path("pairs")
    return _pairs((Row(source, line, cells(pair)) for line, pair in enumerate(pairs, 1)), source)


def check_lengths(pairs: Iterable[Pair], max_residues: int, source: object) -> None:
    for pair in pairs:
        if len(pair.clean) > max_residues:
            raise InputError(
                f"{source} (id {pair.id!r}): {len(pair.clean)} residues, over this model's limit of {max_residues}. "
                "Cut out the domain of interest, or use a model with a longer context."
            )
