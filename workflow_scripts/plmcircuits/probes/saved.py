"""A trained probe as a safetensors file, with what it needs to label new items. No torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from plmcircuits.errors import InputError
from plmcircuits.files.text import require_file
from plmcircuits.probes.data import load_arrays, save_arrays
from plmcircuits.probes.probe import Probe, Scaling, unit

_SAME_MODEL = 0.995  # the least mean cosine of the canary's head outputs, which leaves room for bfloat16


@dataclass(frozen=True)
class SavedProbe:
    """`reading` holds a text probe's template, pooling and max_tokens, and is empty for proteins."""

    probe: Probe
    canary: np.ndarray
    method: str
    model: str
    classes: list[str]
    reading: dict[str, Any]

    def write(self, path: Path) -> None:
        parts = vars(self.probe.scaling) | vars(self.probe) | {"canary": self.canary}
        card = {"method": self.method, "model": self.model, "classes": self.classes, "reading": self.reading}
        save_arrays(path, "probe", {name: a for name, a in parts.items() if isinstance(a, np.ndarray)}, card)

    @classmethod
    def read(cls, path: Path) -> "SavedProbe":
        require_file(path)
        arrays, card = load_arrays(path, "probe")
        try:
            scaling = Scaling(arrays["mean"], arrays["spread"])
            probe = Probe(scaling, arrays["prototypes"], arrays["weights"], arrays["bias"], arrays.get("projection"))
            return cls(probe, arrays["canary"], card["method"], card["model"], card["classes"], card["reading"])
        except KeyError as error:
            raise InputError(f"{path}: the probe lacks {error}. Make it again.") from None

    def fits(self, canary: np.ndarray) -> bool:
        """Whether a model with these outputs for the canary is the one that the probe was trained on."""
        return canary.shape == self.canary.shape and (unit(canary) * unit(self.canary)).sum(-1).mean() >= _SAME_MODEL
