"""Low-complexity regions and repeats of a FASTA file. Positions are 1-based and inclusive."""

import os
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from plmcircuits.errors import InputError
from plmcircuits.files import residues
from plmcircuits.files.fasta import read_fasta
from plmcircuits.planning.config import default
from plmcircuits.progress import progress
from plmcircuits.sequences import filters, finders
from plmcircuits.sequences.seg import low_complexity_spans, mask_low_complexity
from plmcircuits.types import Protein, Repeat

type Proteins = str | os.PathLike[str] | Iterable[tuple[str, str]]


class Segment(NamedTuple):
    id: str
    start: int
    end: int


class RepeatPair(NamedTuple):
    id: str
    start1: int
    end1: int
    start2: int
    end2: int
    aligned1: str
    aligned2: str
    identity: float
    score: float


def _checked(name: str, text: str) -> Protein:
    sequence = residues.tidy(text)
    if fault := residues.fault(sequence):
        raise InputError(f"Protein {name!r}: {fault}.")
    return Protein(name, sequence)


def _proteins(source: Proteins, label: str) -> Iterable[Protein]:
    given = read_fasta(source) if isinstance(source, str | os.PathLike) else (_checked(*item) for item in source)
    return progress(given, label, "proteins")


def seg(proteins: Proteins) -> Iterator[Segment]:
    """Yield the regions that SEG masks, from a FASTA file or from (id, sequence) tuples."""
    for protein in _proteins(proteins, "SEG"):
        for start, end in low_complexity_spans(protein.sequence):
            yield Segment(protein.id, start + 1, end)


def _passes(protein: Protein, family: finders.Family, families: list[finders.Family]) -> bool:
    entries = filters.entries_of(protein, families, filters.Wanted())
    return any(tuple(entry.spans) == family.spans and filters.is_isolated(entry) for entry in entries)


def repeats(proteins: Proteins, *, keep_all: bool = False, gapped: bool = False) -> Iterator[RepeatPair]:
    """Yield two-copy repeats, found by self-alignment after SEG, from a FASTA file or (id, sequence) tuples.

    `keep_all` gives every significant pair of copies, before the copy-number, overlap and ambiguity filters.
    `gapped` allows insertions and deletions.
    """
    min_score = default("repeats", "min_score")
    find = finders.gapped_families if gapped else finders.similar_pairs if keep_all else finders.gapless_families
    for protein in _proteins(proteins, "repeats"):
        families = find(mask_low_complexity(protein.sequence), min_score)
        for family in sorted(families):
            if keep_all or _passes(protein, family, families):
                for (first, top), (second, bottom) in combinations(zip(family.spans, family.rows, strict=True), 2):
                    identity = Repeat(protein.id, *protein, (first[0], second[0]), (top, bottom)).identity
                    spans = first[0] + 1, first[1], second[0] + 1, second[1]
                    yield RepeatPair(protein.id, *spans, top, bottom, identity, family.score)
