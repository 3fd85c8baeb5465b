"""What the model says at the masked position."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from plmcircuits.models.batches import Batch, forward_work, per_pair
from plmcircuits.models.encoder import Encoder
from plmcircuits.types import Pair


class Predictions(NamedTuple):
    """One value a pair. `correct` means that the answer is the top token or, given a foil, that it beats it."""

    metric: np.ndarray
    log_prob: np.ndarray
    correct: np.ndarray


def predict(model: Encoder, pairs: Sequence[Pair]) -> Predictions:
    """Predictions on the clean inputs."""

    def compute(batch: Batch) -> Tensor:
        logits = model.run(model.embed(batch.clean), batch.frame)
        metric = batch.metric(logits)
        correct = logits[:, 0].argmax(-1) == batch.answer if batch.foil is None else metric > 0
        return torch.stack([metric, replace(batch, foil=None).metric(logits), correct], 1)

    rows = per_pair(model, pairs, forward_work(model, "prediction"), compute) if pairs else np.empty((0, 3))
    return Predictions(rows[:, 0], rows[:, 1], rows[:, 2] > 0)


def predict_on(model: Encoder, pairs: Sequence[Pair], sequences: Sequence[str | None]) -> Predictions:
    """Predictions with other sequences in place of the clean ones. NaN, and not correct, where there is none."""
    given = [replace(p, clean=s, counterfactual=s) for p, s in zip(pairs, sequences, strict=True) if s]
    present = np.array([bool(sequence) for sequence in sequences], dtype=bool)
    result = Predictions(np.full(len(pairs), np.nan), np.full(len(pairs), np.nan), np.zeros(len(pairs), bool))
    for column, values in zip(result, predict(model, given), strict=True):
        column[present] = values
    return result
