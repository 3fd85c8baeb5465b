"""How large a job's model and data are likely to be, from the config and the sizes of files."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plmcircuits.files.pairs import read_pairs
from plmcircuits.models.layout import read_config
from plmcircuits.planning.config import Config
from plmcircuits.planning.probes import ProbeStudy
from plmcircuits.planning.study import OWN_TASK, Study, staged_folder
from plmcircuits.sequences.tasks import TASKS
from plmcircuits.types import Shape

_ENTRIES_PER_PROTEIN = {"identical": 0.04, "approximate": 0.11}  # of the embedded proteins; other tasks have 0.01
_SOLVED, _FLIPPED = 0.75, 0.7
_COUNTRIES = 250
# Until a hub model is staged, it counts as ESM-2 650M or SmolLM2 360M. Only ESM-3's folder does not state its sizes.
_ANY_ENCODER, _ANY_TEXT_MODEL, _ESM3 = Shape(33, 20, 1280, 5120), Shape(32, 15, 960, 2560), Shape(48, 24, 1536, 4096)


@dataclass(frozen=True)
class Size:
    """What one job works on."""

    config: Config
    keys: Mapping[str, str]
    shape: Shape
    proteins: float
    entries: float
    length: float
    longest: int
    is_text: bool

    @property
    def solved(self) -> float:
        return min(_SOLVED * self.entries, self.config["pool"]["max_entries"])

    @property
    def pool(self) -> float:
        return _FLIPPED * self.solved

    def pairs(self, split: int | None = None) -> float:
        """One seed's pairs: all, or those that rank (0), choose the size (1) or report (2)."""
        splits = self.config["splits"]
        share = 1 if split is None else splits["shares"][split] / sum(splits["shares"])
        return min(self.pool, splits["size"]) * share

    @property
    def nodes(self) -> int:
        return self.shape.layers * (self.shape.heads + 1)

    @property
    def edges(self) -> float:
        return 1.5 * self.nodes**2

    @property
    def parameters(self) -> int:
        shape = self.shape
        matrices = 2 if shape.neurons == 4 * shape.d_model else 3  # a gated MLP has a third
        return shape.layers * shape.d_model * (4 * shape.d_model + matrices * shape.neurons)

    @property
    def flops(self) -> float:
        return 2 * self.length * (self.parameters + 2 * self.shape.layers * self.shape.d_model * self.length)

    @property
    def edge_pass(self) -> float:
        """In forwards: the product of every source with every slot."""
        return self.edges * self.shape.d_model / self.parameters


def _shape_in(folder: Path) -> Shape | None:
    config = read_config(folder)
    layers, heads, width = (config.get(key) for key in ("num_hidden_layers", "num_attention_heads", "hidden_size"))
    if isinstance(layers, int) and isinstance(heads, int) and isinstance(width, int):
        neurons = config.get("intermediate_size")
        return Shape(layers, heads, width, neurons if isinstance(neurons, int) else 8 * width // 3)
    return None


def _bytes(path: Path) -> float:
    files = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.is_file()]
    return sum(file.stat().st_size * (1.8 if file.suffix == ".gz" else 1) for file in files)


@dataclass(frozen=True)
class Sizes:
    study: Study

    @cached_property
    def _probing(self) -> ProbeStudy:
        return ProbeStudy(self.study)

    def _shape(self, name: str) -> Shape:
        """Not cached: Snakemake asks again when it submits a job, and by then the model is staged."""
        model = self.study.models.get(name) or self._probing.checkpoints[name]
        guess = _ANY_TEXT_MODEL if name not in self.study.models else _ESM3 if model.folder else _ANY_ENCODER
        return model.shape or _shape_in(model.folder or staged_folder(name)) or guess

    @cached_property
    def _pair_lengths(self) -> list[int]:
        return [len(pair.clean) for pair in read_pairs(self.study.pairs)] if self.study.pairs else []

    @cached_property
    def _records(self) -> float:
        """How many the FASTA holds, at about 350 bytes each."""
        return 0 if self.study.pairs else _bytes(self.study.proteins) / 350

    @cached_property
    def _proteins(self) -> float:
        """How many are scanned, if lengths are spread evenly up to 480."""
        scan = self.study.config["scan"]
        share = min(1, (scan["max_length"] - scan["min_length"] + 1) / 430)
        return min(share * self._records, scan["sample"] or math.inf)

    def _entries(self, task: str) -> tuple[float, float, int]:
        """How many entries a task has, their mean length and their greatest."""
        config = self.study.config
        if task == OWN_TASK:
            lengths = self._pair_lengths
            return len(lengths), sum(lengths) / len(lengths), max(lengths)
        if task in TASKS and TASKS[task].source == "planted":
            design = config[task if task in config else "synthetic"]
            settings = math.prod(len(values) for values in design.values() if isinstance(values, list))
            return settings * design["per_setting"], design["length"], design["length"]
        if task == "baseline":
            longest, count = config["baseline"]["max_length"], min(config["baseline"]["size"], self._records)
        else:
            longest, found = config["scan"]["max_length"], self._proteins * _ENTRIES_PER_PROTEIN.get(task, 0.01)
            count = min(found, config["screen"]["max_entries"] or math.inf)
        return count, 0.75 * longest, longest

    def _items(self, dataset: str, is_text: bool) -> tuple[float, float, int]:
        """The same for a probe's data set, taken to have six classes."""
        table = (self._probing.contrasts | self._probing.sets)[dataset]["table"]
        items = _bytes(Path(table).expanduser()) / (100 if is_text else 290) if table else _COUNTRIES
        most = 6 * (self.study.config["probes"]["max_per_class"] or math.inf)
        return min(items, most), *((30, 64) if is_text else (250, 400))

    def of(self, keys: Mapping[str, str]) -> Size:
        """Without a model, a task or a data set among the keys, the study's largest stands in."""
        shapes = map(self._shape, [keys["model"]] if "model" in keys else self.study.models)
        shape = max(shapes, key=lambda shape: shape.layers * shape.d_model**2)
        is_text = "model" in keys and keys["model"] not in self.study.models
        tasks = [*self.study.tasks, *self.study.screened_tasks]
        if "dataset" in keys:
            entries = self._items(keys["dataset"], is_text)
        else:
            entries = max(map(self._entries, [keys["task"]] if keys.get("task") in tasks else tasks))
        return Size(self.study.config, keys, shape, self._proteins, *entries, is_text)
