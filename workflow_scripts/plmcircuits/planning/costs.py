"""Estimates of each job's work, time and memory, from the config alone.

A forward is one pass of the upstream model over one sequence. The constants are measured on ESM-2 8M, apart
from the GPU's speed, which is assumed. A rule that is listed nowhere here gets a default.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from plmcircuits.files.pairs import read_pairs
from plmcircuits.models.catalog import CATALOG
from plmcircuits.models.layout import read_config
from plmcircuits.planning.config import Config
from plmcircuits.planning.study import OWN_TASK, Study
from plmcircuits.sequences.tasks import TASKS
from plmcircuits.store.code import module_digests
from plmcircuits.store.schema import RESULTS
from plmcircuits.types import Shape

CPU_FLOPS, GPU_FLOPS = 48e9, 5e12
_START_SECONDS, _TORCH_SECONDS = 1, 3
_PYTHON_MB, _TORCH_MB = 200, 700
_ENTRIES_PER_PROTEIN = {"identical": 0.04, "approximate": 0.11}  # of the embedded proteins; other tasks have 0.01
_MASKS_PER_ENTRY, _SOLVED, _FLIPPED = 40, 0.75, 0.7
_UNKNOWN_SHAPE = Shape(33, 20, 1280, 5120)  # a hub model that is not staged yet counts as ESM-2 650M


@dataclass(frozen=True)
class Cost:
    """`cpu_mb` is a job's memory without a GPU. With one, the host needs `host_mb` and the GPU `gpu_mb`."""

    forwards: float
    cpu_seconds: float
    gpu_seconds: float
    cpu_mb: float
    host_mb: float
    gpu_mb: float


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

    @property
    def solved(self) -> float:
        return min(_SOLVED * self.entries, self.config["pool"]["max_entries"])

    def pairs(self, split: int | None = None) -> float:
        """One seed's pairs: all, or those that rank (0), choose the size (1) or report (2)."""
        splits = self.config["splits"]
        share = 1 if split is None else splits["shares"][split] / sum(splits["shares"])
        return min(_FLIPPED * self.solved, splits["size"]) * share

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


def _screen(size: Size) -> float:
    screen = size.config["screen"]
    masks = 1 if size.keys.get("task") == "baseline" else min(_MASKS_PER_ENTRY, screen["max_masks"] or math.inf)
    return 0.65 * masks * size.entries / screen["shards"]


def _score(size: Size) -> float:
    with_edges = size.keys.get("task") in size.config["edge_tasks"]
    return size.pairs(0) * (1.7 * size.config["attribution"]["steps"] + 3.5 * size.edge_pass * with_edges)


def _search(size: Size) -> float:
    search, level = size.config["search"], size.keys.get("level", "edges")
    if level == "nodes":
        step = search["node_step"] or size.nodes / 12
        points = size.nodes / step + 2 + 2 * math.log(max(step, 1), 3)
    else:
        points = len(search["fractions"]) + 2 * math.log(1 / max(search["tolerance"], 1e-3), 3)
    point = {"nodes": 0.75, "neurons": 0.45, "edges": 1.1 + size.edge_pass}[level]
    return size.pairs(1) * points * point + size.pairs(2) * (1.5 + point)


def _challenge(size: Size) -> float:
    controls = size.config["controls"]
    patched = min(controls["patched_pairs"], size.pairs(0))
    exact = 0.75 * 4 * controls["patched_nodes"] + 1.7 * size.config["attribution"]["steps"]
    return size.pairs(2) * 0.75 * 3 * (controls["random_circuits"] + 1) + patched * exact


def _compare(size: Size) -> float:
    config = size.config
    circuits = len(config["tasks"]) + len(config["models"]) + len(config["compare"]["counterfactuals"]) / 2
    return size.pairs(2) * (1.5 + 0.75 * 2 * circuits)


def _pooled(section: str, forwards_each: float) -> Callable[[Size], float]:
    return lambda size: forwards_each * min(_FLIPPED * size.solved, size.config[section]["max_pairs"])


# Rules that run a model: their forwards.
FORWARDS: dict[str, Callable[[Size], float]] = {
    "screen_repeats": _screen,
    "screen_pairs": lambda size: 0.65 * (size.entries + 2 * size.solved),
    "corrupt_repeats": lambda size: 0.65 * 3 * size.solved,
    "score_components": _score,
    "search_circuit": _search,
    "challenge_circuit": _challenge,
    "compare_circuits": _compare,
    "survey_counterfactuals": lambda size: (
        0.65 * 21 * min(size.solved, size.config["survey"]["max_entries"] or math.inf)
    ),
    "corrupt_copies": lambda size: 0.65 * 5 * size.solved,
    "describe_heads": _pooled("heads", 4),
    "read_lens": _pooled("heads", 1.5),
    "match_concepts": _pooled("concepts", 4),
    "draw_examples": lambda size: 2 + 3 * size.config["attribution"]["steps"] * max(1, len(size.config["highlight"])),
}
# The other rules: their seconds and megabytes, beyond starting Python.
CHORES: dict[str, Callable[[Size], tuple[float, float]]] = {
    "build_image": lambda size: (0, 0),  # once, on the login node, and no part of the study's estimate
    "fetch_model": lambda size: (size.parameters / 1e7, 0),
    "convert_model": lambda size: (10 + size.parameters / 1e7, _TORCH_MB + 16 * size.parameters / 1e6),
    "read_proteins": lambda size: (size.proteins / 5e3, size.proteins / 1e4),
    "sample_baseline": lambda size: (size.proteins / 5e3, size.config["baseline"]["size"] / 500),
    "scan_proteins": lambda size: (3 + size.proteins / size.config["scan"]["shards"] * size.length**2 / 1.5e7, 100),
    "filter_repeats": lambda size: (size.proteins / 2e4, size.proteins / 2e3),
    "plant_repeats": lambda size: (size.entries / 2e3, size.entries / 500),
    "select_solved": lambda size: (size.entries / 2e3, size.entries / 100),
    "build_pool": lambda size: (size.solved**2 * size.length**2 / 1e9, size.solved**2 / 1e5),
    "draw_pairs": lambda size: (0, 0),
    "find_consensus": lambda size: (size.edges / 1e5, size.edges * len(size.config["seeds"]) / 1e4),
    "judge_circuit": lambda size: (len(size.config["seeds"]) * size.pairs() ** 2 * size.length**2 / 4e9, 100),
    "cluster_heads": lambda size: (3 + size.nodes / 200, 100),
    "trace_mechanism": lambda size: (size.edges / 1e5, size.edges / 2e3),
    "build_database": lambda size: (10 + size.edges / 1e4, min(2500, size.edges / 200)),
    "write_report": lambda size: (20 + size.edges / 1e5, 200 + size.edges / 1e3),
}


def _any_model_job(size: Size) -> float:
    return 10 * size.pairs()


def _any_chore(size: Size) -> tuple[float, float]:
    return 10, 300


@cache
def runs_model(rule: str) -> bool:
    return "plmcircuits.model_stage" in module_digests(f"plmcircuits.stages.{rule}")


def _shape_in(folder: Path) -> Shape | None:
    config = read_config(folder)
    layers, heads, width = (config.get(key) for key in ("num_hidden_layers", "num_attention_heads", "hidden_size"))
    if isinstance(layers, int) and isinstance(heads, int) and isinstance(width, int):
        neurons = config.get("intermediate_size")
        return Shape(layers, heads, width, neurons if isinstance(neurons, int) else 8 * width // 3)
    return None


@dataclass(frozen=True)
class Costs:
    study: Study

    @cached_property
    def _shapes(self) -> dict[str, Shape]:
        shapes = {}
        for name, model in self.study.models.items():
            unknown = CATALOG["esm3_open"].shape if model.folder else None  # only ESM-3 comes without its sizes
            folder = model.folder or RESULTS / "work/checkpoints" / name / "files"
            shapes[name] = model.shape or _shape_in(folder) or unknown or _UNKNOWN_SHAPE
        return shapes

    @cached_property
    def _pair_lengths(self) -> list[int]:
        return [len(pair.clean) for pair in read_pairs(self.study.pairs)] if self.study.pairs else []

    @cached_property
    def _proteins(self) -> float:
        """How many are scanned, from the file's size: about 350 bytes a record, with lengths even up to 480."""
        if self.study.pairs:
            return 0
        file, scan = self.study.proteins, self.study.config["scan"]
        records = file.stat().st_size * (1.8 if file.suffix == ".gz" else 1) / 350
        return min(records * min(1, (scan["max_length"] - scan["min_length"] + 1) / 430), scan["sample"] or math.inf)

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
        longest = config["baseline" if task == "baseline" else "scan"]["max_length"]
        found = min(self._proteins * _ENTRIES_PER_PROTEIN.get(task, 0.01), config["screen"]["max_entries"] or math.inf)
        return config["baseline"]["size"] if task == "baseline" else found, 0.75 * longest, longest

    def of(self, rule: str, keys: Mapping[str, str]) -> Cost:
        """Without a model or a task among the keys, the cost is that of the study's largest."""
        shapes = [self._shapes[keys["model"]]] if keys.get("model") in self._shapes else self._shapes.values()
        tasks = [*self.study.tasks, *self.study.screened_tasks]
        entries = max(map(self._entries, [keys["task"]] if keys.get("task") in tasks else tasks))
        shape = max(shapes, key=lambda shape: shape.layers * shape.d_model**2)
        size = Size(self.study.config, keys, shape, self._proteins, *entries)
        if not runs_model(rule):
            seconds, memory = CHORES.get(rule, _any_chore)(size)
            seconds, memory = seconds + _START_SECONDS, memory + _PYTHON_MB
            return Cost(0, seconds, seconds, memory, memory, 0)

        forwards = max(1, FORWARDS.get(rule, _any_model_job)(size))
        weights = 4 * size.parameters / 1e6
        # One pair's activations over all steps of the attribution, and a vector for each source of an edge.
        per_layer = 10 * shape.d_model + 3 * shape.neurons + shape.heads * size.longest
        per_token = (
            self.study.config["attribution"]["steps"] * shape.layers * per_layer + 2 * size.nodes * shape.d_model
        )
        working = 4 * size.longest * per_token / 1e6
        host = _TORCH_MB + 2 * weights + size.edges / 2e3
        cpu, gpu = (_TORCH_SECONDS + weights / 200 + forwards * size.flops / speed for speed in (CPU_FLOPS, GPU_FLOPS))
        return Cost(forwards, cpu, gpu, host + working, host, weights + working)
