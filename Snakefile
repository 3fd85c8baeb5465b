# plmcircuits: from proteins and a model to a circuit, a verdict on it, and a report.

import sys
from pathlib import Path

# In a checkout, the library beside this file is the one that runs.
sys.path.insert(0, str(Path(workflow.basedir, "workflow_scripts")))


include: "rules/common.smk"
include: "rules/models.smk"
include: "rules/data.smk"
include: "rules/pairs.smk"
include: "rules/circuits.smk"
include: "rules/controls.smk"
include: "rules/comparisons.smk"
include: "rules/mechanism.smk"
include: "rules/probes.smk"
include: "rules/report.smk"
include: "rules/cluster.smk"


rule all:
    """The whole study, with its database and report."""
    default_target: True
    input:
        "results/report.html",


rule quick:
    """The first model's node circuits on the first task, with their verdict and a report of their own."""
    input:
        "results/quick/report.html",


rule accuracy:
    """The screen alone: does the model solve the tasks?"""
    input:
        ACCURACY,


rule image:
    """The Apptainer image alone."""
    input:
        containers.BUILT_IMAGE,


rule circuits:
    """The circuits of every seed and level, and their consensus."""
    input:
        NODE_CIRCUITS + FINER_CIRCUITS,


rule controls:
    """The verdict on each node circuit."""
    input:
        CONTROLS,


rule comparisons:
    """All counterfactuals, and circuits across tasks, counterfactuals and models."""
    input:
        COMPARISONS,


rule heads:
    """Head features, types and examples."""
    input:
        HEADS,


rule concepts:
    """Neuron concepts."""
    input:
        CONCEPTS,


rule mechanism:
    """The logit lens and group interactions."""
    input:
        MECHANISM,


rule probes:
    """IPA, Head2Feat, steering and the bridge."""
    input:
        PROBES,
