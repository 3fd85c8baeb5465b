"""The computational graph and the names of its parts. Scores and circuits are arrays over it. No torch."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plmcircuits.types import Shape

INPUT, LOGITS = "input", "logits"
LEVELS = ("nodes", "neurons", "edges")


@dataclass(frozen=True)
class Graph:
    """Sources are the input, then each layer's heads and its MLP.

    Slots are each layer's q, k and v inputs (each for all heads) and its MLP's, then the logits.
    """

    shape: Shape

    def first_source(self, layer: int) -> int:
        """The index of a layer's first head, which is also the number of sources before the layer."""
        return 1 + layer * (self.shape.heads + 1)

    def first_slot(self, layer: int) -> int:
        return layer * (3 * self.shape.heads + 1)

    @property
    def nodes(self) -> int:
        """All sources and the logits."""
        return self.first_source(self.shape.layers) + 1

    @cached_property
    def sources(self) -> list[str]:
        heads = range(self.shape.heads)
        layers = ([*(f"a{layer}.h{h}" for h in heads), f"m{layer}"] for layer in range(self.shape.layers))
        return [INPUT, *(name for layer in layers for name in layer)]

    @cached_property
    def slots(self) -> list[str]:
        names = []
        for layer in range(self.shape.layers):
            names += [f"a{layer}.h{h}.{part}" for part in "qkv" for h in range(self.shape.heads)] + [f"m{layer}"]
        return [*names, LOGITS]

    @cached_property
    def neurons(self) -> list[str]:
        return [f"m{layer}.n{n}" for layer in range(self.shape.layers) for n in range(self.shape.neurons)]

    @cached_property
    def owners(self) -> np.ndarray:
        """The node that each slot feeds. The logits are the last node."""
        within = np.array([*np.tile(np.arange(self.shape.heads), 3), self.shape.heads])
        layers = [self.first_source(layer) + within for layer in range(self.shape.layers)]
        return np.concatenate([*layers, [self.nodes - 1]])

    @cached_property
    def edges(self) -> np.ndarray:
        """[source, slot]: whether the edge exists. Heads of one layer do not feed each other."""
        unit = (self.owners - 1) % (self.shape.heads + 1)
        reach = np.where(unit < self.shape.heads, self.owners - unit, self.owners)
        return np.arange(self.nodes - 1)[:, None] < reach

    def edge_names(self, mask: np.ndarray) -> list[str]:
        sources, slots = self.sources, self.slots
        return [f"{sources[i]}->{slots[j]}" for i, row in enumerate(mask) for j in np.flatnonzero(row).tolist()]

    def names(self, level: str) -> list[str]:
        """The components that a level scores, in the order of their scores."""
        return self.edge_names(self.edges) if level == "edges" else self.sources if level == "nodes" else self.neurons
