# The image, and where each rule runs. Include this after every other rule that has a stage.


from plmcircuits.planning import machine


rule build_image:
    """An Apptainer image with the pinned dependencies."""
    input:
        stamp=stamp(
            "build_image",
            definition=source(lambda w: containers.DEFINITION),
            pins=source(lambda w: containers.PINS),
            base=CONFIG["cluster"]["image_base"],
            options=CONFIG["cluster"]["squashfs_options"],
        ),
    output:
        sif=str(containers.BUILT_IMAGE),
        card=str(containers.IMAGE_CARD),
    log:
        log("build_image"),
    resources:
        **needs("build_image"),
    params:
        flags=flags,
    shell:
        STAGE


# On one machine all jobs share its first GPU, so they take turns, unless `--resources gpu=N` lets in more.
if not CONTAINED and "gpu" not in workflow.global_resources and machine.has_gpu():
    workflow.register_resource("gpu", 1)

for staged in workflow.rules:
    if containers.runs_on_host(staged.name):
        staged.container_img = None
        workflow.localrules(staged.name)
    elif CONTAINED and workflow.is_main_process and staged.output and slurm.is_tiny(staged.name, COSTS):
        workflow.localrules(staged.name)
