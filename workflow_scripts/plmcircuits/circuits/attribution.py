"""Integrated-gradients attribution of nodes, neurons (AP-IG) and edges (EAP-IG), from one backward pass.

With e the clean and ê the counterfactual embedding, the model runs on ê + (k/m)(e − ê) for k = 1..m. A
component's score is (its clean output − its counterfactual output) · (the mean gradient of the metric), summed
over positions. Positive means that the clean output helps the answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from plmcircuits.circuits.edge_scores import EdgeScorer
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.batches import Batch, Work, finite, in_batches
from plmcircuits.models.encoder import Encoder, Site, Trace
from plmcircuits.types import Pair

STEPS_PER_PASS = 5  # more steps take more passes, not more memory


@dataclass(frozen=True)
class Scores:
    """Means over the pairs: `nodes` [source], `neurons` [layer, neuron] and, if asked for, `edges` [source, slot]."""

    nodes: np.ndarray
    neurons: np.ndarray
    edges: np.ndarray | None

    def of_level(self, level: str, graph: Graph) -> np.ndarray:
        """Flat, in the order of `graph.names(level)`."""
        if level != "edges":
            return self.nodes if level == "nodes" else self.neurons.ravel()
        assert self.edges is not None
        return self.edges[graph.edges]


def _changes_times_gradients(
    model: Encoder, batch: Batch, steps: int, scorer: EdgeScorer | None, over: tuple[int, ...]
) -> dict[tuple[str, int], Tensor]:
    """Σ_k change × gradient for the input, heads and neurons, summed over the axes `over` of [batch, pos]."""
    size = len(batch.answer)
    clean, corrupt = model.embed(batch.clean), model.embed(batch.corrupt)
    with torch.no_grad():
        _, before = model.record(corrupt, batch.frame, ("head", "neuron"))
    changes: Trace = {}
    totals: dict[tuple[str, int], Tensor] = {}

    def collect(key: tuple[str, int], change: Tensor, gradient: Tensor) -> None:
        product = (gradient.unflatten(0, (-1, size)).sum(0) * change).sum(over)
        totals[key] = totals[key] + product if key in totals else product

    def tap(site: Site, layer: int, value: Tensor) -> Tensor:
        if site in ("head", "neuron"):
            if (site, layer) not in changes:  # the first rows of the first pass are the clean run
                changes[site, layer] = value.detach()[:size] - before.pop((site, layer))
            value.register_hook(partial(collect, (site, layer), changes[site, layer]))
        return scorer.tap(site, layer, value) if scorer else value

    for first in range(steps, 0, -STEPS_PER_PASS):
        shares = torch.arange(first, max(first - STEPS_PER_PASS, 0), -1, device=model.device) / steps
        path = torch.lerp(corrupt, clean, shares[:, None, None, None]).flatten(0, 1).requires_grad_()
        metric = batch.metric(model.run(path, batch.frame.repeat(len(shares)), tap))
        if scorer and first == steps:
            scorer.set_changes(clean - corrupt, changes)
        collect(("input", 0), clean - corrupt, torch.autograd.grad(metric.sum(), path)[0])
    return totals


def score_batch(model: Encoder, batch: Batch, steps: int, edges: bool) -> list[Tensor]:
    """The batch's summed scores of nodes, neurons and, if asked for, edges."""
    scorer = EdgeScorer(model, batch) if edges else None
    with torch.enable_grad():
        totals = _changes_times_gradients(model, batch, steps, scorer, over=(0, 1))
    layers = range(model.shape.layers)
    heads = torch.stack([totals["head", layer] for layer in layers]).sum(-1)
    neurons = torch.stack([totals["neuron", layer] for layer in layers])
    by_layer = torch.cat([heads, neurons.sum(-1, keepdim=True)], 1)
    nodes = torch.cat([totals["input", 0].sum()[None], by_layer.flatten()])
    return [part / steps for part in (nodes, neurons, *([scorer.scores] if scorer else []))]


def _work(model: Encoder, steps: int, edges: bool) -> Work:
    shape, copies = model.shape, min(steps, STEPS_PER_PASS)
    per_layer = (copies + 1) * (12 * shape.d_model + 3 * shape.neurons) + edges * (shape.heads + 1) * shape.d_model
    return Work("attribution", shape.layers * per_layer + edges * 4 * shape.heads * shape.d_model, copies)


def attribute(model: Encoder, pairs: Sequence[Pair], steps: int, edges: bool = False) -> Scores:
    totals: list[Tensor] = []
    compute = partial(score_batch, model, steps=steps, edges=edges)
    for _, parts in in_batches(model, pairs, _work(model, steps, edges), compute):
        totals = [t.add_(p) for t, p in zip(totals, parts, strict=True)] if totals else [p.double() for p in parts]
    nodes, neurons, *rest = (finite(total / len(pairs), "attribution scores") for total in totals)
    return Scores(nodes, neurons, rest[0] if rest else None)


def attribute_positions(model: Encoder, pair: Pair, steps: int) -> dict[str, np.ndarray]:
    """One pair's scores by residue: of the input, of all heads together, and of all MLPs together."""

    def compute(batch: Batch) -> Tensor:
        with torch.enable_grad():
            totals = _changes_times_gradients(model, batch, steps, None, over=(0,))
        rows = torch.zeros(3, batch.clean.shape[1], device=model.device)
        for (site, layer), total in totals.items():
            is_trimmed = site != "input" and layer == model.shape.layers - 1
            where = batch.frame.position if is_trimmed else slice(None)
            rows[("input", "head", "neuron").index(site), where] += total.flatten(1).sum(1)
        return rows[:, 1:-1] / steps

    [(_, rows)] = in_batches(model, [pair], _work(model, steps, False), compute)
    return dict(zip(("input", "heads", "mlps"), finite(rows, "attribution scores"), strict=True))
