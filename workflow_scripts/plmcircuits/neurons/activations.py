"""Chosen neurons' activations on the clean inputs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from plmcircuits.models.batches import Batch, forward_work, in_batches, to_device
from plmcircuits.models.encoder import Encoder, Site
from plmcircuits.types import Pair


@torch.no_grad()
def neuron_activations(model: Encoder, pairs: Sequence[Pair], neurons: np.ndarray) -> Tensor:
    """[neuron, token] on the host, for (layer, neuron) rows sorted by layer. Tokens run pair after pair, unpadded."""
    wanted = [to_device(neurons[neurons[:, 0] == layer, 1], model.device) for layer in range(model.shape.layers)]

    def compute(batch: Batch) -> Tensor:
        kept = []

        def keep(site: Site, layer: int, value: Tensor) -> Tensor:
            if site == "neuron":
                kept.append(value[..., wanted[layer]])
            return value

        model.run(model.embed(batch.clean), batch.frame.everywhere(), keep)
        return torch.cat(kept, -1).cpu()

    starts = np.cumsum([0, *(len(pair.clean) + 2 for pair in pairs)])
    activations = torch.empty(len(neurons), starts[-1])
    work = forward_work(model, "activations", 2 * len(neurons) // model.shape.layers)
    for indices, values in in_batches(model, pairs, work, compute):
        for index, rows in zip(indices, values, strict=True):
            activations[:, starts[index] : starts[index + 1]] = rows[: starts[index + 1] - starts[index]].T
    return activations
