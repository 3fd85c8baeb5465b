"""Generate a synthetic task's entries."""

from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.synthetic import planted_repeats
from plmcircuits.stage import Output, Settings
from plmcircuits.store import codecs


def main(task: str, design: Settings, data_seed: int, repeats: Output, funnel: Output) -> None:
    entries = planted_repeats(task, design, data_seed)
    steps = Funnel()
    steps.start("sequences generated", len(entries))
    repeats.write(map(codecs.repeat_row, entries))
    funnel.write(steps.rows)
