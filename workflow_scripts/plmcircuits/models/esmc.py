"""ESM-C checkpoints, read through `esm`."""

from pathlib import Path

import torch
from esm.models.esmc.model import EsmcForMaskedLM

from plmcircuits.models import folding
from plmcircuits.models.folding import Conversion, affine

_AS_ESM3 = {
    "esmc.": "",
    "layernorm_qkv.weight": "layernorm_qkv.1.weight",
    "layer_norm_": "0.",
    "fc1_": "1.",
    "fc2_": "3.",
}


def _esm3_key(key: str) -> str:
    for old, new in _AS_ESM3.items():
        key = key.replace(old, new)
    return key


def convert(folder: Path) -> Conversion:
    model = EsmcForMaskedLM.from_pretrained(folder, device="cpu", dtype=torch.float32, attn_implementation="sdpa")
    state = {_esm3_key(key): value for key, value in model.state_dict().items()}
    weights = folding.swiglu_stack(state, model.config.num_hidden_layers, model.config.num_attention_heads)
    weights["embedding"] = state["embed.weight"].clone()
    head = ("transformer.norm", "lm_head.0", "lm_head.2", "lm_head.3")
    weights |= folding.output_head(*(affine(state, name) for name in head))
    return Conversion(weights, False, lambda tokens: model(input_ids=tokens).logits)
