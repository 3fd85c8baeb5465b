"""Run a circuit of heads and neurons, with everything else held at its counterfactual value.

An ablated part needs no compute: each sublayer starts from its counterfactual output and adds the change in
the parts that are kept.
"""

import numpy as np
import torch
from torch import Tensor

from plmcircuits.circuits.circuit import Circuit
from plmcircuits.models.batches import to_device
from plmcircuits.models.encoder import Block, Encoder, Frame, Site, Trace, norm

SITES: tuple[Site, ...] = ("head", "attention_out", "neuron", "mlp_out")


class NodePatch:
    """A circuit's indices, sent to the model's device once and used for every batch."""

    def __init__(self, model: Encoder, circuit: Circuit) -> None:
        def indices(mask: np.ndarray) -> Tensor:
            return to_device(np.flatnonzero(mask), model.device)

        self.model = model
        self.rows = [indices(np.repeat(kept, model.shape.d_head)) for kept in circuit.heads]
        self.neurons = [indices(kept) for kept in circuit.neurons]

    def logits(self, clean: Tensor, corrupt: Trace, frame: Frame) -> Tensor:
        x = clean
        for layer, block in enumerate(self.model.blocks):
            here = self.model.frame_at(layer, frame)
            x = here.pick(x) + self._attention(layer, block, x, corrupt, here)
            x += self._mlp(layer, block, x, corrupt)
        return self.model.unembed(x)

    def _attention(self, layer: int, block: Block, x: Tensor, corrupt: Trace, frame: Frame) -> Tensor:
        rows = self.rows[layer]
        if not len(rows):
            return corrupt["attention_out", layer]
        normed = norm(x)
        if len(rows) == self.model.shape.d_model:
            q, k = block.norm_qk(block.q(frame.pick(normed)), block.k(normed))
            return block.out(block.attend(q, k, block.v(normed), frame).flatten(2))
        if block.qk_gains is None:
            q, k = block.q.rows(rows)(frame.pick(normed)), block.k.rows(rows)(normed)
        else:  # the norm spans all heads, so all are projected
            q, k = (take(part, rows) for part in block.norm_qk(block.q(frame.pick(normed)), block.k(normed)))
        heads = block.attend(q, k, block.v.rows(rows)(normed), frame).flatten(2)
        change = heads - take(corrupt["head", layer].flatten(2), rows)
        return block.out.columns(rows)(change).add_(corrupt["attention_out", layer])

    def _mlp(self, layer: int, block: Block, x: Tensor, corrupt: Trace) -> Tensor:
        neurons = self.neurons[layer]
        if not len(neurons):
            return corrupt["mlp_out", layer]
        if len(neurons) == self.model.shape.neurons:
            return block.down(block.activate(norm(x)))
        change = block.activate(norm(x), neurons) - take(corrupt["neuron", layer], neurons)
        return block.down.columns(neurons)(change).add_(corrupt["mlp_out", layer])


def take(x: Tensor, index: Tensor) -> Tensor:
    """`x[..., index]`, by the route that is fastest on a CPU."""
    return torch.gather(x, -1, index.expand(*x.shape[:-1], -1))
