"""Fit a probe on a table, and label new items with a saved one. Inputs are checked before torch is imported."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plmcircuits.api.circuits import load_model
from plmcircuits.errors import InputError, suggestion
from plmcircuits.files.atomic import atomic
from plmcircuits.models.catalog import resolve
from plmcircuits.planning.config import default, schema
from plmcircuits.planning.probes import entry_defaults, fitting_defaults
from plmcircuits.probes import inputs
from plmcircuits.probes.data import ProbeData, class_names
from plmcircuits.probes.probe import flat_heads
from plmcircuits.probes.saved import SavedProbe
from plmcircuits.probes.splits import split_items
from plmcircuits.types import File

if TYPE_CHECKING:
    from plmcircuits.models.encoder import Encoder

METHODS = ("ipa", "head2feat", "linear", "kmeans")


def _reading(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    own = {key: value for key, value in given.items() if value is not None}
    if kind == "sequence":
        if own:
            raise InputError(f"{next(iter(own))} is for text, but the table holds sequences. Leave it out.")
        return {}
    reading = {key: entry_defaults("probe_sets")[key] for key in given} | own
    if "{}" not in reading["template"]:
        raise InputError(f"The template {reading['template']!r} has no {{}}. Put one where the text goes.")
    if reading["pooling"] not in ("mean", "last"):
        raise InputError(f"Unknown pooling {reading['pooling']!r}. Choose mean or last.")
    return reading


def _pool(
    items: Sequence[inputs.Item],
    classes: Sequence[str],
    reading: Mapping[str, Any],
    model: "File | Encoder",
    source: str,
    **compute: str,
) -> dict[str, np.ndarray]:
    is_name, contents = isinstance(model, str | os.PathLike), [item.content for item in items]
    if reading and (not is_name or resolve(str(model)).family):
        raise InputError(f"{source} holds text, but the model reads proteins. Name a text model, or give sequences.")
    from plmcircuits.probes import pooling

    if reading:
        from plmcircuits.models.cache import checkpoint_folder
        from plmcircuits.models.devices import choose_device
        from plmcircuits.models.text import TextModel

        reader = TextModel(checkpoint_folder(str(model)), choose_device(compute["device"]), compute["precision"])
        return pooling.pool_texts(reader, contents, classes, reading)
    encoder = load_model(model, **compute) if isinstance(model, str | os.PathLike) else model
    inputs.check_lengths(items, encoder.max_residues, source)
    return pooling.pool_proteins(encoder, [item.id for item in items], contents)


def probe(
    table: File,
    model: "File | Encoder",
    *,
    method: str = "head2feat",
    top_heads: int | None = None,
    template: str | None = None,
    pooling: str | None = None,
    max_tokens: int | None = None,
    seed: int = 42,
    save: File | None = None,
    device: str = "auto",
    precision: str = "float32",
) -> dict[str, float]:
    """Fit ipa, head2feat, linear or kmeans on part of a probe table, and return its metrics on the held-out rest.

    `top_heads` is for ipa. `template`, `pooling` and `max_tokens` are for text. `save` names a file for `label`.
    `model` may be the result of `load_model`, which then fixes the device and the precision.
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. {suggestion(method, METHODS)}")
    for name, count in (("top_heads", top_heads), ("max_tokens", max_tokens)):
        if count is not None and count < 1:
            raise InputError(f"{name} is {count}. Give a whole number of at least 1.")
    if save is not None and Path(save).expanduser().is_dir():
        raise InputError(f"{save}: this is a folder. Name a file for the probe.")
    source, items = os.fspath(table), inputs.read_set(Path(table).expanduser())
    reading = _reading(items[0].kind, {"template": template, "pooling": pooling, "max_tokens": max_tokens})
    split_seed = schema()["properties"]["data_seed"]["default"]
    rows = split_items(items, default("probes", "test_share"), default("splits", "identity"), split_seed, source)
    data = ProbeData(rows, _pool(items, class_names(rows), reading, model, source, device=device, precision=precision))
    from plmcircuits.probes import metrics
    from plmcircuits.probes.methods import Training

    settings = fitting_defaults()
    training = Training.draw(data, settings | {"top_heads": top_heads or settings["top_heads"]}, seed)
    fitted, test = training.fit(method), data.rows("test")
    if save is not None:
        name = resolve(str(model)).name if isinstance(model, str | os.PathLike) else repr(model)
        with atomic(Path(save).expanduser()) as draft:
            SavedProbe(fitted, data.pooled["canary"], method, name, data.classes, reading).write(draft)
    majority = float((data.labels[test] == np.bincount(training.labels).argmax()).mean())
    return metrics.of_probe(data, test, fitted) | {"majority": majority}


def label(
    table: File, model: "File | Encoder", probe: File, *, device: str = "auto", precision: str = "float32"
) -> pd.DataFrame:
    """The `id`, `label` and uncalibrated `probability` of each sequence or text in a table, by a saved probe."""
    source, saved = os.fspath(table), SavedProbe.read(Path(probe).expanduser())
    items = inputs.read_unlabelled(Path(table).expanduser(), "text" if saved.reading else "sequence")
    pooled = _pool(items, saved.classes, saved.reading, model, source, device=device, precision=precision)
    if not saved.fits(pooled["canary"]):
        raise InputError(f"{probe}: trained on another model's heads. Name the model {saved.model}.")
    probabilities = saved.probe.probabilities(flat_heads(pooled["items"]))
    labels = [saved.classes[index] for index in probabilities.argmax(1)]
    ids = [item.id for item in items]
    return pd.DataFrame({"id": ids, "label": labels, "probability": probabilities.max(1).astype(float)})
