"""Pairs as tensors, batched by tokens. The only place that shifts positions for BOS."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from plmcircuits.errors import InputError
from plmcircuits.files.pairs import check_lengths
from plmcircuits.models.encoder import Encoder, Frame
from plmcircuits.models.tokens import MASK_TOKEN, PAD, TOKEN, tokenize
from plmcircuits.progress import progress
from plmcircuits.types import Pair

CPU_TOKENS = 800  # enough for efficient products, while the activations stay in the cache
GPU_TOKENS = 65_536  # larger batches are no faster
_GPU_SHARE = 0.5


@dataclass(frozen=True)
class Batch:
    clean: Tensor  # [batch, pos], masked
    corrupt: Tensor
    answer: Tensor  # [batch]
    foil: Tensor | None
    frame: Frame

    def metric(self, logits: Tensor) -> Tensor:
        """The answer's log-probability, or its logit minus the foil's, from [copies x batch, 1, vocab]."""
        scores = logits[:, 0].log_softmax(-1).unflatten(0, (-1, len(self.answer)))
        rows = torch.arange(len(self.answer), device=logits.device)
        metric = scores[:, rows, self.answer]
        return (metric if self.foil is None else metric - scores[:, rows, self.foil]).flatten()


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """A copy that does not make the host wait for the GPU."""
    tensor = torch.from_numpy(np.ascontiguousarray(array))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


def make_batch(model: Encoder, pairs: Sequence[Pair]) -> Batch:
    clean, corrupt = tokenize([p.clean for p in pairs]), tokenize([p.counterfactual for p in pairs])
    position = np.array([pair.position + 1 for pair in pairs])
    for tokens in (clean, corrupt):
        tokens[np.arange(len(pairs)), position] = MASK_TOKEN

    def send(values: np.ndarray | list[int]) -> Tensor:
        return to_device(np.asarray(values), model.device)

    foils = [TOKEN[pair.foil] for pair in pairs if pair.foil]
    keys = send(clean != PAD) if (clean == PAD).any() else None
    frame = model.frame(clean.shape[1], keys, send(position))
    answers = send([TOKEN[pair.answer] for pair in pairs])
    return Batch(send(clean), send(corrupt), answers, send(foils) if foils else None, frame)


@dataclass(frozen=True)
class Work:
    """A kind of batched work: the floats that it holds for each token, and how many copies of a pair it runs."""

    name: str
    floats: int
    copies: int = 1


def forward_work(model: Encoder, name: str, kept_per_layer: int = 0) -> Work:
    shape = model.shape
    return Work(name, 10 * shape.d_model + 4 * shape.neurons + shape.layers * kept_per_layer)


def _token_budget(model: Encoder, work: Work) -> int:
    if model.device.type != "cuda":
        return CPU_TOKENS // work.copies
    free, _ = torch.cuda.mem_get_info(model.device)
    cached = torch.cuda.memory_reserved(model.device) - torch.cuda.memory_allocated(model.device)
    return min(int(_GPU_SHARE * (free + cached) / (4 * work.floats)), GPU_TOKENS // work.copies)


def in_batches[T](
    model: Encoder, pairs: Sequence[Pair], work: Work, compute: Callable[[Batch], T]
) -> Iterator[tuple[list[int], T]]:
    """Yield (indices of the pairs, result) over batches of like length, longest first.

    A batch that runs out of GPU memory is halved and computed again, so `compute` must change no state.
    """
    check_lengths(pairs, model.max_residues, "An input")
    order = sorted(range(len(pairs)), key=lambda i: -len(pairs[i].clean))
    budget = model.batch_tokens.setdefault(work.name, _token_budget(model, work))
    done = 0
    with progress(None, work.name, "inputs", len(pairs)) as bar:
        while done < len(order):
            length = len(pairs[order[done]].clean) + 2
            indices = order[done : done + max(1, budget // length)]
            indices = [i for i in indices if len(pairs[i].clean) + 2 >= 0.9 * length]  # bounds the padding
            try:
                result = compute(make_batch(model, [pairs[i] for i in indices]))
            except torch.OutOfMemoryError:
                if len(indices) == 1:
                    raise InputError(
                        f"{work.name}: {pairs[indices[0]].id!r} ({length - 2} residues) alone does not fit in the "
                        "GPU's free memory. Use a larger or less busy GPU, or `precision: bfloat16`."
                    ) from None
                budget = model.batch_tokens[work.name] = len(indices) * length // 2
                continue
            yield indices, result
            done += len(indices)
            bar.update(len(indices))


def finite(values: Tensor, what: str) -> np.ndarray:
    """Bring results to the host, refusing any that cannot be ranked."""
    array = values.cpu().numpy()
    if not np.isfinite(array).all():
        raise InputError(f"Some {what} are not finite. Use `precision: float32`, and check the model's weights.")
    return array


def per_pair(model: Encoder, pairs: Sequence[Pair], work: Work, compute: Callable[[Batch], Tensor]) -> np.ndarray:
    """`compute`'s rows [batch, ...] for all pairs, in their order."""
    with torch.no_grad():
        indices, rows = zip(*in_batches(model, pairs, work, compute), strict=True)
    return finite(torch.cat(rows), "predictions").astype(float)[np.argsort(np.concatenate(indices))]
