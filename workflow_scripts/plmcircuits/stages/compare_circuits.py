"""Compare one circuit with those of the other tasks, counterfactuals and models of the same seed."""

from plmcircuits.circuits import overlap
from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.circuits.graph import Graph
from plmcircuits.circuits.ladders import node_ladder
from plmcircuits.model_stage import open_model
from plmcircuits.stage import Input, Inputs, Job, Output
from plmcircuits.store import codecs, tables

_AXES = ("task", "counterfactual", "model")


def main(job: Job, pairs: Input, circuits: Inputs, node_scores: Inputs, ranking: str, comparisons: Output) -> None:
    """The first of `circuits` and `node_scores` is the target's."""
    model, test = open_model(job), codecs.read_split(pairs, "test")
    graph, sources = Graph(model.shape), []
    for members, scores in zip(map(tables.read, circuits), map(tables.read, node_scores), strict=True):
        if test and scores["component"].tolist() == graph.sources:  # else it found no circuit, or has another shape
            ladder = node_ladder(graph, scores["score"].to_numpy(), ranking)
            sources.append((scores.iloc[0], parse_nodes(members["component"], model.shape), ladder))
    if len(sources) < 2:
        comparisons.write([])
        return

    target = sources[0][1]
    size = int(overlap.with_logits(target).sum())
    cut = [ladder.circuit(size) for _, _, ladder in sources]
    outcomes = Evaluator(model, test)([*(circuit for _, circuit, _ in sources), *cut])
    relative = [outcome.faithfulness / (outcomes[0].faithfulness or float("nan")) for outcome in outcomes]
    differing = [[axis for axis in _AXES if keys[axis] != job.keys[axis]] for keys, _, _ in sources]
    comparisons.write(
        {"axis": axis, "source": keys[axis], "target": job.keys[axis], **overlap.overlaps(circuit, target)}
        | {"faithfulness": relative[i], "equal_size_faithfulness": relative[len(sources) + i]}
        | {"equal_size_iou": overlap.overlaps(cut[i], target)["iou"]}
        for i, (keys, circuit, _) in enumerate(sources)
        for axis in differing[i] or sorted({axis for axes in differing for axis in axes})
    )
