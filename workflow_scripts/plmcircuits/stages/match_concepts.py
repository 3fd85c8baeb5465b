"""Find the best concept of each consistent neuron, and of a sample of the others."""

import numpy as np

from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.files.annotations import read_annotations
from plmcircuits.model_stage import open_model
from plmcircuits.neurons.matching import Matcher, example_rows
from plmcircuits.seeding import generator, sample
from plmcircuits.sequences import concepts as library
from plmcircuits.sequences.examples import halves_by_group, showcase, single_entry
from plmcircuits.stage import Input, Inputs, Job, MaybeSource, Output, Settings
from plmcircuits.store import codecs


def main(
    job: Job,
    pool: Input,
    repeats: Inputs,
    consensus: Input,
    annotations: MaybeSource,
    options: Settings,
    data_seed: int,
    concepts: Output,
    neuron_concepts: Output,
    neuron_examples: Output,
) -> None:
    model, rng = open_model(job), generator(data_seed, "concepts")
    examples = sample(single_entry(codecs.read_examples(pool, repeats)), options["max_pairs"], rng)
    halves = halves_by_group(examples, rng) if options["held_out"] else [examples]
    in_circuit = parse_nodes(codecs.read_kept(consensus), model.shape).neurons
    scored = in_circuit.copy()
    scored.flat[rng.permutation(np.flatnonzero(~in_circuit))[: options["outside_neurons"]]] = True
    if not all(halves) or not scored.any():
        for output in job.outputs.values():
            output.write([])
        return
    known = library.concepts() + (library.own_concepts(read_annotations(annotations)) if annotations else [])
    matcher = Matcher.build(known, halves, options["min_tokens"], rng)
    aurocs = matcher.measure(model, np.argwhere(scored))
    matched = matcher.by_neuron(aurocs).assign(in_circuit=in_circuit[scored])
    concepts.write(matcher.by_concept(aurocs, in_circuit[scored]))
    neuron_concepts.write(matched)
    neuron_examples.write(example_rows(model, matched, known, showcase(halves[-1])))
