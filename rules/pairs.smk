# From entries, or the user's table, to each seed's pairs. Nothing after these rules assumes repeats.

SCREEN, SPLITS = CONFIG["screen"], CONFIG["splits"]
OWN = {"task": OWN_TASK, "counterfactual": OWN_COUNTERFACTUAL}


def accuracy_tables(models, tasks):
    shards = range(SCREEN["shards"])
    files = tables("models", model=models)
    if CONFIG["pairs"]:
        return files + tables("accuracy", "task_accuracy", "funnel", stage="screen", shard=0, model=models, **OWN)
    files += tables("repeats", "funnel", stage="repeats", model="all", task=tasks)
    files += tables("accuracy", "task_accuracy", "funnel", stage="screen", model=models, task=tasks, shard=shards)
    if set(tasks) - set(PLANTED):
        files += tables("skipped_records", "funnel", stage="proteins", model="all", task="all")
    return files


ACCURACY = accuracy_tables(STUDY.models, STUDY.screened_tasks)


rule screen_repeats:
    """Mask each conserved position of one shard's entries in turn."""
    input:
        **MODEL,
        repeats=table("repeats"),
        stamp=stamp(
            "screen_repeats", max_masks=SCREEN["max_masks"], shards=SCREEN["shards"], data_seed=DATA_SEED, **COMPUTE
        ),
    output:
        accuracy=table("accuracy"),
    log:
        log("screen_repeats", "model", "task", "shard"),
    wildcard_constraints:
        task=one_of(TASKS),
    resources:
        **needs("screen_repeats"),
    params:
        flags=flags,
    shell:
        STAGE


rule select_solved:
    """The task's accuracy, and one masked position for each entry that the model solves."""
    input:
        repeats=table("repeats"),
        accuracy=tables("accuracy", shard=range(SCREEN["shards"])),
        stamp=stamp(
            "select_solved",
            min_accuracy=SCREEN["min_accuracy"],
            max_entries=CONFIG["pool"]["max_entries"],
            data_seed=DATA_SEED,
        ),
    output:
        solved=table("solved"),
        task_accuracy=table("task_accuracy"),
        funnel=table("funnel", stage="screen"),
    log:
        log("select_solved", "model", "task"),
    wildcard_constraints:
        task=one_of(TASKS),
    resources:
        **needs("select_solved"),
    params:
        flags=flags,
    shell:
        STAGE


rule corrupt_repeats:
    """Each solved entry under one counterfactual, and under a control edit."""
    input:
        **MODEL,
        repeats=table("repeats"),
        solved=table("solved"),
        stamp=stamp(
            "corrupt_repeats", either_side=CONFIG["pool"]["control_either_side"], data_seed=DATA_SEED, **COMPUTE
        ),
    output:
        effects=table("effects"),
    log:
        log("corrupt_repeats", *POOL),
    wildcard_constraints:
        task=one_of(TASKS),
    resources:
        **needs("corrupt_repeats"),
    params:
        flags=flags,
    shell:
        STAGE


rule screen_pairs:
    """The three rules above in one, for the user's own pairs."""
    input:
        **MODEL,
        stamp=stamp(
            "screen_pairs",
            table=source(lambda w: STUDY.pairs),
            max_entries=CONFIG["pool"]["max_entries"],
            data_seed=DATA_SEED,
            **COMPUTE,
        ),
    output:
        accuracy=table("accuracy", shard=0, **OWN),
        task_accuracy=table("task_accuracy", **OWN),
        effects=table("effects", **OWN),
        funnel=table("funnel", stage="screen", **OWN),
    log:
        log("screen_pairs", "model"),
    resources:
        **needs("screen_pairs"),
    params:
        flags=flags,
    shell:
        STAGE


rule build_pool:
    """Homology groups, the gap control, and the pairs whose prediction flips."""
    input:
        effects=table("effects"),
        flips=lambda w: tables("effects", model=w.model, task=w.task, counterfactual=STUDY.required_flips(w.model)),
        stamp=stamp(
            "build_pool",
            grouping={"by": SPLITS["by"], "identity": SPLITS["identity"]},
            min_pairs=CONFIG["pool"]["min_pairs"],
            min_gap=CONFIG["controls"]["min_gap"],
            required_flips=lambda w: STUDY.required_flips(w.model),
        ),
    output:
        pool=table("pool"),
        pools=table("pools"),
        control_tests=table("control_tests", part="pool"),
        funnel=table("funnel", stage="pool_{counterfactual}"),
    log:
        log("build_pool", *POOL),
    resources:
        **needs("build_pool"),
    params:
        flags=flags,
    shell:
        STAGE


localrules:
    draw_pairs,


rule draw_pairs:
    """One seed's sample, split by group into discovery, validation and test."""
    input:
        pool=table("pool"),
        stamp=stamp("draw_pairs", size=SPLITS["size"], shares=SPLITS["shares"]),
    output:
        pairs=table("pairs"),
    log:
        log("draw_pairs", *RUN),
    resources:
        **needs("draw_pairs"),
    params:
        flags=flags,
    shell:
        STAGE
