"""ESM-3 checkpoints, read through `esm`. Only the sequence track is kept."""

import json
from pathlib import Path
from types import SimpleNamespace

import torch
from accelerate import init_empty_weights
from esm.models.esm3 import ESM3
from esm.tokenization import EsmSequenceTokenizer
from safetensors.torch import load_file
from torch import Tensor

from plmcircuits.errors import InputError
from plmcircuits.models import folding
from plmcircuits.models.folding import Conversion, affine
from plmcircuits.models.layout import esm3_weights

_D_HEAD = 64  # of the published model; the weights do not show it


def build(d_model: int, heads: int, geometric_heads: int, layers: int) -> ESM3:
    """An ESM-3 without the structure and function decoders, which the sequence track never calls."""
    tokenizers = SimpleNamespace(sequence=EsmSequenceTokenizer())
    return ESM3(d_model, heads, geometric_heads, layers, None, None, None, tokenizers).eval()


def _embedding(model: ESM3, vocabulary: int) -> Tensor:
    """Each token's whole input embedding. The absent tracks add a part that depends on the token alone."""
    seen = []
    with model.encoder.register_forward_hook(lambda module, inputs, output: seen.append(output)):
        model(sequence_tokens=torch.arange(vocabulary)[None])
    return seen[0][0].clone()


def convert(folder: Path) -> Conversion:
    [file] = esm3_weights(folder)
    read = load_file(file) if file.suffix == ".safetensors" else torch.load(file, "cpu", weights_only=True)
    state = {key: value.float() for key, value in read.items()}
    if "encoder.sequence_embed.weight" not in state:
        raise InputError(f"{file}: not the state dict of an ESM-3. For ESM-2 or ESM-C, add their config.json.")
    vocabulary, d_model = state["encoder.sequence_embed.weight"].shape
    config = json.loads((folder / "config.json").read_text()) if (folder / "config.json").exists() else {}
    heads = config.get("n_heads") or config.get("num_attention_heads") or d_model // _D_HEAD
    layers = 1 + max(int(key.split(".")[2]) for key in state if key.startswith("transformer.blocks."))
    geometric_heads = len(state["transformer.blocks.0.geom_attn.distance_scale_per_head"])
    with init_empty_weights():
        model = build(d_model, heads, geometric_heads, layers)
    model.load_state_dict(state, assign=True)

    # With no coordinates, geometric attention outputs exactly zero, so the encoder leaves it out.
    weights = folding.swiglu_stack(state, layers, heads)
    weights["embedding"] = _embedding(model, vocabulary)
    head = ("transformer.norm", *(f"output_heads.sequence_head.{i}" for i in (0, 2, 3)))
    weights |= folding.output_head(*(affine(state, name) for name in head))
    return Conversion(weights, False, lambda tokens: model(sequence_tokens=tokens).sequence_logits)
