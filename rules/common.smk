# The study's settings, and what every rule shares.

from plmcircuits.files.atomic import write_json
from plmcircuits.planning.config import load_config
from plmcircuits.planning.preflight import check_inputs
from plmcircuits.planning.stamps import write_stamp
from plmcircuits.planning.study import OWN_COUNTERFACTUAL, OWN_TASK, Study
from plmcircuits.planning.wiring import STAGE, flags, log, prepare_jobs, source, stop_on_bad_input, table, tables

with stop_on_bad_input():
    CONFIG = load_config(config)
    STUDY = Study(CONFIG)
    if workflow.is_main_process:
        check_inputs(STUDY)
prepare_jobs()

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


onstart:
    write_json(Path("results/config.json"), CONFIG)


def stamp(rule, **settings):
    """The inputs that stand for a rule's code and settings. A setting may be a function of the wildcards."""

    def inputs(wildcards):
        with stop_on_bad_input():
            values = {name: value(wildcards) if callable(value) else value for name, value in settings.items()}
            variant = "/".join(wildcards) if any(map(callable, settings.values())) else ""
            return [str(write_stamp(rule, values, variant))]

    return inputs


def needs(rule):
    """A rule's resources."""
    return {}


def one_of(names):
    """A wildcard constraint."""
    return "|".join(names) or "(?!)"
