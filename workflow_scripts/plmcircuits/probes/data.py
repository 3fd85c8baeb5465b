"""A data set's items with their pooled head outputs, and the file that holds those between jobs. No torch."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from plmcircuits.errors import InputError
from plmcircuits.probes.probe import flat_heads

FORMAT_VERSION = 1
_DRAWN = 0.9


def save_arrays(path: Path, kind: str, arrays: dict[str, np.ndarray], card: dict[str, Any]) -> None:
    stamped = json.dumps(card | {"kind": kind, "format_version": FORMAT_VERSION})
    floats = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    save_file(floats, path, {"plmcircuits": stamped})


def load_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    try:
        with safe_open(path, "np") as file:
            card = json.loads(file.metadata()["plmcircuits"])
            if card["kind"] != kind:
                raise ValueError(card["kind"])
            is_newer = card["format_version"] > FORMAT_VERSION
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(f"{path}: not a plmcircuits {kind} file, or a damaged one. Make it again.") from None
    if is_newer:
        raise InputError(f"{path}: written by a newer plmcircuits. Upgrade to read it.")
    return arrays, card


def class_names(items: pd.DataFrame) -> list[str]:
    return sorted(set(items["label"]))


@dataclass(frozen=True)
class ProbeData:
    """Rows of `probe_items`, and `pooled` arrays [..., layer, head, d_head].

    Those are the `items`, for text the class `names`, and a `canary`: a fixed input that identifies the model.
    """

    items: pd.DataFrame
    pooled: dict[str, np.ndarray]

    @cached_property
    def classes(self) -> list[str]:
        return class_names(self.items)

    @cached_property
    def labels(self) -> np.ndarray:
        return pd.Index(self.classes).get_indexer(self.items["label"])

    @property
    def outputs(self) -> np.ndarray:
        return flat_heads(self.pooled["items"])

    @property
    def names(self) -> np.ndarray | None:
        return flat_heads(self.pooled["names"]) if "names" in self.pooled else None

    def rows(self, split: str) -> np.ndarray:
        return np.flatnonzero(self.items["split"] == split)

    def contents(self, rows: np.ndarray) -> list[str]:
        return self.items["content"].iloc[rows].tolist()

    def draw_training(self, rng: np.random.Generator) -> np.ndarray:
        """One seed's nine tenths of the training rows. Labels play no part, unless a class would be left out."""
        rows = rng.permutation(self.rows("train"))
        drawn = rows[: round(_DRAWN * len(rows))]
        return np.sort(drawn if len(set(self.labels[drawn])) == len(self.classes) else rows)


def exemplar_means(
    outputs: np.ndarray, labels: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Class vectors for a model that cannot read names: means of `count` items a class. Also marks the other items."""
    chosen = [rng.permutation(np.flatnonzero(labels == label))[:count] for label in np.unique(labels)]
    vectors = np.stack([outputs[members].mean(0) for members in chosen])
    return vectors, ~np.isin(np.arange(len(labels)), np.concatenate(chosen))
