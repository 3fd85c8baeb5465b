"""Which family a checkpoint folder holds, judged without loading it. No torch."""

import json
from pathlib import Path

from plmcircuits.errors import InputError

_MODEL_TYPES = {"esm": "esm2", "esmc": "esmc", "esm3": "esm3"}


def esm3_weights(folder: Path) -> list[Path]:
    published = folder / "data/weights/esm3_sm_open_v1.pth"
    if published.exists():
        return [published]
    return sorted(file for file in folder.iterdir() if file.suffix in (".pth", ".pt", ".safetensors"))


def read_config(folder: Path) -> dict[str, object]:
    file = folder / "config.json"
    try:
        return dict(json.loads(file.read_bytes())) if file.exists() else {}
    except (ValueError, TypeError):
        raise InputError(f"{file}: not a JSON object. Copy the checkpoint again.") from None


def family_of(folder: Path) -> str:
    kind = read_config(folder).get("model_type")
    if kind is not None and str(kind) not in _MODEL_TYPES:
        raise InputError(
            f"{folder}: unknown architecture {kind!r}. Use a checkpoint of ESM-2, ESM-C or ESM-3; "
            "code that comes with a checkpoint is never run."
        )
    family = _MODEL_TYPES.get(str(kind), "esm3")
    if family == "esm3" and len(esm3_weights(folder)) != 1:
        raise InputError(
            f"{folder}: not a checkpoint. It needs the config.json and weights that save_pretrained writes "
            "(ESM-2, ESM-C), or exactly one .pth or .safetensors state dict (ESM-3)."
        )
    return family
