"""Measure every counterfactual, and its control segment, on the solved entries."""

from plmcircuits.circuits import corruptions
from plmcircuits.model_stage import open_model
from plmcircuits.seeding import generator, sample
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs


def main(
    job: Job,
    repeats: Input,
    solved: Input,
    max_entries: int | None,
    either_side: bool,
    data_seed: int,
    flip_rates: Output,
) -> None:
    entries = sample(codecs.read_solved(solved, repeats), max_entries, generator(data_seed, "survey"))
    flip_rates.write(corruptions.flip_rates(open_model(job), entries, data_seed, either_side))
