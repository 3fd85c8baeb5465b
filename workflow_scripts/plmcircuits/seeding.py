"""Randomness that depends on what it is drawn for, never on the order of the work."""

import hashlib

import numpy as np


def draw(*keys: object) -> int:
    """A uniform 64-bit number fixed by the keys."""
    text = "\0".join(map(str, keys)).encode()
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


def generator(*keys: object) -> np.random.Generator:
    return np.random.default_rng(draw(*keys))


def sample[T](items: list[T], size: int | None, rng: np.random.Generator) -> list[T]:
    """At most `size` of the items, in their original order. None keeps them all."""
    if size is None or len(items) <= size:
        return items
    return [items[i] for i in np.sort(rng.choice(len(items), size, replace=False))]
