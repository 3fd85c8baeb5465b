"""One pre-norm rotary encoder for ESM-2, ESM-C and ESM-3's sequence track.

The converters fold each LayerNorm's gain and bias, and the residual divisor, into the neighbouring weights.
So every norm here is plain, and what a sublayer returns is what it adds to the residual stream.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from plmcircuits.models.tokens import MASK_TOKEN, PAD
from plmcircuits.types import Shape

type Site = Literal[
    "attention_in",  # the residual stream before the layer
    "q",  # the projections, before any query/key norm and the rotation
    "k",
    "v",
    "pattern",  # [batch, head, query, key], only when asked for
    "head",  # [batch, pos, head, d_head], before the output projection
    "attention_out",
    "mlp_in",
    "neuron",  # [batch, pos, neuron], after the activation
    "mlp_out",
    "residual",  # the residual stream after the layer
]
type Tap = Callable[[Site, int, Tensor], Tensor]  # (site, layer, value) -> the value to continue with
type Trace = dict[tuple[Site, int], Tensor]

EPSILON = 1e-5
_TRAINING_MASK_RATE = 0.15 * 0.8


def norm(x: Tensor) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], eps=EPSILON)


@dataclass(frozen=True)
class Linear:
    """A projection that computes in its weight's precision and returns float32."""

    weight: Tensor  # [out, in]
    bias: Tensor | None = None

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x.to(self.weight.dtype), self.weight, self.bias).float()

    def rows(self, index: Tensor) -> "Linear":
        """The projection to some outputs only."""
        bias = None if self.bias is None else self.bias.index_select(0, index)
        return Linear(self.weight.index_select(0, index), bias)

    def columns(self, index: Tensor) -> "Linear":
        """The effect of a change in some inputs only, so without the bias."""
        return Linear(self.weight.T.index_select(0, index).T)


@dataclass(frozen=True)
class Frame:
    """Where a batch's tokens lie. With a `position`, only that token's result is computed."""

    rotation: Tensor  # [pos, 1, d_head / 2], complex
    keys: Tensor | None  # [batch, 1, 1, pos], False at padding
    position: Tensor | None  # [batch]

    def everywhere(self) -> "Frame":
        return replace(self, position=None)

    def pick(self, x: Tensor) -> Tensor:
        """[batch, pos, ...] to [batch, 1, ...] at the position."""
        if self.position is None:
            return x
        return x[torch.arange(len(x), device=x.device), self.position].unsqueeze(1)

    def repeat(self, times: int) -> "Frame":
        keys = None if self.keys is None else self.keys.repeat(times, 1, 1, 1)
        return Frame(self.rotation, keys, None if self.position is None else self.position.repeat(times))


def _rotate(x: Tensor, rotation: Tensor) -> Tensor:
    """Rotary positions as one complex product: the converters put each rotated pair side by side."""
    return torch.view_as_real(torch.view_as_complex(x.unflatten(-1, (-1, 2))) * rotation).flatten(-2)


@dataclass(frozen=True)
class Block:
    q: Linear
    k: Linear
    v: Linear
    out: Linear
    up: Linear
    down: Linear
    gate: Linear | None  # SwiGLU if present, else GELU
    qk_gains: Tensor | None  # [2, d_model], of a LayerNorm that spans all heads

    def norm_qk(self, q: Tensor, k: Tensor) -> tuple[Tensor, Tensor]:
        if self.qk_gains is None:
            return q, k
        width = q.shape[-1:]
        return (
            functional.layer_norm(q, width, self.qk_gains[0], eps=EPSILON),
            functional.layer_norm(k, width, self.qk_gains[1], eps=EPSILON),
        )

    def attend(
        self, q: Tensor, k: Tensor, v: Tensor, frame: Frame, on_pattern: Callable[[Tensor], Tensor] | None = None
    ) -> Tensor:
        """The outputs [batch, pos, head, d_head] of however many heads the projections hold."""
        d_head = 2 * frame.rotation.shape[-1]
        q, k, v = (x.unflatten(-1, (-1, d_head)) for x in (q, k, v))
        at_queries = frame.rotation if frame.position is None else frame.rotation[frame.position, None]
        q, k = _rotate(q, at_queries), _rotate(k, frame.rotation)
        if on_pattern is None:
            q, k, v = (x.transpose(1, 2).to(self.v.weight.dtype) for x in (q, k, v))
            return functional.scaled_dot_product_attention(q, k, v, frame.keys).transpose(1, 2).float()
        scores = torch.einsum("bqhd,bkhd->bhqk", q, k) / d_head**0.5
        if frame.keys is not None:
            scores = scores.masked_fill(~frame.keys, -torch.inf)
        return torch.einsum("bhqk,bkhd->bqhd", on_pattern(scores.softmax(-1)), v)

    def activate(self, normed: Tensor, neurons: Tensor | None = None) -> Tensor:
        """The activations of all neurons, or of those listed."""
        up = (self.up if neurons is None else self.up.rows(neurons))(normed)
        if self.gate is None:
            return functional.gelu(up)
        return functional.silu((self.gate if neurons is None else self.gate.rows(neurons))(normed)) * up


def _pass(site: Site, layer: int, value: Tensor) -> Tensor:
    return value


@dataclass(frozen=True, repr=False)
class Encoder:
    """A frozen model. Its one changing part, `batch_tokens`, notes the batch size that each kind of work used."""

    shape: Shape
    embedding: Tensor
    frequencies: Tensor
    blocks: list[Block]
    head: tuple[Linear, Linear]
    token_dropout: bool
    max_residues: int
    batch_tokens: dict[str, int] = field(default_factory=dict)

    @classmethod
    def from_weights(
        cls, weights: Mapping[str, Tensor], token_dropout: bool, max_residues: int, dtype: torch.dtype = torch.float32
    ) -> "Encoder":
        """Only the blocks' projections take `dtype`. The residual stream and the output head stay float32."""

        def linear(name: str, dtype: torch.dtype = dtype) -> Linear:
            bias = weights.get(f"{name}.bias")
            # Stored input by input, which is the faster layout for the product and for `columns`.
            return Linear(weights[f"{name}.weight"].to(dtype).T, None if bias is None else bias.to(dtype))

        blocks = [
            Block(
                **{part: linear(f"{i}.{part}") for part in ("q", "k", "v", "out", "up", "down")},
                gate=linear(f"{i}.gate") if f"{i}.gate.weight" in weights else None,
                qk_gains=weights.get(f"{i}.qk_gains"),
            )
            for i in range(sum(name.endswith(".q.weight") for name in weights))
        ]
        neurons, width = blocks[0].up.weight.shape
        shape = Shape(len(blocks), width // (2 * len(weights["frequencies"])), width, neurons)
        head = linear("dense", torch.float32), linear("decoder", torch.float32)
        return cls(shape, weights["embedding"], weights["frequencies"], blocks, head, token_dropout, max_residues)

    def __repr__(self) -> str:
        return f"Encoder({self.shape}, device={self.device})"

    @property
    def device(self) -> torch.device:
        return self.embedding.device

    def frame(self, length: int, keys: Tensor | None = None, position: Tensor | None = None) -> Frame:
        """The frame of `length` tokens, of which `keys` [batch, pos] marks the real ones if some are padding."""
        angles = torch.arange(length, device=self.device)[:, None, None] * self.frequencies
        rotation = torch.complex(angles.cos(), angles.sin())
        return Frame(rotation, None if keys is None else keys[:, None, None], position)

    def frame_at(self, layer: int, frame: Frame) -> Frame:
        """Only the last layer can skip the other positions, since nothing reads them afterwards."""
        return frame if layer == self.shape.layers - 1 else frame.everywhere()

    def embed(self, tokens: Tensor) -> Tensor:
        x = self.embedding[tokens]
        if not self.token_dropout:
            return x
        # ESM-2 zeroes the masks and rescales every other position, at inference too.
        masks = tokens == MASK_TOKEN
        rate = masks.sum(-1, keepdim=True) / (tokens != PAD).sum(-1, keepdim=True)
        return x * (~masks * (1 - _TRAINING_MASK_RATE) / (1 - rate)).unsqueeze(-1)

    def run(self, x: Tensor, frame: Frame, tap: Tap = _pass, patterns: bool = False) -> Tensor:
        """Logits [batch, pos, vocab] of the embedded input `x`. With a position in the frame, pos is 1."""
        for layer in range(self.shape.layers):
            x = self._layer(layer, x, self.frame_at(layer, frame), tap, patterns)
        return self.unembed(x)

    def _layer(self, layer: int, x: Tensor, frame: Frame, tap: Tap, patterns: bool) -> Tensor:
        block = self.blocks[layer]
        normed = norm(tap("attention_in", layer, x))
        q, k = block.norm_qk(tap("q", layer, block.q(frame.pick(normed))), tap("k", layer, block.k(normed)))
        on_pattern = (lambda pattern: tap("pattern", layer, pattern)) if patterns else None
        heads = tap("head", layer, block.attend(q, k, tap("v", layer, block.v(normed)), frame, on_pattern))
        x = frame.pick(x) + tap("attention_out", layer, block.out(heads.flatten(2)))
        neurons = tap("neuron", layer, block.activate(norm(tap("mlp_in", layer, x))))
        return tap("residual", layer, x + tap("mlp_out", layer, block.down(neurons)))

    def record(self, x: Tensor, frame: Frame, sites: Collection[Site], patterns: bool = False) -> tuple[Tensor, Trace]:
        """The logits, and every layer's values at `sites`."""
        trace: Trace = {}

        def keep(site: Site, layer: int, value: Tensor) -> Tensor:
            if site in sites:
                trace[site, layer] = value
            return value

        return self.run(x, frame, keep, patterns), trace

    def unembed(self, residual: Tensor) -> Tensor:
        dense, decoder = self.head
        return decoder(norm(functional.gelu(dense(norm(residual)))))

    def head_projections(self, layer: int) -> Tensor:
        """[head, d_head, d_model]: what turns each head's output into its addition to the residual stream."""
        return self.blocks[layer].out.weight.T.unflatten(0, (self.shape.heads, -1)).float()

    def head_writes(self, layer: int, heads: Tensor) -> Tensor:
        """[..., head, d_head] to [..., head, d_model]."""
        return torch.einsum("...hk,hkd->...hd", heads, self.head_projections(layer))
