"""Attention-head features (the paper's Table 7, as its code computes them). Add one to FEATURES.

Indices here count tokens: BOS is 0 and the residues are 1 to L. A feature gives one value a head for one
protein, or None where it does not apply. NaN entries are left out of the mean over proteins.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from plmcircuits.models.tokens import FIRST_LETTER, LETTERS

_STANDARD = 20  # the vocabulary lists them first
_UNIFORM = 1 / 64


@dataclass(frozen=True)
class Protein:
    """One input, as tensors over its tokens."""

    tokens: Tensor
    mask: int
    edited: Tensor  # where the counterfactual differs
    partners: Tensor | None  # [token, token]: aligned positions of a repeat
    in_repeat: Tensor | None

    @cached_property
    def letters(self) -> Tensor:
        """[token, letter], one-hot. A special token's row is zero."""
        return (self.tokens[:, None] == FIRST_LETTER + torch.arange(len(LETTERS), device=self.tokens.device)).float()


@dataclass(frozen=True)
class LayerView:
    protein: Protein
    attention: Tensor  # [head, query, key], on the clean input
    counterfactual: Tensor  # the same on the counterfactual
    writes: Tensor  # [head, token, d_model]
    lens: Tensor  # [head, letter]: the logit lens of each head's output at the mask

    @property
    def from_residues(self) -> Tensor:
        return self.attention[:, 1:-1]


def _mean_where(values: Tensor, where: Tensor) -> Tensor:
    return (values * where).sum(-1) / where.sum()


def _entropy(p: Tensor) -> Tensor:
    return -torch.xlogy(p, p).sum(-1)


def copying(view: LayerView) -> Tensor:
    """How much of what a head promotes, among the input's letters, is the letter that it attends to most."""
    letters, excess = view.protein.letters, (view.lens - _UNIFORM).clamp(min=0)
    attended = letters[view.attention[:, view.protein.mask].argmax(-1)]
    return ((excess * attended).sum(-1) / (excess * letters.amax(0)).sum(-1)).nan_to_num(0)


def matching(view: LayerView) -> Tensor | None:
    """The mean attention from a position of the repeat to its partner."""
    if (partners := view.protein.partners) is None:
        return None
    return _mean_where((view.attention * partners).sum(-1), partners.any(-1))


def induction(view: LayerView) -> Tensor | None:
    matched = matching(view)
    return None if matched is None else (copying(view) + matched) / 2


def relative_position(view: LayerView) -> Tensor:
    tokens = view.attention.shape[-1]
    offsets = view.from_residues.argmax(-1) - torch.arange(1, tokens - 1, device=view.attention.device)
    return 1 - (offsets / tokens).std(-1, correction=0)


def attention_by_residue(view: LayerView) -> Tensor:
    """[head, residue]: the attention that each amino acid gets, NaN for one that the protein lacks."""
    letters = view.protein.letters[:, :_STANDARD]
    return (view.from_residues.mean(1) @ letters).masked_fill(letters.sum(0) == 0, torch.nan)


def distance_from_composition(by_residue: Tensor, frequencies: Tensor) -> Tensor:
    """The root of the Jensen-Shannon divergence, in bits."""
    p = by_residue.nan_to_num(0) / by_residue.nansum(-1, keepdim=True)
    divergence = _entropy((p + frequencies) / 2) - (_entropy(p) + _entropy(frequencies)) / 2
    return (divergence / math.log(2)).clamp(min=0).sqrt()


def repeat_focus(view: LayerView) -> Tensor | None:
    """The log ratio of the peak attention from inside the repeat to that from outside."""
    if view.protein.in_repeat is None:
        return None
    peaks, inside = view.from_residues[..., 1:-1].amax(-1), view.protein.in_repeat[1:-1]
    return (_mean_where(peaks, inside) + 1e-9).log() - (_mean_where(peaks, ~inside) + 1e-9).log()


def bos_eos_attention(view: LayerView) -> Tensor:
    return (view.from_residues[..., 0] + view.from_residues[..., -1]).mean(-1) / 2


def attention_entropy(view: LayerView) -> Tensor:
    return _entropy(view.from_residues).mean(-1) / math.log(view.attention.shape[-1])


def context_sensitivity(view: LayerView) -> Tensor:
    """KL(clean ‖ counterfactual), averaged over all queries."""
    clean, corrupt = view.attention.clamp(min=1e-12), view.counterfactual.clamp(min=1e-12)
    return (clean * (clean / corrupt).log()).sum(-1).mean(-1)


def residual_contribution(view: LayerView) -> Tensor:
    """A head's output relative to its layer's, over the repeat or else over all residues."""
    shares = view.writes.norm(dim=-1) / view.writes.sum(0).norm(dim=-1)
    inside = view.protein.in_repeat
    return shares[:, 1:-1].mean(-1) if inside is None else _mean_where(shares, inside)


def vocabulary_entropy(view: LayerView) -> Tensor:
    return _entropy(view.lens) / math.log(len(LETTERS))


def aligned_attention(view: LayerView) -> Tensor | None:
    """The attention from the mask to its partner."""
    partners, mask = view.protein.partners, view.protein.mask
    return None if partners is None else (view.attention[:, mask] * partners[mask]).sum(-1)


def edit_attention(view: LayerView) -> Tensor:
    """The attention from the mask to the positions that the counterfactual changes."""
    return (view.attention[:, view.protein.mask] * view.protein.edited).sum(-1)


@dataclass(frozen=True)
class Feature:
    """`finish` turns the mean over proteins, and their residue frequencies, into one value a head."""

    measure: Callable[[LayerView], Tensor | None]
    finish: Callable[[Tensor, Tensor], Tensor] = lambda mean, _: mean
    clustered: bool = True


FEATURES = {
    "induction": Feature(induction),
    "relative_position": Feature(relative_position),
    "amino_acid_bias": Feature(attention_by_residue, distance_from_composition),
    "repeat_focus": Feature(repeat_focus),
    "bos_eos_attention": Feature(bos_eos_attention),
    "attention_entropy": Feature(attention_entropy),
    "context_sensitivity": Feature(context_sensitivity),
    "residual_contribution": Feature(residual_contribution),
    "vocabulary_entropy": Feature(vocabulary_entropy),
    "copying": Feature(copying, clustered=False),
    "matching": Feature(matching, clustered=False),
    "aligned_attention": Feature(aligned_attention, clustered=False),
    "edit_attention": Feature(edit_attention, clustered=False),
}
