"""The residue alphabet and BLOSUM62."""

from functools import cache

import numpy as np
from Bio.Align import substitution_matrices

STANDARD = "ARNDCQEGHILKMFPSTWYV"  # the matrix's order, which breaks ties
UNKNOWN = len(STANDARD)

_CODES = np.full(256, UNKNOWN, dtype=np.uint8)
_CODES[list(STANDARD.encode())] = np.arange(len(STANDARD))


@cache
def blosum62() -> substitution_matrices.Array:
    return substitution_matrices.load("BLOSUM62")


def encode(sequence: str) -> np.ndarray:
    """Each residue's index in STANDARD, or UNKNOWN."""
    return _CODES[np.frombuffer(sequence.encode(), dtype=np.uint8)]
