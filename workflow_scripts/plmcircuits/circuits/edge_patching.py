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

_PARTS: tuple[Site, ...] = ("q", "k", "v")
SITES: tuple[Site, ...] = ("attention_in", *_PARTS, "head", "mlp_in", "mlp_out", "residual")


@dataclass(frozen=True)
class _Slots:
    """For each of q, k and v, the heads whose slot has a kept edge; and all those edges [slot, live source]."""

    heads: dict[Site, Tensor]
    edges: Tensor


@dataclass(frozen=True)
class _Layer:
    slots: _Slots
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
            fed = circuit.edges[:, slot : slot + 3 * count].any(0)
            by_part = {part: send(np.flatnonzero(row)) for part, row in zip(_PARTS, np.split(fed, 3), strict=True)}
            slots = _Slots(by_part, into(slot + np.flatnonzero(fed), source))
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
                inputs = self._slot_inputs(layer, corrupt["attention_in", layer], changes, written, here)
                q, k, v = (self._project(layer, part, corrupt, x) for part, x in zip(_PARTS, inputs, strict=True))
                q, k = block.norm_qk(q, k)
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

    def _slot_inputs(self, layer: int, x: Tensor, changes: Tensor, written: Tensor, frame: Frame) -> list[Tensor]:
        """What the fed q, k and v slots read. Reading the changes is the main cost, so it is done once."""
        slots = self.layers[layer].slots
        q, k, v = (len(slots.heads[part]) for part in _PARTS)
        if frame.position is None:
            return list(_read(x, slots.edges, changes).split([q, k, v]))
        return [_read(frame.pick(x), slots.edges[:q], written), *_read(x, slots.edges[q:], changes).split([k, v])]

    def _project(self, layer: int, part: Site, corrupt: Trace, inputs: Tensor) -> Tensor:
        """All heads' q, k or v, each from its own slot."""
        heads = self.layers[layer].slots.heads[part]
        if not len(heads):
            return corrupt[part, layer]
        linear: Linear = getattr(self.model.blocks[layer], part)
        assert linear.bias is not None
        by_head = (self.model.shape.heads, -1)
        weights = linear.weight.T.unflatten(1, by_head).transpose(0, 1).index_select(0, heads)
        biases = linear.bias.unflatten(0, by_head).index_select(0, heads).unsqueeze(1)
        fresh = torch.baddbmm(biases, norm(inputs).flatten(1, 2).to(weights.dtype), weights).float().transpose(0, 1)
        projected = corrupt[part, layer].flatten(0, 1).unflatten(1, by_head).index_copy(1, heads, fresh)
        return projected.view_as(corrupt[part, layer])


def _read(stream: Tensor, edges: Tensor, changes: Tensor) -> Tensor:
    """[slot, batch, pos, d_model]: the counterfactual stream plus the changes that reach each slot."""
    read = torch.addmm(stream.reshape(1, -1), edges, changes[: edges.shape[1]].flatten(1))
    return read.unflatten(1, stream.shape)
