"""SEG (Wootton and Federhen 1993) with its default settings: where a protein has low complexity."""

import math

import numpy as np
from numba import njit

from plmcircuits.amino_acids import UNKNOWN, encode
from plmcircuits.types import Span

WINDOW = 12
TRIGGER_BITS = 2.2
EXTENSION_BITS = 2.5
MAX_TRIM = 100


@njit(cache=True)
def _window_entropies(codes: np.ndarray) -> np.ndarray:
    """Entropy in bits of each window's standard residues; infinite if they are under half of it."""
    n_log_n = np.arange(WINDOW + 1) * np.log2(np.maximum(np.arange(WINDOW + 1), 1))
    entropies = np.full(max(len(codes) - WINDOW + 1, 0), np.inf)
    counts = np.zeros(UNKNOWN + 1, np.int64)
    for i in range(len(codes)):
        counts[codes[i]] += 1
        if i >= WINDOW:
            counts[codes[i - WINDOW]] -= 1
        known = WINDOW - counts[UNKNOWN]
        if i >= WINDOW - 1 and 2 * known > WINDOW:
            total = n_log_n[known]
            for letter in range(UNKNOWN):
                total -= n_log_n[counts[letter]]
            entropies[i - WINDOW + 1] = total / known
    return entropies


@njit(cache=True)
def _least_probable(codes: np.ndarray, start: int, end: int) -> tuple[int, int]:
    """The part of [start, end) with the least probable composition: longest, then leftmost, on ties.

    With L residues, counts n_i, and r_k letters that occur k times, P = L!/∏n_i! · 20!/∏r_k! / 20^L.
    One more residue multiplies P by a ratio of four small numbers, so each candidate costs O(1).
    """
    size = end - start
    shortest = max(2, size - MAX_TRIM + 1)
    # NCBI's program reads ln n! from a table of six decimals, and that rounding settles most exact ties.
    log_factorials = np.round(np.cumsum(np.log(np.maximum(np.arange(size + UNKNOWN + 2), 1))), 6)
    logs = np.append(0.0, np.diff(log_factorials))
    best, best_start, best_end = 0.0, start, end
    for left in range(start, end - shortest + 1):
        counts = np.zeros(UNKNOWN, np.int64)
        letters_with = np.zeros(size + 2, np.int64)
        letters_with[0] = UNKNOWN
        log_p, known = 0.0, 0
        for right in range(left + 1, end + 1):
            letter = codes[right - 1]
            if letter != UNKNOWN:
                n = counts[letter]
                known += 1
                log_p += logs[known] - logs[n + 1] - math.log(UNKNOWN)
                log_p += logs[letters_with[n]] - logs[letters_with[n + 1] + 1]
                counts[letter] += 1
                letters_with[n] -= 1
                letters_with[n + 1] += 1
            wins_tie = log_p < best + 1e-9 and right - left > best_end - best_start
            if right - left >= shortest and (log_p < best - 1e-9 or wins_tie):
                best, best_start, best_end = log_p, left, right
    return best_start, best_end


@njit(cache=True)
def _mask(codes: np.ndarray) -> np.ndarray:
    entropies = _window_entropies(codes)
    masked = np.zeros(len(codes), np.bool_)
    regions = [(0, len(codes))]
    while regions:
        floor, stop = regions.pop()
        window, last = floor, stop - WINDOW
        while window <= last:
            if entropies[window] <= TRIGGER_BITS:
                low = high = window
                while low > floor and entropies[low - 1] <= EXTENSION_BITS:
                    low -= 1
                while high < last and entropies[high + 1] <= EXTENSION_BITS:
                    high += 1
                start, end = _least_probable(codes, low, high + WINDOW)
                masked[start:end] = True
                if window + WINDOW <= start:  # trimming cut the trigger off, so that part gets its own search
                    regions.append((low, start))
                window = min(high, end - 1)
                floor = window + 1
            window += 1
    return masked


def low_complexity_spans(sequence: str) -> list[Span]:
    edges = np.flatnonzero(np.diff(_mask(encode(sequence)), prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def mask_low_complexity(sequence: str) -> str:
    """The sequence with X in place of each residue that SEG masks."""
    letters = np.frombuffer(sequence.encode(), dtype=np.uint8).copy()
    letters[_mask(encode(sequence))] = ord("X")
    return letters.tobytes().decode()
