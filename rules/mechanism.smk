# What the consistent components do: head types, neuron concepts, the logit lens and group interactions.

EXPLAINED = MAIN | {"task": STUDY.among_tasks(CONFIG["mechanism_tasks"])}
WITH_NEURONS = MAIN | {"task": [task for task in EXPLAINED["task"] if task in CONFIG["neuron_tasks"]]}
HEADS = tables(
    "head_features",
    "head_clusters",
    "cluster_quality",
    "cluster_profiles",
    "attention_maps",
    "residue_scores",
    **EXPLAINED,
)
CONCEPTS = tables("concepts", "neuron_concepts", "neuron_examples", **WITH_NEURONS)
MECHANISM = tables("component_lens", "logit_lens", "interactions", **EXPLAINED)


def repeats_if_any(wildcards):
    return [] if wildcards.task == OWN_TASK else table("repeats", **wildcards)


rule describe_heads:
    """The features of every head."""
    input:
        **MODEL,
        pool=table("pool"),
        repeats=repeats_if_any,
        stamp=stamp("describe_heads", max_pairs=CONFIG["heads"]["max_pairs"], data_seed=DATA_SEED, **COMPUTE),
    output:
        head_features=table("head_features"),
    log:
        log("describe_heads", *POOL),
    resources:
        **needs("describe_heads"),
    params:
        flags=flags,
    shell:
        STAGE


rule cluster_heads:
    """k-means on the consistent heads."""
    input:
        head_features=table("head_features"),
        consensus=table("consensus", level="nodes"),
        stamp=stamp("cluster_heads", clusters=CONFIG["heads"]["clusters"], floors=CONFIG["heads"]["floors"]),
    output:
        head_clusters=table("head_clusters"),
        cluster_quality=table("cluster_quality"),
        cluster_profiles=table("cluster_profiles"),
    log:
        log("cluster_heads", *POOL),
    resources:
        **needs("cluster_heads"),
    params:
        flags=flags,
    shell:
        STAGE


rule draw_examples:
    """Attention maps of the consistent heads, and attribution along a sequence."""
    input:
        **MODEL,
        pool=table("pool"),
        effects=table("effects"),
        repeats=repeats_if_any,
        consensus=table("consensus", level="nodes"),
        stamp=stamp("draw_examples", highlight=CONFIG["highlight"], steps=CONFIG["attribution"]["steps"], **COMPUTE),
    output:
        attention_maps=table("attention_maps"),
        residue_scores=table("residue_scores"),
    log:
        log("draw_examples", *POOL),
    resources:
        **needs("draw_examples"),
    params:
        flags=flags,
    shell:
        STAGE


rule match_concepts:
    """Each consistent neuron's best concept, by exact AUROC, beside the baselines."""
    input:
        **MODEL,
        pool=table("pool"),
        repeats=repeats_if_any,
        consensus=table("consensus", level="neurons"),
        stamp=stamp(
            "match_concepts",
            annotations=source(lambda w: STUDY.annotations),
            options=CONFIG["concepts"],
            data_seed=DATA_SEED,
            **COMPUTE,
        ),
    output:
        concepts=table("concepts"),
        neuron_concepts=table("neuron_concepts"),
        neuron_examples=table("neuron_examples"),
    log:
        log("match_concepts", *POOL),
    resources:
        **needs("match_concepts"),
    params:
        flags=flags,
    shell:
        STAGE


rule read_lens:
    """The logit lens of every head, MLP and layer."""
    input:
        **MODEL,
        pool=table("pool"),
        stamp=stamp("read_lens", max_pairs=CONFIG["heads"]["max_pairs"], data_seed=DATA_SEED, **COMPUTE),
    output:
        component_lens=table("component_lens"),
    log:
        log("read_lens", *POOL),
    resources:
        **needs("read_lens"),
    params:
        flags=flags,
    shell:
        STAGE


rule trace_mechanism:
    """The lens and the edges, by group."""
    input:
        head_clusters=table("head_clusters"),
        consensus=table("consensus", level="nodes"),
        component_lens=table("component_lens"),
        edges=lambda w: table("consensus", level="edges", **w) if w.task in CONFIG["edge_tasks"] else [],
        stamp=stamp(
            "trace_mechanism",
            share=CONFIG["consensus"]["interaction_share"],
            seeds=len(SEEDS),
            with_edges=lambda w: w.task in CONFIG["edge_tasks"],
        ),
    output:
        logit_lens=table("logit_lens"),
        interactions=table("interactions"),
    log:
        log("trace_mechanism", *POOL),
    resources:
        **needs("trace_mechanism"),
    params:
        flags=flags,
    shell:
        STAGE
