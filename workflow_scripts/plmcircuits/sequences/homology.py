"""Homology groups by Smith-Waterman alignment (Opal), so that relatives stay in one split."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import pyopal
from scipy.cluster.hierarchy import DisjointSet

from plmcircuits.amino_acids import blosum62

_MAX_EVALUE = 1e-3
_LAMBDA, _K = 0.267, 0.041  # Karlin-Altschul constants of BLOSUM62 with gap costs 11/1


def _aligner() -> pyopal.Aligner:
    return pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)


def _plain(sequences: Sequence[str]) -> list[str]:
    return [re.sub("[UO_]", "X", sequence) for sequence in sequences]


def _identity(a: str, b: str) -> float:
    """Identical residues in the best local alignment, as a share of the shorter sequence."""
    if not _aligner().align(a, pyopal.Database([b]))[0].score:
        return 0.0
    [result] = _aligner().align(a, pyopal.Database([b]), mode="full")
    return result.alignment.count("M") / min(len(a), len(b))


def _candidates(query: str, targets: list[str], database: pyopal.Database, end: int) -> Iterator[int]:
    """Targets worth aligning in full: significant hits, and close matches of peptides too short for that."""
    for hit in _aligner().align(query, database, end=end):
        target = targets[hit.target_index]
        shorter = min(query, target, key=len)
        if _K * len(query) * len(target) * math.exp(-_LAMBDA * hit.score) <= _MAX_EVALUE or (
            len(shorter) < 40 and 2 * hit.score >= sum(blosum62()[a, a] for a in shorter)
        ):
            yield hit.target_index


def homology_groups(sequences: Sequence[str], min_identity: float) -> list[int]:
    """Single-linkage groups, each numbered by its first member. Equal sequences always share one."""
    plain = _plain(sequences)
    unique = list(dict.fromkeys(plain))
    linked, database = DisjointSet(unique), pyopal.Database(unique)
    for index, query in enumerate(unique[1:], 1):
        for other in _candidates(query, unique, database, index):
            if not linked.connected(query, unique[other]) and _identity(query, unique[other]) >= min_identity:
                linked.merge(query, unique[other])
    numbers: dict[str, int] = {}
    return [numbers.setdefault(linked[sequence], len(numbers)) for sequence in plain]


def highest_identity(queries: Sequence[str], targets: Sequence[str]) -> float:
    """The highest identity between any query and its best-scoring or significant targets."""
    if not queries or not targets:
        return 0.0
    others = _plain(targets)
    database, highest = pyopal.Database(others), 0.0
    for query in _plain(queries):
        best = max(_aligner().align(query, database), key=lambda hit: hit.score).target_index
        for index in {best, *_candidates(query, others, database, len(others))}:
            highest = max(highest, _identity(query, others[index]))
    return highest


def highest_identity_across(splits: Iterable[Sequence[str]]) -> float:
    return max((highest_identity(a, b) for a, b in combinations(splits, 2)), default=0.0)
