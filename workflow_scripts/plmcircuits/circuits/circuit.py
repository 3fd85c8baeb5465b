"""Circuits as boolean masks, and their components' names. The input and the logits are always in. No torch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from plmcircuits.circuits.graph import INPUT, LOGITS, Graph
from plmcircuits.errors import InputError
from plmcircuits.types import Shape

_NEURON = re.compile(r"m(\d+)\.n(\d+)", re.ASCII)


@dataclass(frozen=True)
class Circuit:
    """Which heads [layer, head] and neurons [layer, neuron] are kept. A whole MLP is a full row."""

    heads: np.ndarray
    neurons: np.ndarray

    @classmethod
    def of_sources(cls, shape: Shape, kept: np.ndarray) -> "Circuit":
        """From a mask over the graph's sources."""
        layers = kept[1:].reshape(shape.layers, shape.heads + 1)
        return cls(layers[:, :-1], np.broadcast_to(layers[:, -1:], (shape.layers, shape.neurons)))

    @property
    def mlps(self) -> np.ndarray:
        return self.neurons.any(1)

    @property
    def sources(self) -> np.ndarray:
        return np.concatenate([[True], np.column_stack([self.heads, self.mlps]).ravel()])


@dataclass(frozen=True)
class EdgeCircuit:
    """Which edges [source, slot] are kept."""

    edges: np.ndarray


def parse_circuit(components: Iterable[str], shape: Shape) -> Circuit | EdgeCircuit:
    """A circuit of heads, MLPs and neurons, or one of edges. Listed neurons restrict their MLP to them."""
    graph = Graph(shape)
    source_at = {name: i for i, name in enumerate(graph.sources)}
    slot_at = {name: j for j, name in enumerate(graph.slots)}
    sources, edges = np.zeros(graph.nodes - 1, bool), np.zeros_like(graph.edges)
    neurons = np.zeros((shape.layers, shape.neurons), bool)
    for name in components:
        source, _, slot = name.partition("->")
        if name in (INPUT, LOGITS):
            continue
        if name in source_at:
            sources[source_at[name]] = True
        elif source in source_at and slot in slot_at and graph.edges[source_at[source], slot_at[slot]]:
            edges[source_at[source], slot_at[slot]] = True
        elif (unit := _NEURON.fullmatch(name)) and int(unit[1]) < shape.layers and int(unit[2]) < shape.neurons:
            neurons[int(unit[1]), int(unit[2])] = True
        else:
            raise InputError(
                f"{name[:60]!r} is no component of this model, which has {shape.layers} layers of {shape.heads} heads "
                f"and {shape.neurons} neurons. Count from 0 and write a3.h13, m0, m0.n17 or input->a0.h3.v."
            )
    if edges.any():
        if sources.any() or neurons.any():
            raise InputError("The circuit mixes edges with heads, MLPs or neurons. List one kind.")
        return EdgeCircuit(edges)
    whole = Circuit.of_sources(shape, sources)
    return Circuit(whole.heads, np.where(neurons.any(1, keepdims=True), neurons, whole.neurons))


def parse_nodes(components: Iterable[str], shape: Shape) -> Circuit:
    """`parse_circuit` of names that hold no edge."""
    circuit = parse_circuit(components, shape)
    assert isinstance(circuit, Circuit)
    return circuit
