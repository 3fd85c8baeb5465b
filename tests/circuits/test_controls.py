"""Each control passes on the planted circuit, and has a case in which it fails."""

from dataclasses import replace

import naive
import numpy as np
import pandas as pd
import plmcircuits
import pytest
from planted import planted_pairs, save_planted
from plmcircuits import intervals
from plmcircuits.circuits import controls, corruptions, overlap, verdicts
from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.circuits.graph import Graph
from plmcircuits.models.predictions import predict
from plmcircuits.planning.config import load_config
from plmcircuits.sequences.homology import highest_identity_across
from plmcircuits.types import Repeat, Shape
from support import random_sequence

PAIRS = planted_pairs(12)
PLANTED, IDLE = ["a0.h1", "a1.h2"], ["a0.h0", "a1.h0"]


@pytest.fixture(scope="module")
def limits(tmp_path_factory):
    return load_config({"preset": "full"}, tmp_path_factory.mktemp("none") / "config.yaml")["controls"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return plmcircuits.load_model(save_planted(tmp_path_factory.mktemp("planted"), 1, 2), device="cpu")


def outcome(tests):
    [row] = [row for row in verdicts.judge(tests, None, 0) if row["control"] == tests[0]["control"]]
    return row["verdict"]


@pytest.mark.parametrize("control", [controls.random_circuit_tests, controls.necessity_tests])
def test_the_planted_heads_beat_random_ones_and_idle_heads_or_the_whole_model_do_not(model, limits, control):
    def judged(names):
        return outcome(
            control(Evaluator(model, PAIRS), parse_nodes(names, model.shape), limits, np.random.default_rng(0))
        )

    assert [judged(names) for names in (PLANTED, IDLE, Graph(model.shape).sources)] == ["pass", "fail", "fail"]


def test_exact_patching_passes_with_five_steps_and_fails_with_one(model, limits):
    judged = [
        outcome(controls.exact_patching_tests(model, PAIRS, steps, limits, np.random.default_rng(0)))
        for steps in (5, 1)
    ]
    assert judged == ["pass", "fail"]


def test_exact_effects_equal_patching_by_hand(model):
    [pair], others = PAIRS[:1], parse_nodes(set(Graph(model.shape).sources) - {"a0.h1"}, model.shape)
    swapped = replace(pair, clean=pair.counterfactual, counterfactual=pair.clean)
    clean, corrupt = predict(model, [pair, swapped]).metric
    lost, gained = clean - naive.node_metric(model, pair, others), naive.node_metric(model, swapped, others) - corrupt
    [effect], gap = controls.exact_effects(model, [pair], np.array([2]))
    assert (effect, gap) == pytest.approx(((lost + gained) / 2, clean - corrupt), abs=1e-4)


@pytest.mark.parametrize(
    ("corrupt", "control", "verdict"), [(-3, 0, "pass"), (0, 0, "fail"), (-3, -3, "fail"), (-3, np.nan, "pass")]
)
def test_gap(limits, corrupt, control, verdict):
    effects = pd.DataFrame(
        np.random.default_rng(0).normal([0, corrupt, control], 0.2, (20, 3)), columns=["clean", "corrupt", "control"]
    )
    assert outcome(verdicts.gap_tests(effects, list("abcdefghij") * 2, limits["min_gap"])) == verdict
    assert outcome(verdicts.gap_tests(effects, ["one group"] * 20, limits["min_gap"])) == "not run"


def test_stability_fails_for_unrelated_circuits_and_reports_the_shared_data(limits):
    shape, rng = Shape(6, 20, 40, 1), np.random.default_rng(0)
    unrelated = [parse_nodes(rng.choice(Graph(shape).sources, 40, replace=False), shape) for _ in range(3)]
    data = [{"a", "b"}, {"a", "c"}, {"a", "d"}]
    tests = overlap.stability_tests(unrelated[:1] * 3, data, limits["min_stability"])
    assert outcome(tests) == "pass" and "50%" in tests[0]["detail"]
    assert outcome(overlap.stability_tests(unrelated, data, limits["min_stability"])) == "fail"
    assert outcome(overlap.stability_tests(unrelated[:1], data[:1], limits["min_stability"])) == "not run"


def test_leakage_fails_when_a_relative_is_in_another_split(limits):
    a, b, c = (random_sequence(80, seed) for seed in range(3))
    for last, verdict in ((c, "pass"), (a[:60] + c[60:], "fail")):
        identity = highest_identity_across([[a], [b], [last]])
        assert outcome([verdicts.at_most("leakage", "", identity, limits["max_identity"])]) == verdict


@pytest.mark.parametrize(
    ("values", "verdict", "sentence"),
    [
        ([1] * 6, "pass", "The circuit holds: all six controls passed."),
        ([1, 1, 1, 1, np.nan, 1], "pass", "The circuit holds, but stability did not run."),
        ([1, np.nan, 1, 1, 1, 1], "not run", "The circuit is untested: random_circuits did not run."),
        (
            [1, 1, 0, 1, np.nan, 0],
            "fail",
            "Do not rely on this circuit: necessity and leakage failed; stability did not run.",
        ),
        ([1, 0, 1, 1, 1, 1], "fail", "No circuit found that beats random ones: random_circuits failed."),
    ],
)
def test_overall(values, verdict, sentence):
    tests = [verdicts.at_least(name, "", value, 0.5) for name, value in zip(verdicts.CONTROLS, values, strict=True)]
    overall = verdicts.judge(tests, None, 0)[-1]
    assert (overall["control"], overall["verdict"], overall["detail"]) == ("overall", verdict, sentence)


def test_copies_of_a_protein_in_its_group_do_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=40)
    once, copied = intervals.mean(values, range(40)), intervals.mean(np.tile(values, 9), [*range(40)] * 9)
    assert copied == pytest.approx(once)
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 40**0.5, rel=0.1)


def test_overlaps_count_the_input_and_the_logits_as_the_paper_does():
    shape = Shape(2, 4, 8, 1)
    found = overlap.overlaps(parse_nodes(["a0.h0", "a0.h1", "m0"], shape), parse_nodes(["a0.h0", "m0"], shape))
    assert found == pytest.approx({"iou": 4 / 5, "recall": 1, "head_iou": 1 / 2, "chance_head_iou": 1 / 11})


def test_a_model_reads_only_the_copy_that_keeps_the_previous_residue(model):
    rows = ("ACDE", "AWDE", "ACDE")  # the second copy has W before the partner, so the planted head misses it
    repeat = Repeat("p", "p", "M".join(rows), (0, 5, 10), rows)
    near, far = corruptions.copy_reading(model, [(repeat, 12)], "mask100", 0)
    assert (near["copy"], near["nearness"], far["copy"], far["identity"]) == (1, 1, 0, 1)
    assert near["drop_alone"] < 0.05 * near["drop_all"] and far["drop_alone"] > 0.7 * far["drop_all"]
