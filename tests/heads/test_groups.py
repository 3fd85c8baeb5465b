import numpy as np
import pandas as pd
import pytest
from plmcircuits.heads import clustering, groups

FLOORS = {"induction": 0.25, "relative_position": 0.9, "amino_acid_bias": 0.08}


def three_types(induction):
    centres = np.repeat([[induction, 0.7, 0.05, 1], [0.01, 0.99, 0.05, 0], [0.01, 0.7, 0.2, 0]], [3, 8, 6], axis=0)
    noise = np.random.default_rng(0).normal(0, 0.002, centres.shape)
    return pd.DataFrame(centres + noise, columns=[*FLOORS, "repeat_focus"])


def test_three_clear_types_are_found_and_named():
    heads = clustering.cluster_heads(three_types(0.6), 3, FLOORS)
    assert heads["label"].tolist() == ["induction"] * 3 + ["relative position"] * 8 + ["AA-biased"] * 6
    assert heads["focus_outlier"].tolist() == [True] * 3 + [False] * 14
    assert max(clustering.cluster_quality(three_types(0.6)), key=lambda row: row["silhouette"])["k"] == 3


def test_a_cluster_must_earn_the_name_induction_unless_the_floor_is_zero():
    assert clustering.cluster_heads(three_types(0.1), 3, FLOORS)["label"][0] == "unclassified"
    assert clustering.cluster_heads(three_types(0.1), 3, dict.fromkeys(FLOORS, 0))["label"][0] == "induction"


@pytest.mark.parametrize("count", [1, 2])
def test_fewer_heads_than_clusters_is_no_crash(count):
    features = three_types(0.6).iloc[[0, 5][:count]]
    labels = clustering.cluster_heads(features, 3, FLOORS)["label"]
    assert labels.tolist() == ["induction", "relative position"][:count]
    assert len(clustering.cluster_profiles(features, labels)) == 4 * count


def test_interactions_take_steady_edges_between_groups_of_more_than_one():
    edges = pd.DataFrame(
        [
            ("input->a0.h0.q", 5, True, 0.002),
            ("input->a0.h1.v", 4, True, 0.004),
            ("input->a0.h1.k", 3, True, 9),
            ("input->a0.h0.v", 5, False, 9),
            ("input->m0", 5, True, 9),
            ("a0.h0->logits", 5, True, -0.5),
        ],
        columns=["component", "n_seeds", "sign_agrees", "all_seed_score"],
    )
    cells = groups.interactions(edges, {"a0.h0": "x", "a0.h1": "x", "m0": "MLPs"}, 4)
    assert cells.to_numpy().tolist() == [
        ["input", "x", "positive", 3, 2, 0.006],
        ["x", "logits", "negative", -500, 1, -0.5],
    ]
