"""What the converters share: rewriting a family's weights into the encoder's plain form."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

type Weights = dict[str, Tensor]
type Affine = tuple[Tensor, Tensor | None]  # a weight and its bias


@dataclass(frozen=True)
class Conversion:
    """The encoder's weights, and the upstream model that they must agree with (tokens to logits)."""

    weights: Weights
    token_dropout: bool
    upstream: Callable[[Tensor], Tensor]


def affine(state: Weights, name: str) -> Affine:
    return state[f"{name}.weight"], state.get(f"{name}.bias")


def stored(name: str, linear: Affine) -> Weights:
    weight, bias = linear
    return {f"{name}.weight": weight.T.contiguous()} | ({} if bias is None else {f"{name}.bias": bias.clone()})


def after_norm(norm: Affine, linear: Affine) -> Affine:
    """The projection of a plain norm that equals `linear` of `norm`.

    Its rows are centred too. That changes no output, and spares the edge scores a term.
    """
    (gain, shift), (weight, bias) = norm, linear
    scaled = weight * gain
    bias = torch.zeros(len(weight)) if bias is None else bias
    return scaled - scaled.mean(1, keepdim=True), bias if shift is None else bias + weight @ shift


def pair_up(rows: Tensor, heads: int) -> Tensor:
    """Reorder each head's rows from (first halves, second halves) to rotary pairs side by side."""
    return rows.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2)


def attention_inputs(layer: int, heads: int, norm: Affine, q: Affine, k: Affine, v: Affine) -> Weights:
    weights = stored(f"{layer}.v", after_norm(norm, v))
    for name, (weight, bias) in (("q", q), ("k", k)):
        paired = pair_up(weight, heads), None if bias is None else pair_up(bias, heads)
        weights |= stored(f"{layer}.{name}", after_norm(norm, paired))
    return weights


def output_head(final_norm: Affine, dense: Affine, inner_norm: Affine, decoder: Affine) -> Weights:
    return stored("dense", after_norm(final_norm, dense)) | stored("decoder", after_norm(inner_norm, decoder))


def swiglu_stack(state: Weights, layers: int, heads: int) -> Weights:
    """The blocks of ESM-C and ESM-3, from ESM-3's key names. Both divide each sublayer by √(layers / 36)."""
    divisor = (layers / 36) ** 0.5
    d_head = len(state["transformer.norm.weight"]) // heads
    weights = {"frequencies": 1 / 10000 ** (torch.arange(0, d_head, 2) / d_head)}
    for layer in range(layers):
        block = f"transformer.blocks.{layer}"
        q, k, v = state[f"{block}.attn.layernorm_qkv.1.weight"].chunk(3)
        attention_norm, mlp_norm = (affine(state, f"{block}.attn.layernorm_qkv.0"), affine(state, f"{block}.ffn.0"))
        weights |= attention_inputs(layer, heads, attention_norm, (q, None), (k, None), (v, None))
        gains = [pair_up(state[f"{block}.attn.{part}_ln.weight"], heads) for part in "qk"]
        weights[f"{layer}.qk_gains"] = torch.stack(gains)
        for name, weight in zip(("gate", "up"), state[f"{block}.ffn.1.weight"].chunk(2), strict=True):
            weights |= stored(f"{layer}.{name}", after_norm(mlp_norm, (weight, None)))
        for name, key in (("out", "attn.out_proj"), ("down", "ffn.3")):
            weights |= stored(f"{layer}.{name}", (state[f"{block}.{key}.weight"] / divisor, None))
    return weights
