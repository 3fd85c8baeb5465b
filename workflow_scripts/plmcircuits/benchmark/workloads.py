"""The inputs and the kinds of work that the benchmark times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from plmcircuits.circuits import ladders
from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.circuit import Circuit, EdgeCircuit
from plmcircuits.circuits.faithfulness import patched_metrics
from plmcircuits.circuits.graph import Graph
from plmcircuits.errors import InputError
from plmcircuits.models.encoder import Encoder
from plmcircuits.models.predictions import predict
from plmcircuits.seeding import generator
from plmcircuits.sequences.counterfactuals import make_pair
from plmcircuits.sequences.synthetic import plant
from plmcircuits.types import Pair

STEPS = 5
FRACTIONS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)
SCORES, EDGE_SCORES = "scores of nodes and neurons", "scores of nodes, neurons and edges"
NODE_POINT, NEURON_POINT, EDGE_POINT = (f"one point of {a} curve" for a in ("a node", "a neuron", "an edge"))
SCREEN = "one masked position"
_SHORTEST = 20


def planted_pairs(model: Encoder, count: int, residues: int) -> list[Pair]:
    """Random proteins with a repeat, masked in the middle of the second copy."""
    if not _SHORTEST <= residues <= model.max_residues:
        raise InputError(f"--residues is {residues}. Give {_SHORTEST} to {model.max_residues} for this model.")
    unit = min(20, residues // 3)
    repeats = (plant(f"p{i}", residues, unit, 5, 1, True, generator("benchmark", i)) for i in range(count))
    return [make_pair(repeat, repeat.starts[1] + unit // 2, "blosum100", 0) for repeat in repeats]


@dataclass(frozen=True)
class Workload:
    """`run` does the work on some pairs, and returns what a peer must reproduce. `weight` is its relative size."""

    run: Callable[[Sequence[Pair]], np.ndarray]
    weight: int = 1
    circuits: Sequence[Circuit | EdgeCircuit] = ()

    def items(self, pairs: Sequence[Pair]) -> int:
        return len(pairs) * max(1, len(self.circuits))


def workloads(model: Encoder, ranked_on: Sequence[Pair]) -> dict[str, Workload]:
    """Curves have eight sizes up to the whole graph. Neurons are chosen within the better half of the nodes."""
    graph, scores = Graph(model.shape), attribute(model, ranked_on, STEPS, edges=True)
    nodes = ladders.node_ladder(graph, scores.nodes, "absolute")
    better_half = Circuit.of_sources(model.shape, nodes.members(graph.nodes // 2))
    neurons = ladders.neuron_ladder(better_half, scores.neurons, "absolute", FRACTIONS)
    edges = ladders.edge_ladder(graph, scores.of_level("edges", graph), "absolute", FRACTIONS)

    def score(with_edges: bool) -> Workload:
        def run(pairs: Sequence[Pair]) -> np.ndarray:
            found = attribute(model, pairs, STEPS, with_edges)
            return np.concatenate([found.nodes, found.neurons.ravel()])

        return Workload(run, weight=STEPS)

    def curve(ladder: ladders.Ladder, sizes: list[int], weight: int = 1) -> Workload:
        circuits = [ladder.circuit(size) for size in sizes]
        return Workload(lambda pairs: patched_metrics(model, pairs, circuits), weight, circuits)

    return {
        SCORES: score(False),
        EDGE_SCORES: score(True),
        NODE_POINT: curve(nodes, [graph.nodes * eighths // 8 for eighths in range(1, 9)]),
        NEURON_POINT: curve(neurons, neurons.grid),
        EDGE_POINT: curve(edges, edges.grid, weight=3),
        SCREEN: Workload(lambda pairs: predict(model, pairs).metric),
    }
