"""The same work in nnsight, on the upstream ESM-2.

It follows nnsight's recipes for attribution patching and activation patching, and gets every advantage that
they allow: frozen weights, the five steps in one batch, heads scored before the output projection, one
counterfactual run for all sizes, and batches as large as ours. nnsight has no notion of edges.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import nnsight
import numpy as np
import torch
from torch import Tensor

from plmcircuits.benchmark import workloads
from plmcircuits.benchmark.subjects import Subject
from plmcircuits.benchmark.workloads import STEPS, Workload
from plmcircuits.circuits.circuit import Circuit
from plmcircuits.models.batches import Batch, Work, forward_work, in_batches, per_pair
from plmcircuits.types import Pair


class Peer:
    """The pairs of a batch have one length, so there is no padding to mask."""

    def __init__(self, subject: Subject) -> None:
        upstream = subject.upstream_copy().requires_grad_(False)
        self.ours, self.embed = subject.model, upstream.esm.embeddings
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*submodule named 'output'")  # nnsight renames it E_output
            self.traced = nnsight.NNsight(upstream)
        # The inputs of these projections are the heads' outputs and the neurons' activations.
        layers = self.traced.esm.encoder.layer
        self.sites = [site for layer in layers for site in (layer.attention.E_output.dense, layer.E_output.dense)]

    def version_of(self, name: str, work: Workload) -> Callable[[Sequence[Pair]], np.ndarray] | None:
        curve = partial(self.curve, circuits=work.circuits)
        versions: dict[str, Callable[[Sequence[Pair]], np.ndarray]] = {
            workloads.SCORES: self.scores,
            workloads.NODE_POINT: curve,
            workloads.NEURON_POINT: curve,
            workloads.SCREEN: self.screen,
        }
        return versions.get(name)

    def _metric(self, batch: Batch, logits: Tensor) -> Tensor:
        return batch.metric(batch.frame.repeat(len(logits) // len(batch.answer)).pick(logits))

    @torch.no_grad()
    def _record(self, tokens: Tensor) -> tuple[Tensor, list[Tensor]]:
        with self.traced.trace(tokens):
            values = nnsight.save([site.input for site in self.sites])
            logits = self.traced.output.logits.save()
        return logits, values

    def _score_batch(self, batch: Batch) -> Tensor:
        size, (_, before) = len(batch.answer), self._record(batch.corrupt)
        clean, corrupt = self.embed(batch.clean), self.embed(batch.corrupt)
        shares = torch.arange(STEPS, 0, -1, device=clean.device)[:, None, None, None] / STEPS
        path = torch.lerp(corrupt, clean, shares).flatten(0, 1).requires_grad_()
        with self.traced.trace(inputs_embeds=path):
            values = nnsight.save([path, *(site.input for site in self.sites)])
            gradients = nnsight.save([])
            with self._metric(batch, self.traced.output.logits).sum().backward():
                for value in reversed(values):
                    gradients.append(value.grad)
        embedding, *products = (
            ((value.detach()[:size] - old) * gradient.unflatten(0, (STEPS, size)).mean(0)).sum((0, 1))
            for value, old, gradient in zip(values, [corrupt, *before], reversed(gradients), strict=True)
        )
        heads = torch.stack(products[::2]).unflatten(1, (self.ours.shape.heads, -1)).sum(-1)
        neurons = torch.stack(products[1::2])
        nodes = torch.cat([heads, neurons.sum(1, keepdim=True)], 1)
        return torch.cat([embedding.sum()[None], nodes.flatten(), neurons.flatten()])

    def scores(self, pairs: Sequence[Pair]) -> np.ndarray:
        shape = self.ours.shape
        work = Work("peer attribution", shape.layers * (STEPS + 1) * (12 * shape.d_model + 3 * shape.neurons), STEPS)
        sums = [total for _, total in in_batches(self.ours, pairs, work, self._score_batch)]
        return torch.stack(sums).sum(0).cpu().numpy() / len(pairs)

    def _patched(self, tokens: Tensor, masks: list[Tensor], before: list[Tensor]) -> Tensor:
        with self.traced.trace(tokens):
            for site, keep, old in zip(self.sites, masks, before, strict=True):
                site.input = torch.where(keep, site.input, old)
            logits = self.traced.output.logits.save()
        return logits  # noqa: RET504 (nnsight runs the block apart, so it cannot return)

    def _masks(self, circuit: Circuit) -> list[Tensor]:
        layers = zip(np.repeat(circuit.heads, self.ours.shape.d_head, 1), circuit.neurons, strict=True)
        return [torch.tensor(mask, device=self.ours.device) for layer in layers for mask in layer]

    def curve(self, pairs: Sequence[Pair], circuits: Sequence[Any]) -> np.ndarray:
        all_masks = [self._masks(circuit) for circuit in circuits]

        def compute(batch: Batch) -> Tensor:
            logits, before = self._record(batch.corrupt)
            runs = [logits, *(self._patched(batch.clean, masks, before) for masks in all_masks)]
            return torch.stack([self._metric(batch, run) for run in runs], 1)

        work = forward_work(self.ours, "peer patching", self.ours.shape.d_model + self.ours.shape.neurons)
        return per_pair(self.ours, pairs, work, compute).T

    def screen(self, pairs: Sequence[Pair]) -> np.ndarray:
        def compute(batch: Batch) -> Tensor:
            with self.traced.trace(batch.clean):
                logits = self.traced.output.logits.save()
            return self._metric(batch, logits)

        return per_pair(self.ours, pairs, forward_work(self.ours, "peer prediction"), compute)
