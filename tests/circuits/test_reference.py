"""Against the numbers that the paper's own code produced."""

import numpy as np
import pandas as pd
import plmcircuits
import pytest
from plmcircuits.circuits import ladders
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.predictions import predict, predict_on
from support import REFERENCE, cli, tsv

PAIRS = REFERENCE / "pairs.tsv"
FAITHFULNESS = pd.read_csv(REFERENCE / "faithfulness.tsv", sep="\t").to_numpy().tolist()


def reference(name):
    [path] = REFERENCE.glob(f"{name}.tsv*")
    return pd.read_csv(path, sep="\t", index_col=0)


def assert_scores_match(scores, expected, kinds):
    scores = scores.set_index("component")["score"]
    assert set(scores.index) == set(expected.index)
    error = scores.reindex(expected.index) - expected["score"]
    assert error.abs().max() < 1e-3
    for kind in kinds:
        chosen = expected.index.str.contains(kind)
        assert np.linalg.norm(error[chosen]) < 0.01 * np.linalg.norm(expected["score"][chosen]), kind


def test_log_probabilities(esm2_8m):
    pairs, expected = plmcircuits.read_pairs(PAIRS), reference("log_probs")
    np.testing.assert_allclose(predict(esm2_8m, pairs).metric, expected["clean"], atol=1e-3)
    corrupt = predict_on(esm2_8m, pairs, [pair.counterfactual for pair in pairs])
    np.testing.assert_allclose(corrupt.metric, expected["counterfactual"], atol=1e-3)


@pytest.mark.parametrize(("level", "kinds"), [("neuron", ["n"]), ("edge", ["q$", "k$", "v$", "[^qkv]$"])])
def test_scores(esm2_8m, level, kinds):
    assert_scores_match(plmcircuits.attribute(PAIRS, esm2_8m, level=f"{level}s"), reference(f"{level}_scores"), kinds)


def test_node_scores_and_faithfulness_from_the_commands():
    assert_scores_match(tsv(cli("attribute", PAIRS, "--model", "esm2_8m").stdout), reference("node_scores"), ["h", "m"])
    row = tsv(cli("evaluate", PAIRS, "--model", "esm2_8m", "--circuit", REFERENCE / "circuits/nodes_62.tsv").stdout)
    assert list(row.columns) == ["clean", "counterfactual", "circuit", "faithfulness"]
    assert row["faithfulness"].item() == pytest.approx(dict(FAITHFULNESS)["nodes_62"], abs=5e-3)


@pytest.mark.parametrize(("circuit", "expected"), FAITHFULNESS)
def test_faithfulness(esm2_8m, circuit, expected):
    result = plmcircuits.evaluate(PAIRS, esm2_8m, REFERENCE / f"circuits/{circuit}.tsv")
    assert result["faithfulness"] == pytest.approx(expected, abs=5e-3)


def test_the_reference_scores_give_the_reference_circuits(esm2_8m):
    graph = Graph(esm2_8m.shape)

    def scores(level):
        return reference(f"{level[:-1]}_scores")["score"].reindex(graph.names(level)).to_numpy()

    def members(ladder, level, size):
        return set(np.array(graph.names(level))[ladder.members(size)])

    nodes = ladders.node_ladder(graph, scores("nodes"), "absolute")
    assert members(nodes, "nodes", 64) - {"input"} == set(reference("circuits/nodes_62").index)
    neurons = ladders.neuron_ladder(nodes.circuit(64), scores("neurons"), "absolute", [1])
    assert members(neurons, "neurons", 64) == {n for n in reference("circuits/neurons_64").index if n[0] == "m"}
    edges = ladders.edge_ladder(graph, scores("edges"), "absolute", [1])
    for size in (300, 2000):
        assert members(edges, "edges", size) == set(reference(f"circuits/edges_{size}").index)
