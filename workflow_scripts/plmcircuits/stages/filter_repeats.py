"""Filter the scan's families into one task's entries."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from plmcircuits.seeding import generator, sample
from plmcircuits.sequences.finders import Family
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.selection import natural_entries
from plmcircuits.sequences.tasks import TASKS
from plmcircuits.stage import Inputs, Output, Settings
from plmcircuits.store import codecs, tables
from plmcircuits.types import Protein


def _by_protein(files: list[Path]) -> Iterator[tuple[Protein, list[Family]]]:
    rows = (row for file in files for block in tables.read_groups(file) for row in block)
    for protein, found in groupby(rows, lambda row: Protein(row["protein"], row["sequence"])):
        yield (
            protein,
            [Family(tuple(zip(r["starts"], r["ends"], strict=True)), tuple(r["rows"]), r["score"]) for r in found],
        )


def main(
    families: Inputs,
    task: str,
    filters: Settings,
    max_entries: int | None,
    data_seed: int,
    repeats: Output,
    funnel: Output,
) -> None:
    steps = Funnel()
    entries = natural_entries(TASKS[task], _by_protein(families), filters, data_seed, steps)
    entries = sample(entries, max_entries, generator(data_seed, task))
    steps.step("not in the sample", len(entries))
    repeats.write(map(codecs.repeat_row, entries))
    funnel.write(steps.rows)
