"""Repeat finders. Each takes a SEG-masked protein and returns families of aligned copies, as RADAR does."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from Bio.Align import PairwiseAligner

from plmcircuits.amino_acids import blosum62, encode
from plmcircuits.sequences import diagonals
from plmcircuits.types import GAP, Span, overlap

MIN_LENGTH = 10
MIN_IDENTITY = 0.5
GAP_OPEN = 11  # a gap of k columns costs 11 + k
_SEED_SCORE = 26
_SEEDS = 3
_FLANK = 60
_LAMBDA = 0.32  # Karlin-Altschul scale of gapless BLOSUM62


class Family(NamedTuple):
    """Copies of one unit, as the finder reports them."""

    spans: tuple[Span, ...]
    rows: tuple[str, ...]
    score: float


def _gapless(sequence: str, starts: list[int], length: int, score: float) -> Family:
    spans = tuple((start, start + length) for start in sorted(starts))
    return Family(spans, tuple(sequence[a:b] for a, b in spans), score)


def _threshold(min_score: int, length: int) -> int:
    """Chance hits grow with the square of the length, so the bar rises past 400 residues."""
    return min_score + math.ceil(2 * math.log(max(length, 400) / 400) / _LAMBDA)


def _windows(masked: str, min_score: int, identity: float) -> list[tuple[int, int, int, int]]:
    hits = diagonals.similar_windows(encode(masked), diagonals.score_matrix(), min_score, MIN_LENGTH, identity)
    return sorted(hits, key=lambda hit: (-hit[0], hit[1:]))


def similar_pairs(masked: str, min_score: int) -> list[Family]:
    """Every significant gapless pair of copies, best first."""
    hits = _windows(masked, _threshold(min_score, len(masked)), MIN_IDENTITY)
    return [_gapless(masked, [first, second], length, score) for score, first, second, length in hits]


def _covers(a: Span, b: Span) -> bool:
    return 2 * overlap(a, b) > min(a[1] - a[0], b[1] - b[0])


def _further_copy(family: Family, pair: Family) -> int | None:
    """Where `pair` puts another copy, if it links one of the family's copies to somewhere new."""
    for known, new in (pair.spans, pair.spans[::-1]):
        for copy in family.spans:
            if _covers(copy, known) and not any(_covers(span, new) for span in family.spans):
                return copy[0] + new[0] - known[0]
    return None


def gapless_families(masked: str, min_score: int) -> list[Family]:
    """Join the pairs into families. A pair adds a copy if it scores at least half of the family's best."""
    families: list[Family] = []
    for pair in similar_pairs(masked, min_score):
        related = (i for i, f in enumerate(families) if any(_covers(a, b) for a in f.spans for b in pair.spans))
        if (index := next(related, None)) is None:
            families.append(pair)
            continue
        family = families[index]
        if 2 * pair.score >= family.score and (start := _further_copy(family, pair)) is not None:
            starts = [*(span[0] for span in family.spans), start]
            left, right = max(0, -start), min(len(family.rows[0]), len(masked) - start)
            families[index] = _gapless(masked, [s + left for s in starts], right - left, family.score)
    return families


def exact_words(sequence: str, min_length: int) -> dict[str, list[Span]]:
    """Each maximal exact repeat, with all its occurrences, overlapping ones included."""
    matches = sorted(diagonals.exact_matches(encode(sequence), min_length))
    words = dict.fromkeys(sequence[start : start + length] for start, length in matches)
    return {w: [(m.start(), m.start() + len(w)) for m in re.finditer(f"(?={w})", sequence)] for w in words}


def exact_families(masked: str, min_length: int) -> list[Family]:
    return [
        Family(tuple(spans), (word,) * len(spans), sum(blosum62()[a, a] for a in word))
        for word, spans in exact_words(masked, min_length).items()
    ]


@cache
def _aligner() -> PairwiseAligner:
    return PairwiseAligner(
        mode="local", substitution_matrix=blosum62(), open_gap_score=-GAP_OPEN - 1, extend_gap_score=-1
    )


def _column_scores(top: str, bottom: str) -> np.ndarray:
    scores = diagonals.score_matrix()[encode(top), encode(bottom)]
    gaps = np.array([GAP in column for column in zip(top, bottom, strict=True)])
    scores[gaps] = -1
    scores[gaps & ~np.roll(gaps, 1)] -= GAP_OPEN
    return scores


def _extend(masked: str, first: int, second: int, length: int) -> Family:
    """Align the surroundings of a seed's two windows with gaps, and trim to the best part of enough identity."""
    middle = (first + length + second) // 2
    regions = [
        (max(first - _FLANK, 0), min(first + length + _FLANK, middle)),
        (max(second - _FLANK, middle), second + length + _FLANK),
    ]
    alignment = _aligner().align(*(re.sub("[UO]", "X", masked[a:b]) for a, b in regions))[0]
    top, bottom = alignment[0], alignment[1]
    same = np.array([a == b for a, b in zip(top, bottom, strict=True)])
    score, left, right = diagonals.best_window(_column_scores(top, bottom), same, MIN_LENGTH, len(top), MIN_IDENTITY)
    spans = []
    for (origin, _), row, offset in zip(regions, (top, bottom), alignment.coordinates[:, 0], strict=True):
        start, end = (int(origin + offset) + cut - row[:cut].count(GAP) for cut in (left, right))
        spans.append((start, end))
    return Family(tuple(spans), (top[left:right], bottom[left:right]), score)


def gapped_families(masked: str, min_score: int) -> list[Family]:
    """Two-copy repeats with or without gaps, beside the gapless families that have more copies."""
    families = [family for family in gapless_families(masked, min_score) if len(family.spans) > 2]
    for _, first, second, length in _windows(masked, _SEED_SCORE, 0.0)[:_SEEDS]:
        found = _extend(masked, first, second, length)
        is_new = not any(_covers(a, b) for family in families for a in family.spans for b in found.spans)
        if is_new and found.score >= _threshold(min_score, len(masked)):
            families.append(found)
    return families


# The second argument is the least score, or for exact repeats the least length.
FINDERS: dict[str, Callable[[str, int], list[Family]]] = {
    "gapless": gapless_families,
    "gapped": gapped_families,
    "exact": exact_families,
}
