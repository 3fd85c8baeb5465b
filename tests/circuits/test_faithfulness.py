import naive
import numpy as np
import pytest
from plmcircuits.circuits.circuit import Circuit, EdgeCircuit, parse_circuit
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.circuits.graph import Graph
from plmcircuits.errors import InputError
from plmcircuits.types import Shape
from support import repeat_pairs

PAIRS = repeat_pairs([24, 25, 26, 40])


def test_the_empty_circuit_gives_zero_and_the_full_one_gives_one(tiny):
    graph = Graph(tiny.shape)
    circuits = [
        parse_circuit([], tiny.shape),
        EdgeCircuit(np.zeros_like(graph.edges)),
        parse_circuit(graph.names("nodes"), tiny.shape),
        parse_circuit(graph.names("edges"), tiny.shape),
    ]
    assert [o.faithfulness for o in Evaluator(tiny, PAIRS)(circuits)] == pytest.approx([0, 0, 1, 1], abs=1e-3)


@pytest.mark.parametrize("density", [0.1, 0.5, 0.9])
def test_sparse_patching_equals_the_definition(tiny, density):
    rng, shape = np.random.default_rng(0), tiny.shape
    nodes = Circuit(
        rng.random((shape.layers, shape.heads)) < density, rng.random((shape.layers, shape.neurons)) < density
    )
    edges = Graph(shape).edges & (rng.random(Graph(shape).edges.shape) < density)
    by_nodes, by_edges = Evaluator(tiny, PAIRS)([nodes, EdgeCircuit(edges)])
    np.testing.assert_allclose(by_nodes.patched, [naive.node_metric(tiny, p, nodes) for p in PAIRS], atol=5e-5)
    np.testing.assert_allclose(by_edges.patched, [naive.edge_metric(tiny, p, edges) for p in PAIRS], atol=5e-5)


@pytest.mark.parametrize("names", [["a6.h0"], ["m0.n1280"], ["a1.h0->a1.h1.q"], ["m3->m1"], ["head"], ["m0", "m0->m1"]])
def test_a_circuit_that_the_model_cannot_have_is_refused(names):
    with pytest.raises(InputError):
        parse_circuit(names, Shape(6, 20, 320, 1280))
