"""Draw the baseline's random positions, from proteins with or without repeats."""

from plmcircuits.files.fasta import read_fasta
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.selection import random_positions
from plmcircuits.stage import Output, Source
from plmcircuits.store import codecs


def main(fasta: Source, lengths: list[int], size: int, data_seed: int, repeats: Output, funnel: Output) -> None:
    usable = read_fasta(fasta, on_skip=lambda *_: None)  # read_proteins lists the skipped records
    entries = random_positions((p for p in usable if lengths[0] <= len(p.sequence) <= lengths[1]), size, data_seed)
    steps = Funnel()
    steps.start(f"proteins of {lengths[0]} to {lengths[1]} residues sampled", len(entries))
    repeats.write(map(codecs.repeat_row, entries))
    funnel.write(steps.rows)
