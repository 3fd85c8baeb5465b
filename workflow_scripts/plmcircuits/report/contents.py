"""The report's sections, in order."""

from plmcircuits.report import circuits, data, probes, steering
from plmcircuits.report.blocks import Section

_NO_CIRCUIT = "No circuit was found, so there is nothing to show."

SECTIONS = [
    Section("funnel", "Filters", data.funnel),
    Section("accuracy", "Accuracy", data.accuracy),
    Section("faithfulness", "Faithfulness", circuits.faithfulness, _NO_CIRCUIT),
    Section("consensus", "Consensus", circuits.consensus, _NO_CIRCUIT),
    Section("probes", "Probes", probes.probes, "No data set was probed. Name one under probe_sets."),
    Section("contrasts", "Contrasts", probes.contrasts, "No text pairs were given under probe_contrasts."),
    Section("steering", "Steering", steering.steering, "No data set names a target under steer_to."),
    Section("bridge", "Probes and circuits", steering.bridge),
]
