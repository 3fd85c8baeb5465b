"""Stream the FASTA into blocks of proteins to scan, and list the records that cannot be used."""

from collections.abc import Iterator
from itertools import batched

import numpy as np

from plmcircuits.errors import warn
from plmcircuits.files.fasta import read_fasta
from plmcircuits.progress import progress
from plmcircuits.seeding import draw
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.stage import Output, Source
from plmcircuits.types import Protein

BLOCK = 2000


def main(
    fasta: Source,
    lengths: list[int],
    sample: int | None,
    data_seed: int,
    proteins: Output,
    skipped_records: Output,
    funnel: Output,
) -> None:
    allowed = range(lengths[0], lengths[1] + 1)
    cutoff = 2**64
    if sample:  # the proteins with the lowest draws; a first pass finds where to cut
        fitting = (p for p in read_fasta(fasta, lambda *_: None) if len(p.sequence) in allowed)
        draws = np.fromiter((draw(data_seed, protein.id) for protein in fitting), np.uint64)
        cutoff = int(np.partition(draws, sample)[sample]) if len(draws) > sample else cutoff

    skipped: list[dict[str, object]] = []
    counts = dict.fromkeys(["usable", "fitting", "sampled"], 0)

    def chosen() -> Iterator[Protein]:
        records = read_fasta(fasta, lambda n, name, why: skipped.append({"record": n, "protein": name, "reason": why}))
        for protein in progress(records, "reading", "proteins"):
            counts["usable"] += 1
            counts["fitting"] += len(protein.sequence) in allowed
            if len(protein.sequence) in allowed and draw(data_seed, protein.id) < cutoff:
                counts["sampled"] += 1
                yield protein

    with proteins.writer() as append:
        for block in batched(chosen(), BLOCK):
            append({"protein": name, "sequence": sequence} for name, sequence in block)
    if skipped:
        warn(f"{fasta}: skipped {len(skipped)} unusable record(s); the table skipped_records lists them")
    steps = Funnel()
    steps.start("FASTA records", counts["usable"] + len(skipped))
    steps.step("unusable record", counts["usable"])
    steps.step(f"length outside {lengths[0]} to {lengths[1]}", counts["fitting"])
    steps.step("not in the sample", counts["sampled"])
    skipped_records.write(skipped)
    funnel.write(steps.rows)
