"""A two-layer ESM-2 whose circuit is known because it was written by hand, and pairs that it solves."""

import numpy as np
import torch
from plmcircuits.amino_acids import STANDARD
from plmcircuits.sequences.counterfactuals import make_pair
from plmcircuits.types import Repeat
from transformers import EsmConfig, EsmForMaskedLM

WIDTH, D_HEAD = 256, 64
TOKEN, PREVIOUS, OUTPUT = 4, 40, 80  # where the residual stream holds three one-hot residues
RESIDUES = torch.arange(20)


@torch.no_grad()
def save_planted(folder, previous_head, induction_head):
    """A layer-0 head copies the previous residue. A layer-1 head finds the same previous residue and copies."""
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 16}
    tokens = {"vocab_size": 33, "pad_token_id": 1, "mask_token_id": 32, "tie_word_embeddings": False}
    torch.manual_seed(0)
    model = EsmForMaskedLM(
        EsmConfig(**sizes, **tokens, position_embedding_type="rotary", layer_norm_eps=1e-5, initializer_range=1e-3)
    )
    embedding = model.esm.embeddings.word_embeddings.weight
    embedding[:, :33] = torch.eye(33)
    embedding[:, -2:] = torch.tensor([11.3, -11.3])  # a large constant part makes each LayerNorm nearly the identity
    first, second = (layer.attention for layer in model.esm.encoder.layer)

    def copy(attention, head, source, destination):
        attention.self.value.weight[head * D_HEAD + RESIDUES, source + RESIDUES] = 1
        attention.output.dense.weight[destination + RESIDUES, head * D_HEAD + RESIDUES] = 1

    fast = previous_head * D_HEAD + torch.arange(12)
    angles = 10000 ** (-torch.arange(12) / 32)
    first.self.key.bias[fast] = 8
    first.self.query.bias[fast], first.self.query.bias[fast + 32] = 8 * angles.cos(), -8 * angles.sin()
    copy(first, previous_head, TOKEN, PREVIOUS)

    slow = induction_head * D_HEAD + torch.cat([torch.arange(22, 32), torch.arange(54, 64)])  # these barely rotate
    second.self.query.weight[slow, PREVIOUS + RESIDUES] = second.self.key.weight[slow, PREVIOUS + RESIDUES] = 5
    copy(second, induction_head, TOKEN, OUTPUT)

    model.lm_head.dense.weight.copy_(torch.eye(WIDTH))
    model.lm_head.dense.bias[OUTPUT + RESIDUES] = 3  # past the GELU's bend
    model.lm_head.decoder.weight[TOKEN + RESIDUES, OUTPUT + RESIDUES] = 20
    model.save_pretrained(folder)
    return folder


def planted_pairs(count):
    """No residue recurs outside the repeat, so the previous residue says where to look."""
    pairs = []
    for number in range(count):
        letters = "".join(np.random.default_rng(number).permutation(list(STANDARD)))
        unit, name = letters[3:8], f"p{number}"
        repeat = Repeat(name, name, letters[:15] + unit + letters[15:], (3, 15), (unit, unit))
        pairs.append(make_pair(repeat, 17, "mask100", 0))
    return pairs
