"""Apply the logit lens to every head, MLP and layer on the pool."""

from plmcircuits.heads.lens import read_lens
from plmcircuits.model_stage import open_model
from plmcircuits.seeding import generator, sample
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs


def main(job: Job, pool: Input, max_pairs: int, data_seed: int, component_lens: Output) -> None:
    pairs = sample(codecs.read_pool(pool), max_pairs, generator(data_seed, "lens"))
    component_lens.write(read_lens(open_model(job), pairs) if pairs else [])
