"""Compare the probes' heads with AP-IG's and with random ones, on one seed's test pairs."""

import numpy as np

from plmcircuits.circuits.circuit import Circuit
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.model_stage import open_model
from plmcircuits.probes.bridge import compare, obstacle_row, rank_heads, residue_classes
from plmcircuits.probes.probe import head_columns
from plmcircuits.seeding import generator
from plmcircuits.stage import Input, Job, Output, Settings
from plmcircuits.store import codecs, tables


def main(
    job: Job,
    seed: int,
    repeats: Input,
    pools: Input,
    pairs: Input,
    node_scores: Input,
    circuits: Input,
    settings: Settings,
    bridge: Output,
) -> None:
    discovery, entries = codecs.read_split(pairs, "discovery"), codecs.read_repeats(repeats)
    rng = generator(seed, "bridge")
    classes = residue_classes([entries[pair.id] for pair in discovery], settings["residues"], settings["masks"], rng)
    if len(classes) < 2:
        [pool] = tables.read_rows(pools)
        bridge.write([obstacle_row(pool["obstacle"] or "too few residues in the discovery repeats to form classes")])
        return
    model = open_model(job)
    shape, evaluator = model.shape, Evaluator(model, codecs.read_split(pairs, "test"))
    names = head_columns(shape.layers, shape.heads)["component"]
    scores = tables.read(node_scores).set_index("component")["score"][names].to_numpy()
    orders = [*rank_heads(model, classes, discovery, settings, rng).items(), ("ap-ig", np.argsort(-scores))]
    orders += [("random", rng.permutation(len(names))) for _ in range(settings["random_draws"])]

    def faithfulness(masks: list[np.ndarray]) -> list[float]:
        mlps = np.ones((shape.layers, shape.neurons), bool)
        outcomes = evaluator([Circuit(mask.reshape(shape.layers, -1), mlps) for mask in masks])
        return [outcome.faithfulness for outcome in outcomes]

    circuit = names.isin(tables.read(circuits)["component"]).to_numpy()
    rows = compare(orders, circuit, settings["top_heads"], faithfulness)
    bridge.write(row | {"heads": names[row["heads"]].tolist()} for row in rows)
