"""Load converted weights."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open

from plmcircuits.errors import InputError
from plmcircuits.models.devices import use_precision
from plmcircuits.models.encoder import Encoder

FORMAT_VERSION = 1


def load_encoder(path: Path, device: torch.device, precision: str) -> Encoder:
    try:
        with safe_open(path, "pt") as file:
            card = json.loads(file.metadata()["plmcircuits"])
            weights = {name: file.get_tensor(name).to(device) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except SafetensorError as error:
        raise InputError(f"{path}: the weights are cut off or damaged ({error}). Delete the file and rerun.") from None
    if card["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer plmcircuits. Upgrade, or delete the file and rerun.")
    dtype = use_precision(precision)
    return Encoder.from_weights(weights, card["token_dropout"], card["max_residues"], dtype)
