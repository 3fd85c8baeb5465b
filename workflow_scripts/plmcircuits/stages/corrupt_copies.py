"""Corrupt the copies of a many-copy repeat one at a time."""

from plmcircuits.circuits import corruptions
from plmcircuits.model_stage import open_model
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs


def main(job: Job, repeats: Input, solved: Input, counterfactual: str, data_seed: int, copy_reading: Output) -> None:
    entries = codecs.read_solved(solved, repeats)
    copy_reading.write(corruptions.copy_reading(open_model(job), entries, counterfactual, data_seed))
