"""The probes on made-up head outputs, in which three known heads carry the class."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from plmcircuits import InputError
from plmcircuits.planning.probes import fitting_defaults
from plmcircuits.probes import baselines, benchmark, bridge, head2feat, ipa, metrics, steering
from plmcircuits.probes import data as storage
from plmcircuits.probes.data import ProbeData
from plmcircuits.probes.methods import Training
from plmcircuits.probes.saved import SavedProbe
from scipy.spatial.distance import jensenshannon
from scipy.stats import fisher_exact
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

CARRIERS = [2, 7, 9]
SETTINGS = fitting_defaults() | {"top_heads": 3}
BRIEF = SETTINGS | {"head2feat": SETTINGS["head2feat"] | {"steps": 5}, "search_weights": [1, 10]}


def planted(classes=3, with_names=True):
    rng = np.random.default_rng(0)
    labels = np.arange(240) % classes
    directions = np.zeros((classes, 12, 8))
    directions[:, CARRIERS] = rng.normal(size=(classes, 3, 8))
    pooled = {"items": 3 + directions[labels] + rng.normal(size=(240, 12, 8))}
    if with_names:
        pooled["names"] = -2 + directions + 0.5 * rng.normal(size=directions.shape)  # off the items' centre
    items = pd.DataFrame({"item": map(str, range(240)), "label": [f"class {label}" for label in labels]})
    items = items.assign(content="ACDK", group_id=items["item"], split=["train"] * 144 + ["test"] * 96)
    return ProbeData(items, {name: array.reshape(-1, 3, 4, 8).astype(np.float32) for name, array in pooled.items()})


def accuracy(data, probe):
    return (probe.predict(data.outputs) == data.labels)[data.rows("test")].mean()


def test_influence_is_the_projection_and_ignores_the_prototypes_length():
    outputs, prototypes = np.array([[[3.0, 4.0]]]), np.array([[[0.0, 10.0]], [[-0.5, 0.0]]])
    assert ipa.influence(outputs, prototypes).tolist() == [[[4, -3]]]
    negative = np.array([[[0.0, 0.0]], [[2.0, 2.0]]])
    assert ipa.contrastive_influence(outputs, negative, prototypes[0]).tolist() == [3]


def test_head_f1_is_scikit_learns_macro_f1():
    rng = np.random.default_rng(0)
    scores, labels = rng.normal(size=(50, 6, 4)), rng.integers(4, size=50)
    expected = [f1_score(labels, scores[:, head].argmax(1), average="macro") for head in range(6)]
    assert ipa.head_f1(scores, labels) == pytest.approx(expected)


def test_the_losses_parts_match_their_definitions():
    p, q = torch.tensor([0.7, 0.3, 0.0]), torch.tensor([0.1, 0.5, 0.4])
    assert head2feat.jensen_shannon(p, q).item() == pytest.approx(jensenshannon(p, q) ** 2, abs=1e-6)
    lopsided = torch.rand(60, 3, generator=torch.Generator().manual_seed(0)) + torch.tensor([5.0, 0, 0])
    plan = head2feat.sinkhorn(lopsided, 0.5, rounds=50)
    assert plan.sum(1) == pytest.approx(np.ones(60), abs=1e-4)
    assert plan.sum(0) == pytest.approx([20, 20, 20], abs=1e-2)


@pytest.mark.parametrize("with_names", [True, False])
def test_every_method_finds_the_classes_and_both_rankings_the_carriers(with_names):
    data = planted(with_names=with_names)
    training = Training.draw(data, SETTINGS, 0)
    probes = {method: training.fit(method) for method in ("ipa", "head2feat", "linear", "kmeans")}
    for probe in probes.values():
        assert accuracy(data, probe) > 0.9
    heads = benchmark.head_rows(data, training, probes["head2feat"])
    for _, top in heads.query("rank <= 3").groupby("method"):
        assert top["component"].tolist() == ["a0.h2", "a1.h3", "a2.h1"]


def test_the_papers_variant_finds_the_classes_when_every_head_carries_them():
    # It has no head bias, so it cannot set aside heads of pure noise as the default does.
    data = planted()
    pooled = {name: array.reshape(-1, 1, 12, 8)[:, :, CARRIERS] for name, array in data.pooled.items()}
    carriers = replace(data, pooled=pooled)
    assert accuracy(carriers, Training.draw(carriers, SETTINGS, 0).head2feat("paper")) > 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_the_linear_probe_is_logistic_regression_on_all_coordinates(classes):
    data = planted(classes)
    probe = baselines.linear(data.outputs[:40], data.labels[:40])
    flat = probe.scaling.items(data.outputs).reshape(240, -1)
    expected = LogisticRegression().fit(flat[:40], data.labels[:40]).predict_proba(flat)
    np.testing.assert_allclose(probe.probabilities(data.outputs), expected, atol=0.01)


def test_clusters_are_not_matched_to_labels_afterwards():
    data = planted()
    misnamed = replace(data, pooled=data.pooled | {"names": np.roll(data.pooled["names"], 1, 0)})
    for method in ("head2feat", "kmeans"):
        result = metrics.of_probe(misnamed, data.rows("test"), Training.draw(misnamed, SETTINGS, 0).fit(method))
        assert result["accuracy"] < 0.1 and result["ari"] > 0.8


@pytest.mark.parametrize("with_names", [True, False])
def test_test_items_and_their_labels_change_no_ranking_and_no_fit(with_names):
    data = planted(with_names=with_names)
    items, outputs = data.items.copy(), data.pooled["items"].copy()
    items.loc[144:, "label"], outputs[144:] = "class 0", 0
    first, second = (Training.draw(d, BRIEF, 0) for d in (data, ProbeData(items, data.pooled | {"items": outputs})))
    (probes, search), (again, search_again) = benchmark.fit_all(first), benchmark.fit_all(second)
    assert search == search_again and len(search) == 7  # of 8 mixes, two have the same ratios
    assert first.ranking.tolist() == second.ranking.tolist()
    for method, probe in probes.items():
        np.testing.assert_array_equal(probe.scores(data.outputs), again[method].scores(data.outputs), method)


def test_given_class_names_only_the_methods_that_say_so_use_training_labels():
    data = planted()
    training = Training.draw(data, BRIEF | {"search_weights": []}, 0)
    probes, shuffled = (benchmark.fit_all(t)[0] for t in (training, training.shuffled()))
    for method, probe in probes.items():
        is_same = np.allclose(probe.scores(data.outputs), shuffled[method].scores(data.outputs), atol=1e-5)
        assert is_same == ("training labels" not in training.labels_used(method)), method


@pytest.mark.parametrize("variant", head2feat.VARIANTS)
def test_a_saved_probe_scores_as_before_and_other_files_are_refused(variant, tmp_path, monkeypatch):
    data, path = planted(), tmp_path / "probe"
    saved = SavedProbe(Training.draw(data, BRIEF, 0).head2feat(variant), data.outputs[:1], "head2feat", "m", ["é"], {})
    saved.write(path)
    read = SavedProbe.read(path)
    np.testing.assert_allclose(read.probe.scores(data.outputs), saved.probe.scores(data.outputs), atol=1e-5)
    assert read.classes == ["é"] and read.fits(data.outputs[:1]) and not read.fits(data.outputs[1:2])
    monkeypatch.setattr(storage, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="newer"):
        SavedProbe.read(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        SavedProbe.read(path)


def test_the_strength_is_chosen_on_the_validation_prompts_alone():
    def trial(effects):
        return lambda conditions: [steering.Outcome(effects[c.strength], 1) for c in conditions]

    arms = steering.arms(np.arange(10.0), np.ones((10, 4)), 0.2, np.random.default_rng(0))
    validation, test = trial({-1: 1, 0: 0, 1: 0.2, 2: 0.75, 4: 0.8}), trial({0: 0, 1: 1, 2: 0.5, 4: 1})
    rows = pd.DataFrame(steering.dose_rows(arms, [-1, 1, 2, 4], validation, test))
    assert set(rows.query("split == 'test' and method != 'none'")["strength"]) == {2}
    real, noise = (replace(arm, strength=2).push(np.zeros((1, 10, 4)))[0] for arm in (arms[2], arms[4]))
    assert real.sum(1).tolist() == [0] * 8 + [8, 8]
    assert np.linalg.norm(noise, axis=1) == pytest.approx(np.linalg.norm(real, axis=1))


def test_the_bridge_tests_overlap_as_fishers_exact_test_does():
    circuit, worth = np.arange(40) < 8, np.arange(40) / 780
    order = np.array([0, 1, 2, *range(39, 2, -1)])
    top, whole = bridge.compare([("ipa", order)], circuit, 5, lambda masks: [worth[mask].sum() for mask in masks])
    assert (top["overlap"], top["chance"], whole["n_heads"]) == (3, 1, 8)
    assert top["p_value"] == pytest.approx(fisher_exact([[3, 2], [5, 30]], alternative="greater").pvalue)
    assert top["faithfulness"] == pytest.approx(80 / 780) == top["removed"]
