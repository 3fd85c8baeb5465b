"""The report's sections, in order."""

from plmcircuits.report import (
    circuits,
    comparisons,
    controls,
    counterfactuals,
    data,
    heads,
    mechanism,
    methods,
    neurons,
    probes,
    published,
    steering,
    tracks,
)
from plmcircuits.report.blocks import Section

_NO_CIRCUIT = "No circuit was found, so there is nothing to show."
_NEEDS_CIRCUIT = "Nothing to show: this part was not asked for, or no consistent component was found."
_NEEDS_TWO = "Not applicable: it takes circuits for two tasks, two counterfactuals or two models of one shape."

SECTIONS = [
    Section("controls", "Controls", controls.controls),
    Section("funnel", "Filters", data.funnel),
    Section("accuracy", "Accuracy", data.accuracy),
    Section("faithfulness", "Faithfulness", circuits.faithfulness, _NO_CIRCUIT),
    Section("consensus", "Consensus", circuits.consensus, _NO_CIRCUIT),
    Section("diagram", "Diagram", mechanism.diagram, _NEEDS_CIRCUIT),
    Section("heads", "Heads", heads.heads, _NEEDS_CIRCUIT),
    Section("neurons", "Neurons", neurons.neurons, _NEEDS_CIRCUIT),
    Section("mechanism", "Mechanism", mechanism.mechanism, _NEEDS_CIRCUIT),
    Section("residues", "Residues", tracks.residues, _NEEDS_CIRCUIT),
    Section("counterfactuals", "Counterfactuals", counterfactuals.counterfactuals, needs_repeats=True),
    Section("comparisons", "Comparisons", comparisons.comparisons, _NEEDS_TWO),
    Section(
        "further",
        "Further tasks",
        counterfactuals.further_tasks,
        "Not run: add sweep or multicopy to accuracy_tasks.",
        needs_repeats=True,
    ),
    Section("probes", "Probes", probes.probes, "Not run: name a data set under probe_sets."),
    Section("contrasts", "Contrasts", probes.contrasts, "Not run: name a table of text pairs under probe_contrasts."),
    Section("steering", "Steering", steering.steering, "Not run: give a data set a target under steer_to."),
    Section("bridge", "Probes and circuits", steering.bridge, needs_repeats=True),
    Section("published", "The paper", published.published, needs_repeats=True),
    Section("methods", "Methods", methods.methods),
]
