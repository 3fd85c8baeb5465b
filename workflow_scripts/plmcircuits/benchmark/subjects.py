"""The models that are measured: real ones, or `random:NAME[:LAYERS]` for a catalogue shape with random weights."""

import tempfile
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch import Tensor

from plmcircuits.benchmark.measure import timed
from plmcircuits.errors import InputError, suggestion
from plmcircuits.models.cache import checkpoint_folder, converted_weights
from plmcircuits.models.catalog import CATALOG, MAX_RESIDUES
from plmcircuits.models.checkpoint import load_encoder
from plmcircuits.models.convert import convert_checkpoint
from plmcircuits.models.devices import use_precision
from plmcircuits.models.encoder import Encoder
from plmcircuits.models.layout import family_of
from plmcircuits.models.tokens import MASK_TOKEN, PAD
from plmcircuits.types import Shape

_VOCABULARY = MASK_TOKEN + 1


def random_design(name: str) -> tuple[str, Shape] | None:
    """The family and shape that a `random:` name asks for."""
    if not name.startswith("random:"):
        return None
    base, _, layers = name.removeprefix("random:").partition(":")
    if base not in CATALOG:
        raise InputError(f"{name!r}: {base!r} is not in the catalogue. {suggestion(base, CATALOG)}")
    if layers and not (layers.isdecimal() and int(layers) > 0):
        raise InputError(f"{name!r}: the layers are not a positive number. Write, say, random:{base}:4.")
    family, shape = CATALOG[base].family, CATALOG[base].shape
    assert family and shape
    return family, replace(shape, layers=int(layers or shape.layers))


def random_encoder(family: str, shape: Shape, device: torch.device, precision: str = "float32") -> Encoder:
    """Drawn on the device in the converted layout, so that the largest shapes need no upstream copy."""
    torch.manual_seed(0)
    width, neurons = shape.d_model, shape.neurons
    weights = {
        "embedding": torch.randn(_VOCABULARY, width, device=device),
        "frequencies": 10000 ** -(torch.arange(0, shape.d_head, 2, device=device) / shape.d_head),
    }

    def add(name: str, inputs: int, outputs: int) -> None:
        weight = torch.randn(inputs, outputs, device=device) / inputs**0.5
        weights[f"{name}.weight"] = weight - weight.mean(0)
        weights[f"{name}.bias"] = torch.zeros(outputs, device=device)

    for layer in range(shape.layers):
        for part in ("q", "k", "v", "out"):
            add(f"{layer}.{part}", width, width)
        add(f"{layer}.up", width, neurons)
        add(f"{layer}.down", neurons, width)
        if family != "esm2":
            add(f"{layer}.gate", width, neurons)
            weights[f"{layer}.qk_gains"] = torch.ones(2, width, device=device)
    add("dense", width, width)
    add("decoder", width, _VOCABULARY)
    return Encoder.from_weights(weights, family == "esm2", MAX_RESIDUES[family], use_precision(precision))


def open_encoder(name: str, device: torch.device, precision: str = "float32") -> Encoder:
    if design := random_design(name):
        return random_encoder(*design, device, precision)
    return load_encoder(converted_weights(name), device, precision)


@dataclass(frozen=True)
class Subject:
    """Our encoder beside the upstream model with the same weights."""

    model: Encoder
    upstream: Any
    family: str

    @torch.no_grad()
    def unit(self, tokens: Tensor) -> float:
        """The seconds of one upstream forward at batch size 1."""
        return median(timed(tokens.device, lambda: self.upstream(input_ids=tokens[:1])).seconds for _ in range(3))

    def upstream_copy(self) -> Any:
        """For a peer to hook, so that the unit stays that of the plain model."""
        return deepcopy(self.upstream)


def _random_upstream(family: str, shape: Shape) -> Any:
    torch.manual_seed(0)
    sizes = {"hidden_size": shape.d_model, "num_hidden_layers": shape.layers, "num_attention_heads": shape.heads}
    if family == "esmc":
        from esm.models.esmc.config import EsmcConfig
        from esm.models.esmc.model import EsmcForMaskedLM

        return EsmcForMaskedLM(EsmcConfig(**sizes))
    from transformers import EsmConfig, EsmForMaskedLM
    from transformers.utils import logging

    logging.disable_progress_bar()
    tokens = {"vocab_size": _VOCABULARY, "pad_token_id": PAD, "mask_token_id": MASK_TOKEN, "token_dropout": True}
    design = {"intermediate_size": shape.neurons, "position_embedding_type": "rotary", "layer_norm_eps": 1e-5}
    return EsmForMaskedLM(EsmConfig(**sizes, **tokens, **design))


def _load_upstream(family: str, folder: Path, device: torch.device) -> Any:
    if family == "esm2":
        from plmcircuits.models.esm2 import load_upstream

        return load_upstream(folder).to(device)
    from esm.models.esmc.model import EsmcForMaskedLM

    model = EsmcForMaskedLM.from_pretrained(folder, device="cpu", dtype=torch.float32, attn_implementation="sdpa")
    return model.to(device).eval()


def open_subject(name: str, device: torch.device) -> Subject:
    design = random_design(name)
    family = design[0] if design else family_of(checkpoint_folder(name))
    if family == "esm3":
        raise InputError(f"{name}: upstream forwards are timed for ESM-2 and ESM-C. For ESM-3, ask for `stages`.")
    if not design:
        return Subject(open_encoder(name, device), _load_upstream(family, checkpoint_folder(name), device), family)
    with tempfile.TemporaryDirectory() as temporary:
        folder, weights = Path(temporary, "checkpoint"), Path(temporary, "weights.safetensors")
        _random_upstream(*design).save_pretrained(folder)
        convert_checkpoint(folder, weights)
        return Subject(load_encoder(weights, device, "float32"), _load_upstream(family, folder, device), family)
