"""Run the model to measure every head's features, or to draw its attention. Proteins run alone, without padding."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor
from torch.nn import functional

from plmcircuits.heads.features import FEATURES, LayerView, Protein
from plmcircuits.heads.lens import lens
from plmcircuits.models.batches import Batch, make_batch, to_device
from plmcircuits.models.encoder import Encoder
from plmcircuits.models.tokens import LETTERS
from plmcircuits.progress import progress
from plmcircuits.sequences.examples import Example

MAX_SIDE = 128


def _protein(example: Example, batch: Batch) -> Protein:
    [tokens], [corrupt], repeat = batch.clean, batch.corrupt, example.repeat
    partners = in_repeat = None
    if repeat:
        aligned, inside = np.zeros((len(tokens), len(tokens)), bool), np.zeros(len(tokens), bool)
        for position, others in repeat.partners.items():
            aligned[position + 1, [other + 1 for other in others]] = inside[position + 1] = True
        partners, in_repeat = to_device(aligned, tokens.device), to_device(inside, tokens.device)
    return Protein(tokens, example.pair.position + 1, tokens != corrupt, partners, in_repeat)


def layer_views(model: Encoder, example: Example) -> Iterator[LayerView]:
    batch = make_batch(model, [example.pair])
    protein, both = _protein(example, batch), model.embed(torch.cat([batch.clean, batch.corrupt]))
    _, trace = model.record(both, batch.frame.everywhere(), ("pattern", "head"), patterns=True)
    for layer in range(model.shape.layers):
        writes = model.head_writes(layer, trace["head", layer][0]).transpose(0, 1)
        clean, corrupt = trace["pattern", layer]
        yield LayerView(protein, clean, corrupt, writes, lens(model, writes[:, protein.mask]))


@torch.no_grad()
def describe_heads(model: Encoder, examples: Sequence[Example]) -> pd.DataFrame:
    """A row for each head and each feature that applies, with every protein weighted equally."""
    totals: dict[tuple[str, int], Tensor] = {}
    for example in progress(examples, "head features", "proteins"):
        for layer, view in enumerate(layer_views(model, example)):
            for name, feature in FEATURES.items():
                if (value := feature.measure(view)) is not None:
                    known = value.isfinite()
                    sum_and_count = torch.stack([value.where(known, 0), known]).double()
                    totals[name, layer] = totals.get((name, layer), 0) + sum_and_count
    counts = torch.tensor([sum(example.pair.clean.count(letter) for example in examples) for letter in LETTERS[:20]])
    return pd.DataFrame(
        {"component": f"a{layer}.h{head}", "layer": layer, "head": head, "feature": name, "value": value}
        | {"clustered": FEATURES[name].clustered}
        for (name, layer), (total, count) in totals.items()
        for head, value in enumerate(FEATURES[name].finish((total / count).cpu(), counts / counts.sum()).tolist())
    )


@torch.no_grad()
def attention_images(model: Encoder, example: Example) -> np.ndarray:
    """[layer, head, query, key], from 0 to 255. The square root keeps weak attention visible."""
    images = []
    for view in layer_views(model, example):
        pooled = functional.adaptive_max_pool2d(view.attention, min(view.attention.shape[-1], MAX_SIDE))
        images.append((255 * pooled.sqrt()).round().byte())
    return torch.stack(images).cpu().numpy()
