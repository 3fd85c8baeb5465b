# Stage each model once: download it if need be, and convert it if it is an encoder.

from plmcircuits.planning.study import staged_folder

CHECKPOINT = str(staged_folder("{model}"))
ORIGIN = str(staged_folder("{model}").with_name("origin.json"))
LOCAL_FOLDER = source(lambda w: CHECKPOINTS[w.model].folder)


def downloaded(wildcards):
    return {} if CHECKPOINTS[wildcards.model].folder else {"checkpoint": ancient(CHECKPOINT), "origin": ORIGIN}


rule fetch_model:
    """Download an encoder or a text model. This runs on the login node, outside the image."""
    input:
        stamp=stamp(
            "fetch_model", repo=lambda w: CHECKPOINTS[w.model].repo, revision=lambda w: CHECKPOINTS[w.model].revision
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
        stamp=stamp("convert_model", folder=LOCAL_FOLDER),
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
