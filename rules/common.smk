# The study's settings, and what every rule shares.

import json

from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod

from plmcircuits.errors import InputError
from plmcircuits.planning import containers, slurm
from plmcircuits.planning.config import load_config
from plmcircuits.planning.costs import Costs
from plmcircuits.planning.freshness import Finished
from plmcircuits.planning.preflight import check_inputs
from plmcircuits.planning.probes import ProbeStudy
from plmcircuits.planning.stamps import write_stamp
from plmcircuits.planning.startup import start_run
from plmcircuits.planning.study import OWN_COUNTERFACTUAL, OWN_TASK, Study
from plmcircuits.planning.wiring import STAGE, flags, log, prepare_jobs, source, stop_on_bad_input, table, tables
from plmcircuits.store import plan

CONTAINED = DeploymentMethod.APPTAINER in workflow.deployment_settings.deployment_method

with stop_on_bad_input():
    # A cluster job reads this file again, perhaps days later. It must not see an edit of config.yaml.
    if workflow.is_main_process:
        CONFIG = load_config(workflow.config_settings.config, extra=workflow.config_settings.configfiles)
    else:
        CONFIG = json.loads(plan.CONFIG.read_text())
    STUDY = Study(CONFIG)
    PROBING, COSTS = ProbeStudy(STUDY), Costs(STUDY)
    CHECKPOINTS = PROBING.checkpoints
    if workflow.is_main_process:
        check_inputs(STUDY)
        FINISHED = Finished()
        FINISHED.align_mtimes()
    prepare_jobs(workflow.is_main_process)
    IMAGE = containers.prepare(CONFIG["image"], workflow.is_main_process) if CONTAINED else None

SEEDS = CONFIG["seeds"]
DATA_SEED = CONFIG["data_seed"]
COMPUTE = {"device": CONFIG["device"], "precision": CONFIG["precision"]}
MAIN = {"model": STUDY.models, "task": STUDY.tasks, "counterfactual": STUDY.counterfactual}
POOL = ("model", "task", "counterfactual")
RUN = (*POOL, "seed")

# Jobs follow the small card, which holds the weights' digest, so that nothing rereads gigabytes to plan.
WEIGHTS = "results/work/weights/{model}.safetensors"
MODEL = {"weights": ancient(WEIGHTS), "card": table("models")}


wildcard_constraints:
    model="[^/]+",
    task="[^/]+",
    counterfactual="[^/]+",
    seed=r"\d+",
    shard=r"\d+",


container: IMAGE and str(IMAGE.path)


onstart:
    try:
        start_run(CONFIG, workflow.dag.jobs, submits=workflow.executor_plugin.name == "slurm")
    except InputError as error:
        raise WorkflowError(str(error)) from None


def stamp(rule, **settings):
    """The inputs that stand for a rule's code, settings and image. A setting may be a function of the wildcards.

    Whatever decides which files a rule reads, such as the seeds, is a setting too, even if its stage never asks.
    Otherwise a study that was copied without .snakemake/ would not notice that one of those files was dropped.
    """
    image = None if containers.runs_on_host(rule) else IMAGE

    def inputs(wildcards):
        with stop_on_bad_input():
            values = {name: value(wildcards) if callable(value) else value for name, value in settings.items()}
            variant = "/".join(wildcards) if any(map(callable, settings.values())) else ""
            path = write_stamp(rule, values, variant, **({"image": image.identity} if image else {}))
            outputs, _ = workflow.get_rule(rule).expand_output(dict(wildcards))
            is_current = workflow.is_main_process and FINISHED.settle_stamp(path, outputs)
        # Jobs follow the image's small card, as they do for the weights.
        built = [str(containers.IMAGE_CARD), ancient(str(image.path))] if image and image.is_built else []
        return [ancient(str(path)) if is_current else str(path), *built]

    return inputs


def needs(rule):
    """A rule's GPU, partition, memory and time. On one machine, only the GPU holds a job back."""
    return slurm.resources(rule, COSTS, on_cluster=CONTAINED and workflow.is_main_process)


def one_of(names):
    """A wildcard constraint."""
    return "|".join(names) or "(?!)"
