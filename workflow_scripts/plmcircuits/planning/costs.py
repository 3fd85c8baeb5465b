"""Estimates of each job's work, time and memory, from the config alone.

A forward is one pass of the upstream model over one sequence. The CPU's speed is measured on ESM-2 8M and the
GPU's is assumed. The counts follow each stage's loops roughly. A rule that is listed nowhere here gets a default.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from plmcircuits.planning.sizes import Size, Sizes
from plmcircuits.planning.study import Study
from plmcircuits.store.code import module_digests

CPU_FLOPS, GPU_FLOPS = 36e9, 5e12
_START_SECONDS, _TORCH_SECONDS = 1, 3
_PYTHON_MB, _TORCH_MB = 200, 700
_MASKS_PER_ENTRY = 40
_VOCABULARY = 150_000  # of a text model, at most


@dataclass(frozen=True)
class Cost:
    """`cpu_mb` is a job's memory without a GPU. With one, the host needs `host_mb` and the GPU `gpu_mb`."""

    forwards: float
    cpu_seconds: float
    gpu_seconds: float
    cpu_mb: float
    host_mb: float
    gpu_mb: float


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
    return lambda size: forwards_each * min(size.pool, size.config[section]["max_pairs"])


def _steer_proteins(size: Size) -> float:
    """Two targets, each with its examples, a dose curve, and its controls on other masks."""
    steering = size.config["steering"]
    windows = 2 * steering["examples"] + steering["masks"] * (len(steering["strengths"]) + 8)
    return 2 * 0.65 * windows * steering["window"] / size.length


def _steer_texts(size: Size) -> float:
    """Twenty prompts for each of two targets. Generating a token costs as much as reading several."""
    steering = size.config["steering"]
    return 40 * (len(steering["strengths"]) + 8) * (1 + 4 * steering["tokens"] / size.length)


def _bridge(size: Size) -> float:
    bridge = size.config["bridge"]
    return 0.65 * bridge["residues"] * bridge["masks"] + size.pairs(2) * 0.75 * 2 * (bridge["random_draws"] + 4)


def _fit_probes(size: Size) -> tuple[float, float]:
    probes, width = size.config["probes"], size.shape.layers * size.shape.d_model
    fits = 2 + len(probes["search_weights"]) ** 3
    return 10 + fits * probes["head2feat"]["steps"] * width / 2e5, _TORCH_MB + size.entries * width / 2e4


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
    "pool_proteins": lambda size: 0.8 * size.entries,
    "pool_texts": lambda size: size.entries + 3 * size.config["probes"]["asked_items"],
    "contrast_texts": lambda size: 2 * size.entries,
    "steer_proteins": _steer_proteins,
    "steer_texts": _steer_texts,
    "bridge_probes": _bridge,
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
    "split_probe_set": lambda size: (10 + size.entries**2 / 5e4, 100 + size.entries**2 / 1e5),
    "fit_probes": _fit_probes,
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


def _working_mb(size: Size) -> float:
    """One pair's activations over all steps of an attribution, and a vector for each source of an edge."""
    shape = size.shape
    per_layer = 10 * shape.d_model + 3 * shape.neurons + shape.heads * size.longest
    copies = 1 if "dataset" in size.keys else size.config["attribution"]["steps"]
    return 4 * size.longest * (copies * shape.layers * per_layer + 2 * size.nodes * shape.d_model) / 1e6


@dataclass(frozen=True)
class Costs:
    study: Study

    @cached_property
    def _sizes(self) -> Sizes:
        return Sizes(self.study)

    def of(self, rule: str, keys: Mapping[str, str]) -> Cost:
        """With no keys, the cost is that of the rule's largest job."""
        size = self._sizes.of(keys)
        if not runs_model(rule):
            seconds, memory = CHORES.get(rule, _any_chore)(size)
            seconds, memory = seconds + _START_SECONDS, memory + _PYTHON_MB
            return Cost(0, seconds, seconds, memory, memory, 0)

        forwards = max(1, FORWARDS.get(rule, _any_model_job)(size))
        weights = 4 * (size.parameters + size.is_text * _VOCABULARY * size.shape.d_model) / 1e6
        host, working = _TORCH_MB + 2 * weights + size.edges / 2e3, _working_mb(size)
        cpu, gpu = (_TORCH_SECONDS + weights / 200 + forwards * size.flops / speed for speed in (CPU_FLOPS, GPU_FLOPS))
        return Cost(forwards, cpu, gpu, host + working, host, weights + working)
