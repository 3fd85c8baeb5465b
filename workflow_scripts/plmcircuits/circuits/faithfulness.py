"""How much of the clean-counterfactual gap a circuit recovers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from plmcircuits import intervals
from plmcircuits.circuits import edge_patching, patching
from plmcircuits.circuits.circuit import Circuit, EdgeCircuit
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.batches import Batch, Work, forward_work, per_pair
from plmcircuits.models.encoder import Encoder
from plmcircuits.models.predictions import predict
from plmcircuits.types import Pair


def _work(model: Encoder, edges: bool) -> Work:
    shape = model.shape
    if not edges:
        return forward_work(model, "node patching", 3 * shape.d_model + shape.neurons)
    work = forward_work(model, "edge patching", 8 * shape.d_model)
    return replace(work, floats=work.floats + (Graph(shape).nodes + 3 * shape.heads) * shape.d_model, copies=3)


def patched_metrics(model: Encoder, pairs: Sequence[Pair], circuits: Sequence[Circuit | EdgeCircuit]) -> np.ndarray:
    """[1 + circuit, pair]: the metric of the counterfactual run, then of each circuit. All share that one run."""
    edges = [isinstance(circuit, EdgeCircuit) for circuit in circuits]
    sites = {site for is_edges in edges for site in (edge_patching if is_edges else patching).SITES}
    patches = [
        edge_patching.EdgePatch(model, c) if isinstance(c, EdgeCircuit) else patching.NodePatch(model, c)
        for c in circuits
    ]

    def compute(batch: Batch) -> Tensor:
        clean = model.embed(batch.clean)
        logits, corrupt = model.record(model.embed(batch.corrupt), batch.frame, sites)
        runs = [logits, *(patch.logits(clean, corrupt, batch.frame) for patch in patches)]
        return batch.metric(torch.cat(runs)).unflatten(0, (len(runs), -1)).T

    return per_pair(model, pairs, _work(model, any(edges)), compute).T


@dataclass(frozen=True)
class Outcome:
    """Each pair's metric on the clean input, on the counterfactual, and with only the circuit kept."""

    clean: np.ndarray
    corrupt: np.ndarray
    patched: np.ndarray
    groups: list[str]

    @property
    def faithfulness(self) -> float:
        """A ratio of means, never clipped. NaN if there is no gap to recover."""
        gap = self.clean.mean() - self.corrupt.mean()
        return float((self.patched.mean() - self.corrupt.mean()) / gap) if abs(gap) > 1e-6 else float("nan")

    def estimate(self) -> intervals.Estimate:
        return intervals.ratio_of_sums(self.patched - self.corrupt, self.clean - self.corrupt, self.groups)


class Evaluator:
    """Evaluates circuits on fixed pairs, whose clean run it does once."""

    def __init__(self, model: Encoder, pairs: Sequence[Pair]) -> None:
        self.model, self.pairs = model, pairs
        self.clean = predict(model, pairs).metric
        self.groups = [pair.group or pair.id for pair in pairs]

    def __call__(self, circuits: Sequence[Circuit | EdgeCircuit]) -> list[Outcome]:
        corrupt, *patched = patched_metrics(self.model, self.pairs, circuits)
        return [Outcome(self.clean, corrupt, row, self.groups) for row in patched]
