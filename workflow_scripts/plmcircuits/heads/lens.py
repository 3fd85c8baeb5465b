"""The logit lens: which residue a vector points to, read through the model's own output head."""

from collections.abc import Sequence

import pandas as pd
import torch
from torch import Tensor

from plmcircuits.models.batches import Batch, forward_work, in_batches
from plmcircuits.models.encoder import Encoder, Site
from plmcircuits.models.tokens import FIRST_LETTER, LETTERS
from plmcircuits.types import Pair


def lens(model: Encoder, vectors: Tensor) -> Tensor:
    """Probabilities over the 27 letters. The final norm discards a vector's size."""
    return model.unembed(vectors)[..., FIRST_LETTER : FIRST_LETTER + len(LETTERS)].softmax(-1)


def _totals(model: Encoder, batch: Batch) -> Tensor:
    """[2, layer x (heads, MLP, residual)]: the answer's summed probability, and how often it comes first."""
    vectors = []

    def keep(site: Site, layer: int, value: Tensor) -> Tensor:
        if site in ("head", "mlp_out", "residual"):
            at_mask = value if layer == model.shape.layers - 1 else batch.frame.pick(value)
            vectors.append(model.head_writes(layer, at_mask[:, 0]) if site == "head" else at_mask)
        return value

    model.run(model.embed(batch.clean), batch.frame, keep)
    probabilities, answer = lens(model, torch.cat(vectors, 1)), batch.answer[:, None] - FIRST_LETTER
    of_answer = probabilities.take_along_dim(answer[..., None], -1)[..., 0]
    return torch.stack([of_answer, probabilities.argmax(-1) == answer]).sum(1)


@torch.no_grad()
def read_lens(model: Encoder, pairs: Sequence[Pair]) -> pd.DataFrame:
    """The lens at the mask, of each head and MLP on its own and of the stream after each layer."""
    batches = in_batches(model, pairs, forward_work(model, "logit lens"), lambda batch: _totals(model, batch))
    probability, accuracy = (sum((total.double() for _, total in batches), torch.tensor(0.0)) / len(pairs)).tolist()
    names = [
        (name, layer)
        for layer in range(model.shape.layers)
        for name in (*(f"a{layer}.h{head}" for head in range(model.shape.heads)), f"m{layer}", f"residual{layer}")
    ]
    return pd.DataFrame(names, columns=["component", "layer"]).assign(probability=probability, accuracy=accuracy)
