"""What each job asks SLURM for, and what we ask SLURM before a run."""

import math
import subprocess
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from plmcircuits.errors import InputError
from plmcircuits.planning.config import Config
from plmcircuits.planning.costs import Cost, Costs, runs_model

_LAUNCHER_MB = 800  # two Snakemake processes and the image's file system share a job's memory
_CUDA_MB = 3000
_LOCAL_SECONDS, _LOCAL_MB = 10, 1000


def _ask(*command: str) -> list[list[str]] | None:
    """The rows of a SLURM command's answer, or None if there is no answer."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return [line.split("|", 2) for line in result.stdout.splitlines()]


@cache
def partitions() -> dict[str, str] | None:
    """The generic resources, such as gpu:a100:4, of each partition. The default one comes first."""
    if (rows := _ask("sinfo", "--noheader", "--all", "--format=%P|%G")) is None:
        return None
    found: dict[str, str] = {}
    for name, resources in sorted(rows, key=lambda row: not row[0].endswith("*")):
        found[name.rstrip("*")] = f"{found.get(name.rstrip('*'), '')},{resources}"
    return found


def wants_gpus(config: Config) -> bool:
    chosen = config["cluster"]["request_gpu"]
    return config["device"] != "cpu" if chosen is None else chosen


def gpu_partition(site: Config) -> str | None:
    if site["gpu_partition"] or not (known := partitions()):
        return site["gpu_partition"]
    wanted = f",gpu:{site['gpu_type']}:" if site["gpu_type"] else ",gpu:"
    return next((name for name, resources in known.items() if wanted in resources), None)


def check_site(config: Config) -> None:
    site, known = config["cluster"], partitions()
    if known is None:
        raise InputError("SLURM does not answer `sinfo`. Run this on the cluster's login node.")
    for key in ("partition", "gpu_partition"):
        if site[key] and (unknown := set(site[key].split(",")) - set(known)):
            raise InputError(f"Config: cluster.{key}: no partition {min(unknown)!r}. Choose from: {', '.join(known)}.")
    if wants_gpus(config) and not gpu_partition(site):
        raise InputError(
            f"Config: `sinfo` shows no partition with {site['gpu_type'] or 'any'} GPUs. "
            "Set cluster.gpu_type or cluster.gpu_partition, or `device: cpu` to run on CPUs."
        )


def is_tiny(rule: str, costs: Costs) -> bool:
    """Whether even the rule's largest job would finish on the login node before a queue could start it."""
    if runs_model(rule):
        return False
    cost = costs.of(rule, {})
    return cost.cpu_seconds < _LOCAL_SECONDS and cost.cpu_mb < _LOCAL_MB


def first_request(cost: Cost, config: Config) -> tuple[int, int]:
    """Megabytes and minutes, with room for a slower node and for the error of the estimate."""
    on_gpu = cost.forwards > 0 and config["device"] != "cpu"
    memory, seconds = (cost.host_mb + _CUDA_MB, cost.gpu_seconds) if on_gpu else (cost.cpu_mb, cost.cpu_seconds)
    site = config["cluster"]
    return (
        math.ceil(site["memory_factor"] * (1.5 * memory + _LAUNCHER_MB)),
        math.ceil(site["time_factor"] * (10 + 3 * seconds / 60)),
    )


def resources(rule: str, costs: Costs, on_cluster: bool) -> Mapping[str, Callable[..., Any]]:
    """Snakemake's resources for a rule. As functions, they cost nothing for the rules that a run does not reach."""
    config, site = costs.study.config, costs.study.config["cluster"]

    def on_gpu() -> bool:
        return wants_gpus(config) and runs_model(rule)

    def request(wildcards: Any, attempt: int) -> list[int]:
        return [amount * 2 ** (attempt - 1) for amount in first_request(costs.of(rule, dict(wildcards)), config)]

    def partition(wildcards: Any) -> str | None:
        return (gpu_partition(site) if on_cluster else site["gpu_partition"]) if on_gpu() else site["partition"]

    return {
        "mem_mb": lambda wildcards, attempt: request(wildcards, attempt)[0],
        "runtime": lambda wildcards, attempt: min(request(wildcards, attempt)[1], site["max_minutes"]),
        "gpu": lambda wildcards: 1 if on_gpu() else None,
        "gpu_model": lambda wildcards: site["gpu_type"] if on_gpu() else None,
        "slurm_partition": partition,
        "slurm_account": lambda wildcards: site["account"],
    }


def refuse_earlier_jobs() -> None:
    """A killed Snakemake leaves its jobs running, and would submit each of them a second time."""
    if not Path(".snakemake/slurm_logs").exists():
        return
    rows = _ask("squeue", "--noheader", "--me", "--format=%i|%k|%Z") or []
    ours = [row[0] for row in rows if row[1:] and row[1].startswith("rule_") and Path(row[-1]).resolve() == Path.cwd()]
    if ours:
        raise InputError(
            "Jobs of an earlier run in this folder are still in SLURM's queue. "
            f"Wait for them, or run `scancel {' '.join(ours)}`, and then start again."
        )
