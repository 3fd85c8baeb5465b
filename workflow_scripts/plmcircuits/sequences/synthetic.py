"""Random proteins with a planted repeat: unit, spacer, unit and filler."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from plmcircuits.amino_acids import STANDARD
from plmcircuits.errors import InputError
from plmcircuits.seeding import generator
from plmcircuits.types import Repeat


def plant(
    name: str, length: int, unit: int, spacer: int, identity: float, anywhere: bool, rng: np.random.Generator
) -> Repeat:
    """One sequence. Its first copy starts at residue 1, as in the paper, unless `anywhere`."""
    if (room := length - 2 * unit - spacer) < 0:
        raise InputError(
            f"Two units of {unit} and a spacer of {spacer} do not fit in {length} residues. "
            "In the config, raise the length or shorten the units or spacers."
        )
    codes = rng.integers(len(STANDARD), size=length)
    first = int(rng.integers(room + 1)) if anywhere else 0
    second = first + unit + spacer
    codes[second : second + unit] = codes[first : first + unit]
    changed = second + rng.choice(unit, round(unit * (1 - identity)), replace=False)
    codes[changed] = (codes[changed] + rng.integers(1, len(STANDARD), size=len(changed))) % len(STANDARD)
    sequence = "".join(STANDARD[code] for code in codes)
    return Repeat(name, name, sequence, (first, second), tuple(sequence[s : s + unit] for s in (first, second)))


def planted_repeats(prefix: str, settings: Mapping[str, Any], seed: int) -> list[Repeat]:
    """`per_setting` sequences for each combination of unit length, spacer and identity."""
    grid = product(
        settings["units"], settings["spacers"], settings.get("identities", [1]), range(settings["per_setting"])
    )
    repeats = []
    for unit, spacer, identity, number in grid:
        name = f"{prefix}_u{unit}_s{spacer}_i{100 * identity:g}_{number}"
        rng = generator(seed, name)
        repeats.append(plant(name, settings["length"], unit, spacer, identity, settings["random_offset"], rng))
    return repeats
