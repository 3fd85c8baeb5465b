"""An encoder's head outputs, pooled: over a whole protein, or at a masked position."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from plmcircuits.models.batches import Batch, forward_work, per_pair
from plmcircuits.models.encoder import Encoder, Site
from plmcircuits.models.tokens import BOS, EOS, PAD
from plmcircuits.types import Pair


def _pooled(model: Encoder, pairs: Sequence[Pair], masked: bool) -> np.ndarray:
    def compute(batch: Batch) -> Tensor:
        assert batch.frame.position is not None
        at = batch.frame.position[:, None]
        if masked:
            tokens, read = batch.clean, torch.zeros_like(batch.clean, dtype=torch.bool).scatter(1, at, True)
        else:
            tokens = batch.clean.scatter(1, at, batch.answer[:, None])  # a batch comes with one residue masked
            read = (tokens != BOS) & (tokens != EOS) & (tokens != PAD)
        layers = []

        def keep(site: Site, _: int, value: Tensor) -> Tensor:
            if site == "head":
                layers.append(torch.einsum("bp,bphd->bhd", read / read.sum(1, keepdim=True), value.float()))
            return value

        model.run(model.embed(tokens), batch.frame.everywhere(), keep)
        return torch.stack(layers, 1)

    return per_pair(model, pairs, forward_work(model, "pooling"), compute).astype(np.float32)


def mean_heads(model: Encoder, ids: Sequence[str], sequences: Sequence[str]) -> np.ndarray:
    """[protein, layer, head, d_head]: the mean over the residues, with nothing masked."""
    return _pooled(model, [Pair(name, s, s, 0, s[0]) for name, s in zip(ids, sequences, strict=True)], masked=False)


def masked_heads(model: Encoder, pairs: Sequence[Pair]) -> np.ndarray:
    """[pair, layer, head, d_head] at the masked position of the clean input."""
    return _pooled(model, pairs, masked=True)
