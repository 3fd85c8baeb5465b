"""The exact AUROC (Mann-Whitney, ties counting a half) of many neurons for many concepts, from one sort a neuron."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from plmcircuits.models.batches import to_device
from plmcircuits.sequences.concepts import IGNORED, MEMBER

_CELLS = 2**22  # bounds each temporary array


@dataclass(frozen=True)
class Matches:
    """[neuron, concept]. `positive` says that more of the concept's tokens are above zero than below."""

    auroc: np.ndarray
    positive: np.ndarray


def _sum_over_members(values: Tensor, members: Tensor) -> Tensor:
    """[neuron, token] by [concept, token], in float64, where sums of ranks are exact."""
    step = max(_CELLS // len(members), 1)
    parts = (v.double() @ m.double().T for v, m in zip(values.split(step, 1), members.split(step, 1), strict=True))
    return sum(parts, values.new_zeros((), dtype=torch.float64))


def match(activations: Tensor, labels: np.ndarray, device: torch.device) -> Matches:
    """From activations [neuron, token] and labels [concept, token]. NaN where a class is empty."""
    sharing: dict[bytes, list[int]] = {}  # concepts that ignore the same tokens have the same ranks
    for index, row in enumerate(labels):
        sharing.setdefault(np.packbits(row == IGNORED).tobytes(), []).append(index)
    groups = [
        (to_device(labels[i[0]] != IGNORED, device), to_device(labels[i] == MEMBER, device)) for i in sharing.values()
    ]
    aurocs, signs = [], []
    for chunk in activations.split(max(_CELLS // max(activations.shape[1], 1), 1)):
        values = chunk.to(device)
        ordered, order = values.sort()
        tie_start, tie_end = (torch.searchsorted(ordered, ordered, side=side) for side in ("left", "right"))
        columns = []
        for counted, members in groups:
            below = torch.nn.functional.pad(counted[order].cumsum(1), (1, 0))
            twice_ranks = below.gather(1, tie_start) + below.gather(1, tie_end) + 1
            rank_sums = _sum_over_members(torch.empty_like(order).scatter_(1, order, twice_ranks), members) / 2
            n = members.sum(1).double()
            columns.append((rank_sums - n * (n + 1) / 2) / (n * (counted.sum() - n)))
        aurocs.append(torch.cat(columns, 1))
        signs.append(torch.cat([_sum_over_members(values.sign(), members) > 0 for _, members in groups], 1))
    back = np.argsort(np.concatenate(list(sharing.values())))
    return Matches(*(torch.cat(parts).cpu().numpy()[:, back] for parts in (aurocs, signs)))
