"""Three shuffled splits: one to rank components, one to choose the circuit's size, one to report on."""

from collections.abc import Sequence

import numpy as np

from plmcircuits.types import Pair

SPLITS = ("discovery", "validation", "test")


def split_pairs(
    pool: Sequence[Pair], size: int, shares: Sequence[float], rng: np.random.Generator
) -> dict[str, list[Pair]]:
    """Draw `size` pairs and deal whole groups, large ones first, to the split furthest below its share."""
    groups: dict[str, list[Pair]] = {}
    for drawn, index in enumerate(rng.permutation(len(pool))):
        group = pool[index].group or pool[index].id
        if drawn < size or (len(groups) < len(SPLITS) and group not in groups):  # each split needs a group
            groups.setdefault(group, []).append(pool[index])
    wanted = {name: share for name, share in zip(SPLITS, shares, strict=True) if share > 0}
    splits: dict[str, list[Pair]] = {name: [] for name in wanted}
    # Noise in the order keeps the largest families from landing in the same split under every seed.
    for members in sorted(groups.values(), key=lambda members: -len(members) * rng.random()):
        emptiest = min(wanted, key=lambda name: (len(splits[name]) / wanted[name], rng.random()))
        splits[emptiest] += members
    return splits
