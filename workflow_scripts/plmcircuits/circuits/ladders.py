"""A level's circuits in order of size, from its scores. No torch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from plmcircuits.circuits.circuit import Circuit, EdgeCircuit
from plmcircuits.circuits.graph import Graph


@dataclass(frozen=True)
class Ladder[C: Circuit | EdgeCircuit]:
    """The circuit of each size up to `full`, its members as a mask over `graph.names(level)`, and the sizes to try."""

    circuit: Callable[[int], C]
    members: Callable[[int], np.ndarray]
    full: int
    grid: list[int]


def _ranks(scores: np.ndarray, ranking: str) -> np.ndarray:
    """Each score's place along the last axis, from 0. Ties go to the earlier component."""
    order = np.argsort(-(np.abs(scores) if ranking == "absolute" else scores), kind="stable")
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, np.broadcast_to(np.arange(order.shape[-1]), order.shape), -1)
    return ranks


def _fraction_grid(fractions: Sequence[float], full: int) -> list[int]:
    return sorted({math.ceil(round(fraction * full, 6)) for fraction in fractions})


def node_ladder(graph: Graph, scores: np.ndarray, ranking: str, step: int | None = None) -> Ladder[Circuit]:
    """Sizes count the input and the logits, as the paper's do, so the empty circuit has size 2."""
    ranks = np.concatenate([[-1], _ranks(scores[1:], ranking)])
    step = step or math.ceil(graph.nodes / 12)
    grid = sorted({max(size, 2) for size in (0, step // 2, *range(step, graph.nodes, step), graph.nodes)})

    def members(size: int) -> np.ndarray:
        return ranks < size - 2

    grid = [size for size in grid if size <= graph.nodes]
    return Ladder(lambda size: Circuit.of_sources(graph.shape, members(size)), members, graph.nodes, grid)


def neuron_ladder(nodes: Circuit, scores: np.ndarray, ranking: str, fractions: Sequence[float]) -> Ladder:
    """A size is the number of neurons kept in each MLP of the node circuit."""
    ranks = _ranks(scores.reshape(nodes.neurons.shape), ranking)

    def circuit(size: int) -> Circuit:
        return Circuit(nodes.heads, nodes.neurons & (ranks < size))

    full = ranks.shape[1]
    return Ladder(circuit, lambda size: circuit(size).neurons.ravel(), full, _fraction_grid(fractions, full))


def greedy_steps(graph: Graph, scores: np.ndarray, ranking: str) -> np.ndarray:
    """For each edge, the step at which greedy search takes it.

    The search starts at the logits and always takes the best unused edge that ends in a member, whose source
    then joins. Only the joins need a loop: between two of them, edges are taken in plain rank order.
    """
    never = len(scores)
    edge_ranks = _ranks(scores, ranking)
    ranks = np.full(graph.edges.shape[::-1], never)  # [slot, source]
    ranks.T[graph.edges] = edge_ranks
    outside, best = np.ones(graph.nodes - 1, bool), np.full(graph.nodes - 1, never)
    members, joining_ranks = [graph.nodes - 1], []
    while outside.any():
        best = np.minimum(best, ranks[graph.owners == members[-1]].min(0, initial=never))
        node = int(np.where(outside, best, never).argmin())
        outside[node] = False
        members.append(node)
        joining_ranks.append(best[node])
    # An edge is taken before the first join, after its own end's, that a worse edge or itself brings about.
    phases = np.zeros_like(ranks)
    for joined, node in enumerate(members):
        slots = graph.owners == node
        phases[slots] = joined + np.searchsorted(np.maximum.accumulate([*joining_ranks[joined:], never]), ranks[slots])
    return _ranks(-(phases.T[graph.edges] * never + edge_ranks), "signed")


def prune(graph: Graph, edges: np.ndarray) -> np.ndarray:
    """Drop the nodes that nothing reads, last to first, and then those that nothing feeds, first to last."""
    edges = edges.copy()
    slots = [np.flatnonzero(graph.owners == node) for node in range(graph.nodes - 1)]
    for node in range(graph.nodes - 2, 0, -1):
        if not edges[node].any():
            edges[:, slots[node]] = False
    for node in range(1, graph.nodes - 1):
        if not edges[:, slots[node]].any():
            edges[node] = False
    return edges


def edge_ladder(graph: Graph, scores: np.ndarray, ranking: str, fractions: Sequence[float]) -> Ladder:
    """A size is the number of edges before pruning."""
    steps = greedy_steps(graph, scores, ranking)

    def circuit(size: int) -> EdgeCircuit:
        edges = np.zeros_like(graph.edges)
        edges[graph.edges] = steps < size
        return EdgeCircuit(prune(graph, edges))

    return Ladder(circuit, lambda n: circuit(n).edges[graph.edges], len(steps), _fraction_grid(fractions, len(steps)))
