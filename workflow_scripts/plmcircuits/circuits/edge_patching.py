"""Run a circuit of edges.

A slot reads the counterfactual residual stream plus the changes of the sources that have a kept edge into it.
So only slots with a kept edge are projected again, and only sources with one are computed.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from plmcircuits.circuits.circuit import EdgeCircuit
from plmcircuits.circuits.graph import Graph
from plmcircuits.circuits.patching import take
from plmcircuits.models.batches import to_device
from plmcircuits.models.encoder import Encoder, Frame, Linear, Site, Trace, norm

SITES: tuple[Site, ...] = ("attention_in", "q", "k", "v", "head", "mlp_in", "mlp_out", "residual")


@dataclass(frozen=True)
class _Slots:
    """The heads whose q, k or v slot has a kept edge, and those edges [head, live source]."""

    heads: Tensor
    edges: Tensor


@dataclass(frozen=True)
class _Layer:
    slots: dict[Site, _Slots]
    heads: Tensor  # the live heads, those with an outgoing edge
    rows: Tensor  # the same, as rows of the projections
    mlp: Tensor | None  # the MLP's incoming edges [1, live source], if it is live


class EdgePatch:
    """A circuit's edges, sent to the model's device once and used for every batch."""

    def __init__(self, model: Encoder, circuit: EdgeCircuit) -> None:
        graph, count = Graph(model.shape), model.shape.heads
        live = circuit.edges.any(1)
        live[0] = True

        def send(array: np.ndarray) -> Tensor:
            return to_device(array, model.device)

        def into(slots: np.ndarray | list[int], sources: int) -> Tensor:
            return send(circuit.edges[:sources, slots][live[:sources]].T.astype(np.float32))

        self.model, self.live, self.layers = model, int(live.sum()), []
        for layer in range(model.shape.layers):
            source, slot = graph.first_source(layer), graph.first_slot(layer)
            fed = circuit.edges[:, slot : slot + 3 * count].any(0).reshape(3, count)
            slots = {
                part: _Slots(send(np.flatnonzero(row)), into(slot + i * count + np.flatnonzero(row), source))
                for i, (part, row) in enumerate(zip(SITES[1:4], fed, strict=True))
            }
            heads = live[source : source + count]
            rows = np.flatnonzero(np.repeat(heads, model.shape.d_head))
            mlp = into([slot + 3 * count], source + count) if live[source + count] else None
            self.layers.append(_Layer(slots, send(np.flatnonzero(heads)), send(rows), mlp))
        self.into_logits = into([-1], len(live))

    def logits(self, clean: Tensor, corrupt: Trace, frame: Frame) -> Tensor:
        last = self.model.shape.layers - 1
        changes = clean.new_empty(self.live, *clean.shape)  # [live source, batch, pos, d_model]
        changes[0] = clean - corrupt["attention_in", 0]
        filled = 1
        for layer, (block, plan) in enumerate(zip(self.model.blocks, self.layers, strict=True)):
            here, written = self.model.frame_at(layer, frame), changes
            if layer == last:
                written = here.pick(changes.permute(1, 2, 0, 3)).permute(2, 0, 1, 3).contiguous()
            if len(plan.heads):
                x = corrupt["attention_in", layer]
                q = self._project(layer, "q", corrupt, here.pick(x), written)
                q, k = block.norm_qk(q, self._project(layer, "k", corrupt, x, changes))
                v = self._project(layer, "v", corrupt, x, changes)
                heads = block.attend(take(q, plan.rows), take(k, plan.rows), take(v, plan.rows), here)
                change = (heads - corrupt["head", layer].index_select(2, plan.heads)).flatten(0, 1)
                projections = self.model.head_projections(layer).index_select(0, plan.heads)
                into = written[filled : filled + len(plan.heads)].flatten(1, 2)
                torch.bmm(change.transpose(0, 1), projections, out=into)
                filled += len(plan.heads)
            if plan.mlp is not None:
                [x] = _read(corrupt["mlp_in", layer], plan.mlp, written)
                torch.sub(block.down(block.activate(norm(x))), corrupt["mlp_out", layer], out=written[filled])
                filled += 1
        return self.model.unembed(_read(corrupt["residual", last], self.into_logits, written)[0])

    def _project(self, layer: int, part: Site, corrupt: Trace, x: Tensor, changes: Tensor) -> Tensor:
        """All heads' q, k or v, each from its own slot."""
        slots = self.layers[layer].slots[part]
        if not len(slots.heads):
            return corrupt[part, layer]
        linear: Linear = getattr(self.model.blocks[layer], part)
        assert linear.bias is not None
        by_head = (self.model.shape.heads, -1)
        weights = linear.weight.unflatten(0, by_head).index_select(0, slots.heads).transpose(1, 2)
        biases = linear.bias.unflatten(0, by_head).index_select(0, slots.heads).unsqueeze(1)
        inputs = norm(_read(x, slots.edges, changes)).flatten(1, 2).to(weights.dtype)
        fresh = torch.baddbmm(biases, inputs, weights).float().transpose(0, 1)
        projected = corrupt[part, layer].flatten(0, 1).unflatten(1, by_head).index_copy(1, slots.heads, fresh)
        return projected.view_as(corrupt[part, layer])


def _read(stream: Tensor, edges: Tensor, changes: Tensor) -> Tensor:
    """[slot, batch, pos, d_model]: the counterfactual stream plus the changes that reach each slot."""
    read = torch.addmm(stream.reshape(1, -1), edges, changes[: edges.shape[1]].flatten(1))
    return read.unflatten(1, stream.shape)
