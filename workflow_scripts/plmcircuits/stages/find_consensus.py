"""Count how many seeds selected each component."""

import numpy as np

from plmcircuits.circuits import consistency
from plmcircuits.stage import Inputs, Output
from plmcircuits.store import tables


def main(scores: Inputs, circuits: Inputs, share: float, consensus: Output) -> None:
    names = tables.read(scores[0], ["component"])["component"]
    values = np.stack([tables.read(path, ["score"])["score"] for path in scores])
    selected = np.stack([consistency.among(names, tables.read(path, ["component"])["component"]) for path in circuits])
    consensus.write(consistency.consensus(names, values, selected, share))
