"""The vocabulary that every ESM family shares. No torch."""

from collections.abc import Sequence

import numpy as np

from plmcircuits.types import MASK

BOS, PAD, EOS, UNK = range(4)
LETTERS = "LAGVSERTIDPKQNFYMHWCXBUZO.-"
FIRST_LETTER = 4
MASK_TOKEN = 32
TOKEN = {letter: FIRST_LETTER + i for i, letter in enumerate(LETTERS)} | {MASK: MASK_TOKEN}

_TABLE = np.full(256, UNK, dtype=np.int64)
_TABLE[[ord(letter) for letter in TOKEN]] = list(TOKEN.values())


def tokenize(sequences: Sequence[str]) -> np.ndarray:
    """[batch, pos]: BOS, one token for each residue, EOS, then padding."""
    tokens = np.full((len(sequences), max(map(len, sequences)) + 2), PAD, dtype=np.int64)
    for row, sequence in zip(tokens, sequences, strict=True):
        row[0], row[len(sequence) + 1] = BOS, EOS
        row[1 : len(sequence) + 1] = _TABLE[np.frombuffer(sequence.encode(), dtype=np.uint8)]
    return tokens
