"""Score every component on one seed's discovery pairs. One pass serves all the levels that are asked for."""

import pandas as pd

from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.graph import LEVELS, Graph
from plmcircuits.model_stage import open_model
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs


def main(
    job: Job,
    pairs: Input,
    steps: int,
    levels: list[str],
    node_scores: Output,
    neuron_scores: Output,
    edge_scores: Output,
) -> None:
    model, discovery = open_model(job), codecs.read_split(pairs, "discovery")
    graph = Graph(model.shape)
    scores = attribute(model, discovery, steps, edges="edges" in levels) if discovery else None
    for level, output in zip(LEVELS, (node_scores, neuron_scores, edge_scores), strict=True):
        if scores and level in levels:
            output.write(pd.DataFrame({"component": graph.names(level), "score": scores.of_level(level, graph)}))
        else:
            output.write([])
