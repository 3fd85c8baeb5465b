"""Find one seed's circuit at one level."""

from plmcircuits.circuits import discovery, ladders
from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.circuits.graph import Graph
from plmcircuits.model_stage import open_model
from plmcircuits.stage import Input, Inputs, Job, Output, Settings
from plmcircuits.store import codecs, tables


def main(
    job: Job,
    pairs: Input,
    scores: Input,
    node_circuit: Inputs,
    level: str,
    search: Settings,
    faithfulness: Output,
    circuits: Output,
    circuit_quality: Output,
) -> None:
    model, scored = open_model(job), tables.read(scores, ["component", "score"])
    if scored.empty:  # the pool had an obstacle, which the `pools` table states
        for output in job.outputs.values():
            output.write([])
        return
    graph, values = Graph(model.shape), scored["score"].to_numpy()
    ladder: ladders.Ladder
    if level == "nodes":
        ladder = ladders.node_ladder(graph, values, search["ranking"], search["step"])
    elif level == "neurons":
        nodes = parse_nodes(tables.read(node_circuit)["component"], model.shape)
        ladder = ladders.neuron_ladder(nodes, values, search["ranking"], search["fractions"])
    else:
        ladder = ladders.edge_ladder(graph, values, search["ranking"], search["fractions"])
    validation, test = (Evaluator(model, codecs.read_split(pairs, split)) for split in ("validation", "test"))
    curve, outcomes = discovery.choose_size(ladder, validation, search["target"], search)
    faithfulness.write(discovery.curve_rows(ladder, curve, outcomes))
    circuits.write(scored[ladder.members(curve.chosen)])
    circuit_quality.write([discovery.summary_row(ladder, curve, test, search["target"])])
