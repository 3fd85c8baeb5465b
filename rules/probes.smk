# Identity-Projection: probes on pooled head outputs, steering, and the bridge to the circuits.

from plmcircuits.planning.study import existing_file

FITTING, STEERING, BRIDGE = CONFIG["probes"], CONFIG["steering"], CONFIG["bridge"]
PROBED = ("model", "dataset")
POOLED = "results/work/pooled/{model}/{dataset}.safetensors"
PROTEIN_SETS, TEXT_SETS = PROBING.of_kind("sequence"), PROBING.of_kind("text")

PROBES = tables(
    "bridge", **MAIN | {"task": STUDY.among_tasks(set(BRIDGE["tasks"]) - {OWN_TASK})}, seed=SEEDS[: BRIDGE["seeds"]]
)
for name, entry in PROBING.sets.items():
    keys = {"model": PROBING.models(name), "dataset": name}
    fitted = ("probe_items", "probe_metrics", "probe_heads", "probe_search", "probe_predictions")
    PROBES += tables(*fitted, seed=SEEDS[: FITTING["seeds"]], **keys)
    if name in TEXT_SETS:
        PROBES += tables("probe_answers", **keys)
    if entry["steer_to"]:
        steered = ["steering", "steering_replies"] if name in TEXT_SETS else ["steering"]
        PROBES += tables(*steered, seed=SEEDS[: STEERING["seeds"]], **keys)
for name, entry in PROBING.contrasts.items():
    PROBES += tables("probe_contrasts", model=PROBING.text_model(entry), dataset=name)


def steering_settings(shared, own):
    common = {key: STEERING[key] for key in ("strengths", "head_share", *shared)}
    return lambda w: common | PROBING.settings(w.dataset, "steer_to", "steer_from", *own)


def fit_settings(wildcards):
    searched = int(wildcards.seed) in SEEDS[: FITTING["search_seeds"]]
    shared = {key: FITTING[key] for key in ("top_heads", "exemplars", "head2feat")}
    return shared | {"search_weights": FITTING["search_weights"] if searched else []}


rule split_probe_set:
    """A data set's items, split by group into training and test."""
    input:
        stamp=stamp(
            "split_probe_set",
            table=source(lambda w: PROBING.table(w.dataset)),
            release=lambda w: PROBING.release(w.dataset),
            classes=lambda w: PROBING.sets[w.dataset]["classes"],
            max_per_class=FITTING["max_per_class"],
            test_share=FITTING["test_share"],
            identity=CONFIG["splits"]["identity"],
            data_seed=DATA_SEED,
        ),
    output:
        probe_items=table("probe_items"),
    log:
        log("split_probe_set", "dataset"),
    resources:
        **needs("split_probe_set"),
    params:
        flags=flags,
    shell:
        STAGE


rule pool_proteins:
    """Each protein's mean head outputs."""
    input:
        **MODEL,
        probe_items=table("probe_items"),
        stamp=stamp("pool_proteins", **COMPUTE),
    output:
        pooled=POOLED,
    log:
        log("pool_proteins", *PROBED),
    wildcard_constraints:
        dataset=one_of(PROTEIN_SETS),
    resources:
        **needs("pool_proteins"),
    params:
        flags=flags,
    shell:
        STAGE


rule pool_texts:
    """The head outputs of each text and class name, and the model's own answers."""
    input:
        unpack(downloaded),
        probe_items=table("probe_items"),
        stamp=stamp(
            "pool_texts",
            folder=LOCAL_FOLDER,
            reading=lambda w: PROBING.settings(w.dataset, "template", "pooling", "max_tokens"),
            question=lambda w: PROBING.sets[w.dataset]["question"],
            asked_items=FITTING["asked_items"],
            data_seed=DATA_SEED,
            **COMPUTE,
        ),
    output:
        pooled=POOLED,
        probe_answers=table("probe_answers"),
    log:
        log("pool_texts", *PROBED),
    wildcard_constraints:
        dataset=one_of(TEXT_SETS),
    resources:
        **needs("pool_texts"),
    params:
        flags=flags,
    shell:
        STAGE


rule fit_probes:
    """IPA, Head2Feat, their baselines and their controls, for one seed."""
    input:
        probe_items=table("probe_items"),
        pooled=POOLED,
        probe_answers=lambda w: table("probe_answers", **w) if w.dataset in TEXT_SETS else [],
        stamp=stamp("fit_probes", fitting=fit_settings),
    output:
        probe_metrics=table("probe_metrics"),
        probe_heads=table("probe_heads"),
        probe_search=table("probe_search"),
        probe_predictions=table("probe_predictions"),
        probe="results/probes/{model}/{dataset}/seed{seed}.safetensors",
    log:
        log("fit_probes", *PROBED, "seed"),
    resources:
        **needs("fit_probes"),
    params:
        flags=flags,
    shell:
        STAGE


rule steer_proteins:
    """Move the masked prediction toward each target."""
    input:
        **MODEL,
        probe_items=table("probe_items"),
        stamp=stamp("steer_proteins", settings=steering_settings(["window", "examples", "masks"], []), **COMPUTE),
    output:
        steering=table("steering"),
    log:
        log("steer_proteins", *PROBED, "seed"),
    wildcard_constraints:
        dataset=one_of(PROTEIN_SETS),
    resources:
        **needs("steer_proteins"),
    params:
        flags=flags,
    shell:
        STAGE


rule steer_texts:
    """Move the replies toward each target."""
    input:
        unpack(downloaded),
        probe_items=table("probe_items"),
        pooled=POOLED,
        stamp=stamp(
            "steer_texts",
            folder=LOCAL_FOLDER,
            prompts=source(lambda w: PROBING.prompts(w.dataset)),
            settings=steering_settings(["tokens"], ["instruction"]),
            **COMPUTE,
        ),
    output:
        steering=table("steering"),
        steering_replies=table("steering_replies"),
    log:
        log("steer_texts", *PROBED, "seed"),
    wildcard_constraints:
        dataset=one_of(TEXT_SETS),
    resources:
        **needs("steer_texts"),
    params:
        flags=flags,
    shell:
        STAGE


rule contrast_texts:
    """Each head's contrastive influence on sets of text pairs."""
    input:
        unpack(downloaded),
        stamp=stamp(
            "contrast_texts",
            folder=LOCAL_FOLDER,
            table=source(lambda w: existing_file(PROBING.contrasts[w.dataset]["table"])),
            settings=lambda w: {key: PROBING.contrasts[w.dataset][key] for key in ("poles", "pooling", "max_tokens")},
            **COMPUTE,
        ),
    output:
        probe_contrasts=table("probe_contrasts"),
    log:
        log("contrast_texts", *PROBED),
    resources:
        **needs("contrast_texts"),
    params:
        flags=flags,
    shell:
        STAGE


rule bridge_probes:
    """Pick heads by probing one seed's discovery repeats, and test them like a circuit on its test pairs."""
    input:
        **MODEL,
        repeats=table("repeats"),
        pools=table("pools"),
        pairs=table("pairs"),
        node_scores=table("node_scores"),
        circuits=table("circuits", level="nodes"),
        stamp=stamp(
            "bridge_probes",
            settings={key: FITTING[key] for key in ("top_heads", "exemplars", "head2feat")}
            | {key: BRIDGE[key] for key in ("residues", "masks", "random_draws")},
            **COMPUTE,
        ),
    output:
        bridge=table("bridge"),
    log:
        log("bridge_probes", *RUN),
    resources:
        **needs("bridge_probes"),
    params:
        flags=flags,
    shell:
        STAGE
