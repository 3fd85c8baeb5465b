"""Hold one seed's node circuit against random circuits, knock-outs and exact patching."""

from plmcircuits.circuits import controls
from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.model_stage import open_model
from plmcircuits.seeding import generator, sample
from plmcircuits.stage import Input, Job, Output, Settings
from plmcircuits.store import codecs, tables


def main(
    job: Job, pairs: Input, circuits: Input, options: Settings, steps: int, seed: int, control_tests: Output
) -> None:
    model, test = open_model(job), codecs.read_split(pairs, "test")
    tests = []
    if test:
        circuit, evaluate = parse_nodes(tables.read(circuits)["component"], model.shape), Evaluator(model, test)
        rng = generator(seed, "controls")
        patched = sample(codecs.read_split(pairs, "discovery"), options["patched_pairs"], rng)
        tests += controls.random_circuit_tests(evaluate, circuit, options, rng)
        tests += controls.necessity_tests(evaluate, circuit, options, rng)
        tests += controls.exact_patching_tests(model, patched, steps, options, rng)
    control_tests.write(tests)
