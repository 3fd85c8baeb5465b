"""Edge scores from the ordinary backward pass, with no private copy of the residual stream for any head.

A head's slot computes y = W x̂ + b from x̂ = (x − mean) / σ, where W has centred rows. Given the gradient g at y,
the gradient at the slot's x is Wᵀ g / σ − c x̂, with c = g · (y − b) / (σ d_model). The first term is summed over
the steps in head width, so the large source-by-slot product is done once. The second has rank one.
Taking g before ESM-C's query/key norm includes the path by which one head's slot moves its neighbours.
"""

from functools import partial

import torch
from torch import Tensor

from plmcircuits.circuits.graph import Graph
from plmcircuits.models.batches import Batch
from plmcircuits.models.encoder import EPSILON, Encoder, Linear, Site, Trace


class EdgeScorer:
    """Accumulates `scores` [source, slot] over one batch's backward passes, layer by layer."""

    def __init__(self, model: Encoder, batch: Batch) -> None:
        self.model, self.graph, self.frame = model, Graph(model.shape), batch.frame
        self.size, self.last = len(batch.answer), model.shape.layers - 1
        slots = self.graph.first_slot(model.shape.layers) + 1
        self.scores = torch.zeros(self.graph.nodes - 1, slots, device=model.device)
        self._projected: dict[tuple[str, int], Tensor] = {}
        self._gradients: dict[str, Tensor] = {}

    @torch.no_grad()
    def set_changes(self, embedding: Tensor, changes: Trace) -> None:
        """Each source's change [source, token, d_model]: at every token, and at the masked one only."""
        tokens = embedding.flatten(0, 1)
        self.everywhere = tokens.new_empty(self.graph.first_source(self.last), *tokens.shape)
        self.everywhere[0] = tokens
        self.at_mask = tokens.new_empty(len(self.scores), self.size, tokens.shape[-1])
        for layer, block in enumerate(self.model.blocks):
            into = self.at_mask if layer == self.last else self.everywhere
            first, mlp = self.graph.first_source(layer), self.graph.first_source(layer + 1) - 1
            heads = changes["head", layer].flatten(0, 1).transpose(0, 1)
            torch.bmm(heads, self.model.head_projections(layer), out=into[first:mlp])
            into[mlp] = Linear(block.down.weight)(changes["neuron", layer].flatten(0, 1))
        earlier = self.everywhere.unflatten(1, (self.size, -1)).permute(1, 2, 0, 3)
        self.at_mask[: len(self.everywhere)] = self.frame.pick(earlier)[:, 0].transpose(0, 1)

    def tap(self, site: Site, layer: int, value: Tensor) -> Tensor:
        if site in ("q", "k", "v"):
            self._projected[site, layer] = value.detach()
            value.register_hook(partial(self._gradients.__setitem__, site))
        elif site == "attention_in":
            value = value.view_as(value)  # its gradient arrives just after those of q, k and v
            value.register_hook(partial(self._score_attention, layer, value.detach()))
        elif site == "mlp_in":
            value = value.view_as(value)  # a branch of its own, so that the gradient is the MLP's alone
            sources, slot = self.graph.first_source(layer + 1) - 1, self.graph.first_slot(layer + 1) - 1
            value.register_hook(partial(self._score_slot, layer, sources, slot))
        elif site == "residual" and layer == self.last:
            value.register_hook(partial(self._score_slot, layer, len(self.scores), -1))
        return value

    def _by_step(self, x: Tensor) -> Tensor:
        """[step x batch, pos, width] to [step, token, width]."""
        return x.unflatten(0, (-1, self.size)).flatten(1, 2)

    def _score_slot(self, layer: int, sources: int, slot: int, gradient: Tensor) -> None:
        changes = (self.at_mask if layer == self.last else self.everywhere)[:sources]
        self.scores[:sources, slot] += changes.flatten(1) @ self._by_step(gradient).sum(0).flatten()

    def _score_attention(self, layer: int, x: Tensor, _: Tensor) -> None:
        sources = self.graph.first_source(layer)
        if layer == self.last:
            at_mask = self.frame.repeat(len(x) // self.size).pick(x)
            self._score_heads(layer, "q", at_mask, self.at_mask[:sources])
        self._score_heads(layer, "kv" if layer == self.last else "qkv", x, self.everywhere[:sources])

    def _score_heads(self, layer: int, parts: str, x: Tensor, changes: Tensor) -> None:
        heads, width = self.model.shape.heads, self.model.shape.d_model
        normed, _, inverse_sigma = torch.native_layer_norm(self._by_step(x), [width], None, None, EPSILON)
        direct = x.new_empty(len(parts), heads, *changes.shape[1:])
        coefficients = []
        for part, into in zip(parts, direct, strict=True):
            linear = getattr(self.model.blocks[layer], part)
            scaled = self._by_step(self._gradients.pop(part)) * inverse_sigma
            centred = self._by_step(self._projected.pop((part, layer))) - linear.bias
            coefficients.append((scaled * centred).unflatten(-1, (heads, -1)).sum(-1) / width)
            summed = scaled.sum(0).unflatten(-1, (heads, -1)).transpose(0, 1)
            torch.bmm(summed, linear.weight.unflatten(0, (heads, -1)).float(), out=into)
        along = torch.bmm(changes.transpose(0, 1), normed.permute(1, 2, 0))  # [token, source, step]
        scores = changes.flatten(1) @ direct.flatten(0, 1).flatten(1).T
        scores -= torch.einsum("tvs,stj->vj", along, torch.cat(coefficients, -1))
        first = self.graph.first_slot(layer) + "qkv".index(parts[0]) * heads
        self.scores[: len(changes), first : first + scores.shape[1]] += scores
