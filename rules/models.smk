# Stage each model once: download it if need be, then convert it.

CHECKPOINT = "results/work/checkpoints/{model}/files"
ORIGIN = "results/work/checkpoints/{model}/origin.json"


def downloaded(wildcards):
    return {} if STUDY.models[wildcards.model].folder else {"checkpoint": ancient(CHECKPOINT), "origin": ORIGIN}


rule fetch_model:
    """Download a pinned revision. Like every rule named fetch_*, it runs on the login node, outside the image."""
    input:
        stamp=stamp(
            "fetch_model", repo=lambda w: STUDY.models[w.model].repo, revision=lambda w: STUDY.models[w.model].revision
        ),
    output:
        checkpoint=directory(CHECKPOINT),
        origin=ORIGIN,
    log:
        log("fetch_model", "model"),
    resources:
        **needs("fetch_model"),
    params:
        flags=flags,
    shell:
        STAGE


rule convert_model:
    """Rewrite a checkpoint for the one encoder, and check its logits against upstream's."""
    input:
        unpack(downloaded),
        stamp=stamp("convert_model", folder=source(lambda w: STUDY.models[w.model].folder)),
    output:
        weights=WEIGHTS,
        models=table("models"),
    log:
        log("convert_model", "model"),
    resources:
        **needs("convert_model"),
    params:
        flags=flags,
    shell:
        STAGE
