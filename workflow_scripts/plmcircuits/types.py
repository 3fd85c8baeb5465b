"""The values that every part shares. In code, positions are 0-based and spans half-open."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

type File = str | os.PathLike[str]
type Span = tuple[int, int]

GAP = "-"
MASK = "_"


class Protein(NamedTuple):
    """A FASTA record."""

    id: str
    sequence: str


@dataclass(frozen=True)
class Pair:
    """Two inputs of equal length that differ in the cause under study.

    `position` (0-based) is masked in both. The metric is the log-probability of `answer` there or, given
    a `foil`, the answer's logit minus the foil's. Pairs of one `group` never land in different splits.
    """

    id: str
    clean: str
    counterfactual: str
    position: int
    answer: str
    foil: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Repeat:
    """Copies of one unit in a protein: where each starts, and its row of the alignment."""

    id: str
    protein: str
    sequence: str
    starts: tuple[int, ...]
    rows: tuple[str, ...]
    other_spans: tuple[Span, ...] = ()

    @cached_property
    def spans(self) -> list[Span]:
        return [(s, s + len(row) - row.count(GAP)) for s, row in zip(self.starts, self.rows, strict=True)]

    @cached_property
    def columns(self) -> list[tuple[int | None, ...]]:
        """Each copy's position in each column of the alignment, or None at a gap."""
        tracks = []
        for span, row in zip(self.spans, self.rows, strict=True):
            positions = iter(range(*span))
            tracks.append([None if letter == GAP else next(positions) for letter in row])
        return list(zip(*tracks, strict=True))

    @cached_property
    def partners(self) -> dict[int, list[int]]:
        """For each position in a copy, the positions aligned with it in the other copies."""
        filled = ([p for p in column if p is not None] for column in self.columns)
        return {p: [q for q in column if q != p] for column in filled for p in column}

    @property
    def length(self) -> int:
        return len(self.rows[0])

    @property
    def gaps(self) -> int:
        return sum(GAP in column for column in zip(*self.rows, strict=True))

    @property
    def substitutions(self) -> int:
        return sum(GAP not in column and len(set(column)) > 1 for column in zip(*self.rows, strict=True))

    @property
    def identity(self) -> float:
        """The share of columns in which all copies agree."""
        return (self.length - self.gaps - self.substitutions) / self.length

    def copy_at(self, position: int) -> int:
        return next(i for i, (start, end) in enumerate(self.spans) if start <= position < end)


@dataclass(frozen=True)
class Shape:
    """The size of an encoder. `heads` and `neurons` are per layer."""

    layers: int
    heads: int
    d_model: int
    neurons: int

    @property
    def d_head(self) -> int:
        return self.d_model // self.heads


def overlap(a: Span, b: Span) -> int:
    """How many positions two spans share."""
    return max(0, min(a[1], b[1]) - max(a[0], b[0]))
