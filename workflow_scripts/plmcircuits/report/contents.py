"""The report's sections, in order."""

from plmcircuits.report import circuits, data
from plmcircuits.report.blocks import Section

_NO_CIRCUIT = "No circuit was found, so there is nothing to show."

SECTIONS = [
    Section("funnel", "Filters", data.funnel),
    Section("accuracy", "Accuracy", data.accuracy),
    Section("faithfulness", "Faithfulness", circuits.faithfulness, _NO_CIRCUIT),
    Section("consensus", "Consensus", circuits.consensus, _NO_CIRCUIT),
]
