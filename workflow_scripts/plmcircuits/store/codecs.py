"""The shared types as table rows, and back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from plmcircuits.sequences.examples import Example
from plmcircuits.store import tables
from plmcircuits.types import Pair, Repeat, Shape

_PAIR_COLUMNS = ("entry", "clean_sequence", "counterfactual_sequence", "position", "answer", "foil", "group_id")


def pair_row(pair: Pair) -> dict[str, Any]:
    return dict(zip(_PAIR_COLUMNS, vars(pair).values(), strict=True))


def row_pair(row: Mapping[str, Any]) -> Pair:
    return Pair(*(row[column] for column in _PAIR_COLUMNS))


def read_pool(path: Path) -> list[Pair]:
    return [row_pair(row) for row in tables.read_rows(path)]


def read_split(path: Path, split: str) -> list[Pair]:
    """A study with no test split reports on its validation pairs."""
    rows = tables.read_rows(path)
    if split == "test" and not any(row["split"] == "test" for row in rows):
        split = "validation"
    return [row_pair(row) for row in rows if row["split"] == split]


def repeat_row(repeat: Repeat) -> dict[str, Any]:
    return {
        "entry": repeat.id,
        "protein": repeat.protein,
        "sequence": repeat.sequence,
        "starts": repeat.starts,
        "ends": [end for _, end in repeat.spans],
        "rows": repeat.rows,
        "other_starts": [start for start, _ in repeat.other_spans],
        "other_ends": [end for _, end in repeat.other_spans],
        "length": repeat.length,
        "spacing": repeat.starts[1] - repeat.spans[0][1] if len(repeat.starts) > 1 else None,
        "identity": repeat.identity,
    }


def read_repeats(path: Path) -> dict[str, Repeat]:
    return {
        row["entry"]: Repeat(
            row["entry"],
            row["protein"],
            row["sequence"],
            tuple(row["starts"]),
            tuple(row["rows"]),
            tuple(zip(row["other_starts"], row["other_ends"], strict=True)),
        )
        for row in tables.read_rows(path)
    }


def read_solved(solved: Path, repeats: Path) -> list[tuple[Repeat, int]]:
    """Each solved entry with its masked position."""
    entries = read_repeats(repeats)
    return [(entries[row["entry"]], row["position"]) for row in tables.read_rows(solved)]


def read_shape(models: Path) -> Shape:
    [row] = tables.read_rows(models)
    return Shape(row["layers"], row["heads"], row["d_model"], row["neurons"])


def read_examples(pairs: Path, repeats: Sequence[Path]) -> list[Example]:
    """A table's pairs with their repeats. A user's own pairs come with no `repeats` file."""
    known = read_repeats(repeats[0]) if repeats else {}
    return [Example(pair, known.get(pair.id)) for pair in read_pool(pairs)]


def read_kept(consensus: Path) -> list[str]:
    return tables.read(consensus).query("kept")["component"].tolist()
