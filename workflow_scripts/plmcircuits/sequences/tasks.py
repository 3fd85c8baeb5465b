"""The tasks: where entries come from, which are kept, and which positions may be masked. Add one to TASKS."""

from collections.abc import Callable
from dataclasses import dataclass

from plmcircuits.types import GAP, Repeat


def conserved(repeat: Repeat) -> list[int]:
    """Positions that have partners, all with the same residue."""
    letters = repeat.sequence
    return sorted(p for p, qs in repeat.partners.items() if qs and all(letters[q] == letters[p] for q in qs))


def _beside(repeat: Repeat, marked: Callable[[tuple[str, ...]], bool]) -> list[int]:
    """Conserved positions next to a marked column of the alignment."""
    flags = [False, *map(marked, zip(*repeat.rows, strict=True)), False]
    near = {p for i, column in enumerate(repeat.columns) if flags[i] or flags[i + 2] for p in column}
    return [p for p in conserved(repeat) if p in near]


def beside_substitution(repeat: Repeat) -> list[int]:
    return _beside(repeat, lambda column: GAP not in column and len(set(column)) > 1)


def beside_gap(repeat: Repeat) -> list[int]:
    return _beside(repeat, lambda column: GAP in column)


def beside_insertion(repeat: Repeat) -> list[int]:
    """As the paper's code reads "beside a gap": only in the copy that holds the extra residues."""
    alone = {p for p, partners in repeat.partners.items() if not partners}
    return [p for p in beside_gap(repeat) if p - 1 in alone or p + 1 in alone]


@dataclass(frozen=True)
class Task:
    """`source` is a finder's name, "planted" (the config section named like the task) or "random".

    Accuracy is measured on the `eligible` positions. A model solves an entry if it gets every conserved
    position right or, for a task that is not `exact`, most of them and at least one eligible one.
    """

    source: str
    eligible: Callable[[Repeat], list[int]]
    exact: bool = False
    gaps: bool = False
    many_copies: bool = False


TASKS = {
    "synthetic": Task("planted", conserved, exact=True),
    "identical": Task("exact", conserved, exact=True),
    "approximate": Task("gapless", beside_substitution),
    "indel": Task("gapped", beside_gap, gaps=True),
    "insertion": Task("gapped", beside_insertion, gaps=True),
    "multicopy": Task("gapless", conserved, many_copies=True),
    "sweep": Task("planted", conserved),
    "baseline": Task("random", lambda entry: list(entry.starts)),
}
