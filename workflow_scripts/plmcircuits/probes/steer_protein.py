"""Steer an encoder's masked prediction toward some residues, or toward those that a class is rich in."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from plmcircuits.amino_acids import STANDARD
from plmcircuits.errors import InputError
from plmcircuits.models.batches import finite, make_batch, to_device
from plmcircuits.models.encoder import Encoder, Site
from plmcircuits.models.tokens import TOKEN
from plmcircuits.probes import ipa, steering
from plmcircuits.probes.baselines import composition
from plmcircuits.probes.probe import flat_heads
from plmcircuits.probes.protein_heads import masked_heads
from plmcircuits.types import Pair

_BATCH = 16


def windows(items: pd.DataFrame, letters: str, count: int, length: int, rng: np.random.Generator) -> list[Pair]:
    """Up to `count` stretches of the proteins, each around a masked residue that is one of the `letters`."""
    sequences = items["content"].tolist()
    sites = [(i, p) for i, sequence in enumerate(sequences) for p, letter in enumerate(sequence) if letter in letters]
    if not sites:
        raise InputError(f"Too few proteins with any of the residues {letters} to steer on. Add proteins to the table.")
    pairs = []
    for protein, position in (sites[i] for i in rng.permutation(len(sites))[:count]):
        sequence = sequences[protein]
        start = max(0, min(position - length // 2, len(sequence) - length))
        stretch = sequence[start : start + length]
        pairs.append(Pair(items["item"].iloc[protein], stretch, stretch, position - start, sequence[position]))
    return pairs


def _pushed(model: Encoder, pairs: Sequence[Pair], added: np.ndarray) -> Tensor:
    batch = make_batch(model, pairs)
    pushes = to_device(added, model.device).unflatten(1, (model.shape.layers, -1))
    rows, position = torch.arange(len(pairs), device=model.device), batch.frame.position
    assert position is not None

    def push(site: Site, layer: int, value: Tensor) -> Tensor:
        if site != "head":
            return value
        return value.index_put((rows, position), value[rows, position] + pushes[:, layer].to(value))

    return model.run(model.embed(batch.clean), batch.frame.everywhere(), push)[rows, position].softmax(-1)


def pushed_probabilities(model: Encoder, pairs: Sequence[Pair], added: np.ndarray) -> np.ndarray:
    """[pair, token] at the masked position, with `added` [pair, head, d_head] added to the heads there."""
    parts = [_pushed(model, pairs[i : i + _BATCH], added[i : i + _BATCH]) for i in range(0, len(pairs), _BATCH)]
    return finite(torch.cat(parts), "predictions")


def _trial(model: Encoder, prompts: Sequence[Pair], letters: str, positive: np.ndarray) -> steering.Trial:
    """Patching takes each prompt's reference from another of the positive examples."""
    reference = positive[np.arange(len(prompts)) % len(positive)]
    wanted, answers = [TOKEN[letter] for letter in letters], [TOKEN[pair.answer] for pair in prompts]

    def run(conditions: Sequence[steering.Condition]) -> list[steering.Outcome]:
        predictions = (pushed_probabilities(model, prompts, condition.push(reference)) for condition in conditions)
        return [
            steering.Outcome(float(p[:, wanted].sum(1).mean()), float(p[np.arange(len(p)), answers].mean()))
            for p in predictions
        ]

    return run


def steer(
    model: Encoder, items: pd.DataFrame, target: str, settings: Mapping[str, Any], rng: np.random.Generator
) -> list[dict[str, Any]]:
    """Rows of `steering`. The vectors come from the training proteins, and the prompts from the test ones."""

    def draw(proteins: pd.DataFrame, letters: str, count: int) -> list[Pair]:
        return windows(proteins, letters, count, min(settings["window"], model.max_residues), rng)

    train, test = items[items["split"] == "train"], items[(items["split"] == "test") & (items["label"] != target)]
    if (members := train["label"] == target).any():
        origin = train["label"] == settings["steer_from"] if settings["steer_from"] else ~members
        own, other = (composition(train["content"][side].tolist()).mean(0) for side in (members, origin))
        letters = "".join(np.array(list(STANDARD))[own > other])
        sides = [(train[members], STANDARD), (train[origin], STANDARD)]
    else:
        letters = "".join(dict.fromkeys(target))
        sides = [(train, letters), (train, "".join(letter for letter in STANDARD if letter not in letters))]
    positive, negative = (flat_heads(masked_heads(model, draw(*side, settings["examples"]))) for side in sides)
    difference = positive.mean(0) - negative.mean(0)
    scores = ipa.contrastive_influence(positive, negative, difference)
    arms = steering.arms(scores, difference, settings["head_share"], rng)

    chooses = test["group_id"].isin(rng.permutation(test["group_id"].unique().tolist())[::2])
    trials = (_trial(model, draw(test[s], STANDARD, settings["masks"]), letters, positive) for s in (chooses, ~chooses))
    return steering.dose_rows(arms, settings["strengths"], *trials)
