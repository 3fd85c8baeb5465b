# Scores, circuits and their consensus, for nodes, neurons and edges.

SEARCH = CONFIG["search"]
SCORES = {"nodes": "node_scores", "neurons": "neuron_scores", "edges": "edge_scores"}


def circuit_tables(level, **keys):
    return tables(SCORES[level], "faithfulness", "circuits", "circuit_quality", level=level, **keys)


def node_circuit_tables(**keys):
    return [
        *tables("effects", "pools", "pairs", "funnel", stage=f"pool_{STUDY.counterfactual}", seed=SEEDS, **keys),
        *circuit_tables("nodes", seed=SEEDS, **keys),
        *tables("consensus", level="nodes", **keys),
    ]


NODE_CIRCUITS = node_circuit_tables(**MAIN)
FINER_CIRCUITS = []
for level, wanted in (("neurons", "neuron_tasks"), ("edges", "edge_tasks")):
    keys = MAIN | {"task": STUDY.among_tasks(CONFIG[wanted])}
    FINER_CIRCUITS += circuit_tables(level, seed=SEEDS, **keys) + tables("consensus", level=level, **keys)


def search_settings(wildcards):
    shared = {"ranking": SEARCH["ranking"], "stop": SEARCH["stop"]}
    if wildcards.level == "nodes":
        return shared | {"target": CONFIG["target_faithfulness"], "step": SEARCH["node_step"], "tolerance": 0}
    target = SEARCH["neuron_target" if wildcards.level == "neurons" else "edge_target"]
    return shared | {"target": target, "fractions": SEARCH["fractions"], "tolerance": SEARCH["tolerance"]}


rule score_components:
    """AP-IG and EAP-IG scores on one seed's discovery pairs."""
    input:
        **MODEL,
        pairs=table("pairs"),
        stamp=stamp(
            "score_components",
            steps=CONFIG["attribution"]["steps"],
            levels=lambda w: STUDY.levels(w.task, w.counterfactual),
            **COMPUTE,
        ),
    output:
        node_scores=table("node_scores"),
        neuron_scores=table("neuron_scores"),
        edge_scores=table("edge_scores"),
    log:
        log("score_components", *RUN),
    resources:
        **needs("score_components"),
    params:
        flags=flags,
    shell:
        STAGE


rule search_circuit:
    """The faithfulness curve on the validation pairs, and the chosen circuit on the test pairs."""
    input:
        **MODEL,
        pairs=table("pairs"),
        scores=lambda w: table(SCORES[w.level], **w),
        node_circuit=lambda w: table("circuits", **{**w, "level": "nodes"}) if w.level == "neurons" else [],
        stamp=stamp("search_circuit", search=search_settings, **COMPUTE),
    output:
        faithfulness=table("faithfulness"),
        circuits=table("circuits"),
        circuit_quality=table("circuit_quality"),
    log:
        log("search_circuit", *RUN, "level"),
    resources:
        **needs("search_circuit"),
    params:
        flags=flags,
    shell:
        STAGE


rule find_consensus:
    """The components that most seeds select."""
    input:
        scores=lambda w: tables(SCORES[w.level], seed=SEEDS, **w),
        circuits=tables("circuits", seed=SEEDS),
        stamp=stamp("find_consensus", share=CONFIG["consensus"]["share"], seeds=sorted(SEEDS)),
    output:
        consensus=table("consensus"),
    log:
        log("find_consensus", *POOL, "level"),
    resources:
        **needs("find_consensus"),
    params:
        flags=flags,
    shell:
        STAGE
