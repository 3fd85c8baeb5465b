"""The benchmark's parts, as the rows of one table."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import torch

from plmcircuits.benchmark import discovery, scale, speed
from plmcircuits.benchmark.measure import Row
from plmcircuits.benchmark.subjects import random_design
from plmcircuits.models.catalog import resolve
from plmcircuits.models.devices import choose_device

COLUMNS = ("part", "model", "device", "residues", *Row._fields)

# Each part that runs a model, and the models that it runs unless others are named.
_WITH_MODEL: dict[str, tuple[Callable[[str, torch.device, int], Iterator[Row]], list[str]]] = {
    "speed": (speed.speed_rows, ["esm2_8m", "esm2_35m", "random:esmc_600m:4"]),
    "discovery": (discovery.discovery_rows, ["esm2_8m"]),
    "stages": (scale.stage_rows, [f"random:esm3_open:{layers}" for layers in (2, 4, 8)]),
    "precision": (scale.precision_rows, ["esm2_8m"]),
}
_WITHOUT_MODEL = {"graph": scale.graph_rows, "finder": scale.finder_rows}


def _cells(row: Row) -> Iterator[object]:
    """Timings do not repeat to more than three digits."""
    return (float(f"{cell:.3g}") if isinstance(cell, float) else cell for cell in row)


def _rows(
    parts: Sequence[str], models: Sequence[str], devices: Sequence[torch.device], lengths: Sequence[int]
) -> Iterator[tuple[object, ...]]:
    for part in parts:
        if part in _WITHOUT_MODEL:
            yield from ((part, None, "cpu", None, *_cells(row)) for row in _WITHOUT_MODEL[part]())
            continue
        measure, usual = _WITH_MODEL[part]
        for device, model, residues in product(devices, models or usual, lengths):
            label = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
            yield from ((part, model, label, residues, *_cells(row)) for row in measure(model, device, residues))


def benchmark(
    parts: Sequence[str], models: Sequence[str], device: str, lengths: Sequence[int]
) -> Iterator[tuple[object, ...]]:
    """Rows under COLUMNS, on one thread. The device `auto` means the CPU, and then the GPU if there is one."""
    for model in models:  # a wrong name fails before any work
        random_design(model) or resolve(model)
    torch.set_num_threads(1)
    devices = dict.fromkeys([*([torch.device("cpu")] if device == "auto" else []), choose_device(device)])
    return _rows(parts, models, list(devices), lengths)
