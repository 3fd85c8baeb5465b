# Other counterfactuals, and circuits side by side.

from itertools import product

COMPARE = CONFIG["compare"]
REPEAT_TASKS = [task for task in STUDY.tasks if task in TASKS]
MANY_COPIES = [task for task in STUDY.screened_tasks if TASKS[task].many_copies]
USUAL = MAIN | {"counterfactual": [STUDY.counterfactual], "seed": SEEDS}
VARIED = {
    "model": STUDY.models,
    "task": STUDY.among_tasks(COMPARE["tasks"]),
    "counterfactual": [name for name in COMPARE["counterfactuals"] if name != STUDY.counterfactual],
    "seed": STUDY.first_seeds(COMPARE["seeds"]),
}
RUNS = [dict(zip(RUN, run)) for keys in (USUAL, VARIED) for run in product(*(keys[key] for key in RUN))]


def neighbours(run):
    """The runs of the same seed that differ in the task, the counterfactual or the model alone."""
    same_seed = [other for other in RUNS if str(other["seed"]) == str(run["seed"])]
    return [other for other in same_seed if sum(other[key] != run[key] for key in POOL) == 1]


COMPARISONS = [
    *tables("flip_rates", model=STUDY.models, task=REPEAT_TASKS),
    *tables("copy_reading", model=STUDY.models, task=MANY_COPIES),
    *tables("effects", "pools", "pairs", **VARIED),
    *circuit_tables("nodes", **VARIED),
    *(table("comparisons", **run) for run in RUNS if neighbours(run)),
]


rule survey_counterfactuals:
    """The flip rate of all ten counterfactuals, and of their control segments."""
    input:
        **MODEL,
        repeats=table("repeats"),
        solved=table("solved"),
        stamp=stamp(
            "survey_counterfactuals",
            max_entries=CONFIG["survey"]["max_entries"],
            either_side=CONFIG["pool"]["control_either_side"],
            data_seed=DATA_SEED,
            **COMPUTE,
        ),
    output:
        flip_rates=table("flip_rates"),
    log:
        log("survey_counterfactuals", "model", "task"),
    resources:
        **needs("survey_counterfactuals"),
    params:
        flags=flags,
    shell:
        STAGE


rule corrupt_copies:
    """Which of three or more copies does the model read?"""
    input:
        **MODEL,
        repeats=table("repeats"),
        solved=table("solved"),
        stamp=stamp("corrupt_copies", counterfactual=CONFIG["counterfactual"], data_seed=DATA_SEED, **COMPUTE),
    output:
        copy_reading=table("copy_reading"),
    log:
        log("corrupt_copies", "model", "task"),
    resources:
        **needs("corrupt_copies"),
    params:
        flags=flags,
    shell:
        STAGE


rule compare_circuits:
    """Overlap and cross faithfulness of each neighbouring circuit, with this one as the target."""
    input:
        **MODEL,
        pairs=table("pairs"),
        circuits=lambda w: [table("circuits", level="nodes", **run) for run in (w, *neighbours(w))],
        node_scores=lambda w: [table("node_scores", **run) for run in (w, *neighbours(w))],
        stamp=stamp("compare_circuits", ranking=SEARCH["ranking"], compared=neighbours, **COMPUTE),
    output:
        comparisons=table("comparisons"),
    log:
        log("compare_circuits", *RUN),
    resources:
        **needs("compare_circuits"),
    params:
        flags=flags,
    shell:
        STAGE
