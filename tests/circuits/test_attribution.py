from dataclasses import replace

import naive
import numpy as np
import pytest
from plmcircuits.circuits.attribution import attribute, attribute_positions
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.predictions import predict, predict_on
from support import repeat_pairs

PAIRS = repeat_pairs([24, 25, 26, 26, 40])


def with_budget(model, tokens):
    return replace(model, batch_tokens={"attribution": tokens})


def gap(model, pairs):
    return (predict(model, pairs).metric - predict_on(model, pairs, [p.counterfactual for p in pairs]).metric).mean()


@pytest.mark.parametrize("steps", [5, 7])
def test_edge_scores_equal_those_of_naive_autograd(tiny, steps):
    exists = Graph(tiny.shape).edges
    expected = np.mean([naive.edge_scores(tiny, pair, steps) for pair in PAIRS], 0)[exists]
    actual = attribute(tiny, PAIRS, steps, edges=True).edges
    assert np.abs(expected).max() > 1e-2
    np.testing.assert_allclose(actual[exists], expected, atol=2e-5)
    assert not actual[~exists].any()


def test_edges_and_neurons_sum_to_their_node(tiny):
    scores = attribute(tiny, PAIRS, 5, edges=True)
    np.testing.assert_allclose(scores.edges.sum(1), scores.nodes, atol=2e-5)
    np.testing.assert_allclose(scores.neurons.sum(1), scores.nodes[1:].reshape(tiny.shape.layers, -1)[:, -1], atol=2e-5)
    assert scores.edges[0, -1] == 0  # both inputs hold the mask where the logits are read


@pytest.mark.parametrize(("counterfactual", "foil"), [("blosum100", None), ("mask100", None), ("blosum100", "B")])
def test_the_input_score_tends_to_the_whole_effect(esm2_8m, counterfactual, foil):
    pairs = [replace(pair, foil=foil) for pair in repeat_pairs([36], unit=14, counterfactual=counterfactual)]
    errors = [abs(attribute(esm2_8m, pairs, steps).nodes[0] / gap(esm2_8m, pairs) - 1) for steps in (2, 200)]
    assert errors[1] < min(errors[0], 0.03)


def test_scores_do_not_depend_on_batch_size_order_or_padding(tiny):
    alone = attribute(with_budget(tiny, 1), PAIRS, 5, edges=True)
    together = attribute(with_budget(tiny, 10_000), PAIRS[::-1], 5, edges=True)
    for level in ("nodes", "neurons", "edges"):
        np.testing.assert_allclose(getattr(alone, level), getattr(together, level), atol=2e-5)


def test_a_pair_with_no_difference_scores_zero(tiny):
    scores = attribute(tiny, [replace(PAIRS[0], counterfactual=PAIRS[0].clean)], 5, edges=True)
    assert np.abs(scores.nodes).max() < 1e-5 and np.abs(scores.edges).max() < 1e-5


def test_residue_scores_sum_to_the_node_scores(tiny):
    pair = PAIRS[0]
    by_residue, nodes = attribute_positions(tiny, pair, 5), attribute(tiny, [pair], 5).nodes
    assert by_residue["input"].sum() == pytest.approx(nodes[0], abs=1e-5)
    changed = [a != b for a, b in zip(pair.clean, pair.counterfactual, strict=True)]
    assert (by_residue["input"] != 0).tolist() == changed
    assert np.abs(by_residue["heads"]).argmax() == pair.position
