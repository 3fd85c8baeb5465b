"""Measure the features of every head on the pool."""

from plmcircuits.heads.describe import describe_heads
from plmcircuits.model_stage import open_model
from plmcircuits.seeding import generator, sample
from plmcircuits.sequences.examples import single_entry
from plmcircuits.stage import Input, Inputs, Job, Output
from plmcircuits.store import codecs


def main(job: Job, pool: Input, repeats: Inputs, max_pairs: int, data_seed: int, head_features: Output) -> None:
    examples = sample(single_entry(codecs.read_examples(pool, repeats)), max_pairs, generator(data_seed, "heads"))
    head_features.write(describe_heads(open_model(job), examples))
