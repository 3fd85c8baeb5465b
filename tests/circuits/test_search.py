import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plmcircuits.circuits import ladders, search
from plmcircuits.circuits.consistency import consensus
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.catalog import CATALOG
from plmcircuits.types import Shape

GRID = [2, 50, 100, 200, 300, 400]


@given(st.floats(0.01, 1))
def test_a_rising_curve_gives_the_smallest_size_that_reaches_the_target(target):
    curve = search.smallest(lambda sizes: [size / 400 for size in sizes], GRID, target, 0)
    assert curve.chosen == next(size for size in range(2, 401) if size / 400 >= target)
    assert curve.reached_target and set(GRID) <= set(curve.points)


def test_a_missed_target_is_a_result():
    curve = search.smallest(lambda sizes: [0.5 - abs(size - 200) / 1000 for size in sizes], GRID, 0.85, 0)
    assert (curve.chosen, curve.reached_target, curve.stays_above(0.85)) == (200, False, None)
    assert not search.smallest(lambda sizes: [float("nan")] * len(sizes), GRID, 0.85, 0).reached_target


def test_a_dip_after_the_first_crossing_is_reported():
    curve = search.smallest(lambda sizes: [float(size >= 40 and size != 200) for size in sizes], GRID, 0.85, 0)
    assert (curve.chosen, curve.stays_above(0.85)) == (40, 300)


def test_the_papers_search_stops_at_the_first_size_in_its_window():
    curve = search.in_window(lambda sizes: [size / 402 for size in sizes], GRID, 0.84)
    assert list(curve.points)[len(GRID) :] == [350, 325, 337, 343, 340]
    assert curve.chosen == 340


@pytest.mark.parametrize(("name", "nodes", "edges"), [("esm3_open", 1202, 2_064_457), ("esmc_600m", 686, 661_663)])
def test_the_graph_has_the_published_size(name, nodes, edges):
    graph = Graph(CATALOG[name].shape)
    assert (graph.nodes, graph.edges.sum()) == (nodes, edges)


@given(st.integers(0, 10_000))
def test_greedy_order_equals_taking_one_edge_at_a_time(seed):
    graph = Graph(Shape(3, 2, 8, 4))
    sources, slots = np.nonzero(graph.edges)
    scores = np.random.default_rng(seed).normal(size=len(sources))
    members, left, order = {graph.nodes - 1}, set(range(len(scores))), []
    while left:
        order.append(max((e for e in left if graph.owners[slots[e]] in members), key=lambda e: abs(scores[e])))
        members.add(sources[order[-1]])
        left.remove(order[-1])
    assert np.argsort(ladders.greedy_steps(graph, scores, "absolute")).tolist() == order


def test_signed_ranking_leaves_harmful_nodes_for_last():
    graph, scores = Graph(Shape(1, 2, 8, 4)), np.array([0.0, -5, 1, 2])
    assert ladders.node_ladder(graph, scores, "absolute").members(3).tolist() == [True, True, False, False]
    assert ladders.node_ladder(graph, scores, "signed").members(3).tolist() == [True, False, False, True]


def test_consensus_needs_four_of_five_seeds():
    selected = np.array([[1, 1, 1, 1, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0]], bool).T
    scores = np.array([[2, 2, 2, 2, -3], [1, 1, 1, 1, 1], [9, 9, 9, 9, 9]], float).T
    rows = consensus(pd.Series(["a", "b", "c"]), scores, selected, 0.8)
    assert rows.to_numpy().tolist() == [["a", 4, 2, 1, False, False, True], ["b", 3, 1, 1, True, False, False]]
