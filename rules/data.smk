# From proteins to each task's entries. No model is involved.

from plmcircuits.sequences.tasks import TASKS

SCAN, REPEATS = CONFIG["scan"], CONFIG["repeats"]
FILTERS = {key: REPEATS[key] for key in ("strict", "percentiles", "bounds", "isolated", "balance_identity")}
PLANTED = [name for name, task in TASKS.items() if task.source == "planted"]
NATURAL = [name for name, task in TASKS.items() if task.source not in ("planted", "random")]


def finder_options(wildcards):
    if wildcards.finder == "radar":
        return {"program": REPEATS["radar_program"], "seed": DATA_SEED}
    return {"threshold": REPEATS["min_exact_length" if wildcards.finder == "exact" else "min_score"]}


rule read_proteins:
    """Read the FASTA once, keeping the usable proteins of the wanted lengths."""
    input:
        stamp=stamp(
            "read_proteins",
            fasta=source(lambda w: STUDY.proteins),
            lengths=[SCAN["min_length"], SCAN["max_length"]],
            sample=SCAN["sample"],
            data_seed=DATA_SEED,
        ),
    output:
        proteins=table("proteins"),
        skipped_records=table("skipped_records"),
        funnel=table("funnel", stage="proteins", model="all", task="all"),
    log:
        log("read_proteins"),
    resources:
        **needs("read_proteins"),
    params:
        flags=flags,
    shell:
        STAGE


rule scan_proteins:
    """SEG, then one repeat finder, on one shard."""
    input:
        proteins=table("proteins"),
        stamp=stamp(
            "scan_proteins", options=finder_options, saved=source(lambda w: STUDY.saved_radar), shards=SCAN["shards"]
        ),
    output:
        families=table("families"),
    log:
        log("scan_proteins", "finder", "shard"),
    resources:
        **needs("scan_proteins"),
    params:
        flags=flags,
    shell:
        STAGE


rule filter_repeats:
    """The paper's filters, for one natural task."""
    input:
        families=lambda w: tables("families", finder=STUDY.finder(w.task), shard=range(SCAN["shards"])),
        stamp=stamp("filter_repeats", filters=FILTERS, max_entries=CONFIG["screen"]["max_entries"], data_seed=DATA_SEED),
    output:
        repeats=table("repeats"),
        funnel=table("funnel", stage="repeats", model="all"),
    log:
        log("filter_repeats", "task"),
    wildcard_constraints:
        task=one_of(NATURAL),
    resources:
        **needs("filter_repeats"),
    params:
        flags=flags,
    shell:
        STAGE


rule plant_repeats:
    """Random sequences with a planted repeat."""
    input:
        stamp=stamp("plant_repeats", design=lambda w: CONFIG.get(w.task, CONFIG["synthetic"]), data_seed=DATA_SEED),
    output:
        repeats=table("repeats"),
        funnel=table("funnel", stage="repeats", model="all"),
    log:
        log("plant_repeats", "task"),
    wildcard_constraints:
        task=one_of(PLANTED),
    resources:
        **needs("plant_repeats"),
    params:
        flags=flags,
    shell:
        STAGE


rule sample_baseline:
    """One random position in each of a sample of proteins."""
    input:
        stamp=stamp(
            "sample_baseline",
            fasta=source(lambda w: STUDY.proteins),
            lengths=[SCAN["min_length"], CONFIG["baseline"]["max_length"]],
            size=CONFIG["baseline"]["size"],
            data_seed=DATA_SEED,
        ),
    output:
        repeats=table("repeats", task="baseline"),
        funnel=table("funnel", stage="repeats", model="all", task="baseline"),
    log:
        log("sample_baseline"),
    resources:
        **needs("sample_baseline"),
    params:
        flags=flags,
    shell:
        STAGE
