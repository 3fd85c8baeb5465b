"""Gapless self-alignment: the compiled scans along the diagonals of a protein against itself."""

from functools import cache

import numpy as np
from numba import njit

from plmcircuits.amino_acids import STANDARD, UNKNOWN, blosum62

_MARGIN = 4  # a window may reach this far past its segment, to gain length or identity
_WALL = -1000  # no alignment crosses a masked residue
_IDENTITY = np.where(np.eye(UNKNOWN + 1), 1, _WALL).astype(np.int32)


@cache
def score_matrix() -> np.ndarray:
    matrix = np.full((UNKNOWN + 1, UNKNOWN + 1), _WALL, dtype=np.int32)
    matrix[:UNKNOWN, :UNKNOWN] = [[blosum62()[a, b] for b in STANDARD] for a in STANDARD]
    return matrix


@njit(cache=True)
def best_window(
    scores: np.ndarray, same: np.ndarray, shortest: int, longest: int, identity: float
) -> tuple[int, int, int]:
    """(score, start, end) of the best run of columns that has an allowed length and identity."""
    best = (0, 0, 0)
    for start in range(len(scores)):
        total = matches = 0
        for end in range(start + 1, min(len(scores), start + longest) + 1):
            total += scores[end - 1]
            matches += same[end - 1]
            if total > best[0] and end - start >= shortest and matches >= identity * (end - start):
                best = (total, start, end)
    return best


@njit(cache=True)
def _peaks(codes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The best segment's score on each diagonal. All diagonals advance together, which compiles to vector code."""
    profile = np.ascontiguousarray(matrix[:, codes])
    totals, peaks = np.zeros(len(codes), np.int32), np.zeros(len(codes), np.int32)
    for i in range(len(codes)):
        scores = profile[codes[i], i:]
        for offset in range(len(scores)):
            total = max(np.int32(totals[offset] + scores[offset]), np.int32(0))
            totals[offset], peaks[offset] = total, max(peaks[offset], total)
    return peaks


@njit(cache=True)
def similar_windows(
    codes: np.ndarray, matrix: np.ndarray, min_score: int, shortest: int, identity: float
) -> list[tuple[int, int, int, int]]:
    """(score, first start, second start, length) of each pair of similar windows that do not overlap."""
    hits = []
    peaks = _peaks(codes, matrix)
    for offset in range(shortest, len(codes) - shortest + 1):
        if peaks[offset] < min_score:
            continue
        columns = len(codes) - offset
        segments = []
        total = peak = start = peak_end = 0
        for i in range(columns):
            total = max(total + matrix[codes[i], codes[i + offset]], 0)
            if peak >= min_score and total == 0:
                segments.append((max(start - _MARGIN, 0), min(peak_end + _MARGIN, columns)))
            peak_end = i + 1 if total > peak else peak_end
            peak = max(peak, total) if total else 0
            start = start if total else i + 1
        if peak >= min_score:
            segments.append((max(start - _MARGIN, 0), min(peak_end + _MARGIN, columns)))

        # A tandem array is longer than its period, so what lies beside a window is searched again.
        while segments:
            low, high = segments.pop()
            scores = np.array([matrix[codes[i], codes[i + offset]] for i in range(low, high)])
            same = codes[low:high] == codes[low + offset : high + offset]
            score, left, right = best_window(scores, same, shortest, offset, identity)
            if score >= min_score:
                hits.append((score, low + left, low + left + offset, right - left))
                for rest in ((low, low + left), (low + right, high)):
                    if rest[1] - rest[0] >= shortest:
                        segments.append(rest)
    return hits


@njit(cache=True)
def exact_matches(codes: np.ndarray, shortest: int) -> list[tuple[int, int]]:
    """(start, length) of the first word of each exact match that cannot be extended either way."""
    matches = []
    longest_runs = _peaks(codes, _IDENTITY)
    for offset in range(1, len(codes) - shortest + 1):
        if longest_runs[offset] < shortest:
            continue
        run = 0
        for i in range(len(codes) - offset):
            same = codes[i] == codes[i + offset] and codes[i] != UNKNOWN
            if run >= shortest and not same:
                matches.append((i - run, run))
            run = run + 1 if same else 0
        if run >= shortest:
            matches.append((len(codes) - offset - run, run))
    return matches
