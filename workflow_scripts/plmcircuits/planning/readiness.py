"""What `plmcircuits check` looks at. Each check returns a line for the user, or raises InputError."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.models import hub
from plmcircuits.models.catalog import Checkpoint
from plmcircuits.models.integrity import check_file, check_weights
from plmcircuits.planning import containers, slurm
from plmcircuits.planning.config import WORKFLOW, Config
from plmcircuits.planning.costs import Costs
from plmcircuits.planning.preflight import check_inputs
from plmcircuits.planning.probes import ProbeStudy
from plmcircuits.planning.study import Study, staged_folder
from plmcircuits.store.schema import RESULTS

type PlannedJob = tuple[str, dict[str, str]]  # a rule and its wildcards


def inputs(study: Study) -> str:
    check_inputs(study)
    return str(study.pairs or study.proteins)


def models(study: Study) -> dict[str, Checkpoint]:
    """The encoders and the text models. A probe table that cannot be read is left to `inputs` to report."""
    try:
        return ProbeStudy(study).checkpoints
    except InputError:
        return study.models


def weights(name: str, model: Checkpoint) -> str:
    staged = staged_folder(name)
    folder = model.folder or (staged if staged.exists() else hub.cached(str(model.repo), model.revision))
    if folder is None:
        hub.check_access(str(model.repo), model.revision)
        return f"{name} will be downloaded from {model.repo}"
    check_weights(folder)
    hub.verify(folder)
    if (converted := RESULTS / f"work/weights/{name}.safetensors").exists():
        check_file(converted)
    return f"{name} is whole, in {folder}"


def image(config: Config, for_cluster: bool) -> str:
    path = containers.named_image(config["image"]) if config["image"] else containers.BUILT_IMAGE
    if not (for_cluster or config["image"] or shutil.which("apptainer")):
        return "Apptainer is not on the PATH; only `--profile slurm` needs it"
    containers.require_apptainer()
    if not path.exists():
        return f"`--profile slurm` will build it on {config['cluster']['image_base']}"
    if not config["image"]:
        containers.check_built_image()
    command = ["apptainer", "exec", str(path), "python", "-I", "-c", "import torch; print(torch.__version__)"]
    trial = subprocess.run(command, capture_output=True, text=True, check=False)
    if trial.returncode:
        last = (trial.stderr.strip().splitlines() or ["no message"])[-1]
        raise InputError(f"{path}: Apptainer cannot run Python with torch in it ({last}). Build the image again.")
    return f"{path} starts, with torch {trial.stdout.strip()}"


def device(config: Config, for_cluster: bool) -> str:
    if for_cluster:
        slurm.check_site(config)
        if slurm.wants_gpus(config):
            return f"each model job asks for one GPU in the partition {slurm.gpu_partition(config['cluster'])}"
        return "no job asks for a GPU"
    if config["device"] == "cpu":
        return "the CPU, as configured"
    from plmcircuits.models.devices import choose_device

    has_gpu = choose_device(config["device"]).type == "cuda"
    return "a GPU on this machine" if has_gpu else "the CPU, since this machine has no GPU"


def planned_jobs(files: list[Path], overrides: list[str]) -> list[PlannedJob]:
    """Every job of the whole study, finished or not, from a dry run."""
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), "--cores", "1"]
    command = [*snakemake, "--dry-run", "--forceall", "--nocolor"]
    command += ["--configfile", *map(str, files)] if files else []
    command += ["--config", *overrides] if overrides else []
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode:
        raise InputError(f"The dry run failed: {result.stdout.strip()[-1000:]}")
    jobs = []
    for rule, lines in re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", result.stdout, re.MULTILINE):
        wildcards = re.search(r"wildcards: (.*)", lines)
        if "output: " in lines:
            jobs.append((rule, dict(pair.split("=", 1) for pair in wildcards[1].split(", ")) if wildcards else {}))
    return jobs


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} hours" if seconds > 7200 else f"{seconds / 60:.1f} minutes"


def estimate(study: Study, jobs: list[PlannedJob]) -> Iterator[tuple[str, str]]:
    model = Costs(study)
    costs = [model.of(rule, keys) for rule, keys in jobs]
    heavy = [cost for cost in costs if cost.forwards]
    yield "jobs", f"{len(costs):,} in the whole study, of which {len(heavy):,} run a model"
    yield "forwards", f"about {sum(cost.forwards for cost in costs):,.0f}"
    yield "time", f"about {_duration(sum(cost.cpu_seconds for cost in costs))} on one CPU core"
    yield "memory", f"about {max(cost.cpu_mb for cost in costs) / 1000:.1f} GB for the largest job on a CPU"
    if study.config["device"] != "cpu":
        seconds, memory = sum(cost.gpu_seconds for cost in heavy), max(cost.gpu_mb for cost in heavy)
        yield (
            "on a GPU",
            f"about {_duration(seconds)} at an assumed speed, and {memory / 1000:.1f} GB at one pair a batch",
        )
    longest = max(slurm.first_request(cost, study.config)[1] for cost in costs)
    if longest > study.config["cluster"]["max_minutes"]:
        yield "warning", f"a job would ask SLURM for {longest:,} minutes, which is over cluster.max_minutes"
