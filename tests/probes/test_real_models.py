"""The published methods on real models, at sizes that a CPU can bear. docs/probes.md has the full runs."""

from pathlib import Path

import numpy as np
import pandas as pd
import plmcircuits
import pytest
import torch
from plmcircuits.circuits.circuit import Circuit
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.models.cache import checkpoint_folder
from plmcircuits.models.text import TextModel
from plmcircuits.planning.probes import BUILT_IN, EMBEDDED_PROMPTS, fitting_defaults
from plmcircuits.probes import bridge, inputs, splits, steer_protein, steer_text
from plmcircuits.probes.data import ProbeData, class_names
from plmcircuits.probes.methods import Training
from plmcircuits.probes.pooling import pool_texts
from plmcircuits.sequences.counterfactuals import make_pair
from plmcircuits.sequences.synthetic import plant
from plmcircuits.store.codecs import read_split
from support import ROOT, query

pytestmark = pytest.mark.slow

XQUAD = ROOT.parent / "shared/data/xquad_languages.tsv.gz"


@pytest.fixture(scope="module")
def smollm():
    return TextModel(checkpoint_folder("HuggingFaceTB/SmolLM2-135M-Instruct"), torch.device("cpu"), "float32")


@pytest.fixture(scope="module")
def languages(request):
    if not XQUAD.exists():
        pytest.skip("no XQuAD sample beside the checkout")
    table = pd.read_csv(XQUAD, sep="\t").groupby("language").head(30)
    items = [inputs.Item(str(i), "text", row["text"], row["language"], str(i % 200)) for i, row in table.iterrows()]
    rows, reading = splits.split_items(items, 0.4, 0.3, 0, "xquad"), {"template": "{}", "pooling": "mean"}
    model = request.getfixturevalue("smollm")
    return ProbeData(rows, pool_texts(model, rows["content"].tolist(), class_names(rows), reading | {"max_tokens": 24}))


def test_head2feat_names_languages_from_their_names_alone(languages):
    training, test = Training.draw(languages, fitting_defaults(), 0).shuffled(), languages.rows("test")
    assert (training.fit("head2feat").predict(languages.outputs[test]) == languages.labels[test]).mean() >= 0.95


def test_the_mean_difference_turns_replies_spanish_only_in_the_top_heads(languages, smollm):
    settings = {"steer_from": "English", "head_share": 0.04, "instruction": "Answer in {}.", "tokens": 12}
    prompts, rng = inputs.read_prompts(EMBEDDED_PROMPTS)[:10], np.random.default_rng(0)
    rows, _ = steer_text.steer(smollm, languages, prompts, "Spanish", settings | {"strengths": [3]}, rng)
    effect = pd.DataFrame(rows).groupby(["method", "control"])["effect"].mean()  # one strength, so nothing is chosen
    assert effect["mean difference", "top heads"] >= 0.7
    assert max(effect["mean difference", "random heads"], effect["none", "unsteered"]) <= 0.2


def test_steering_esm2_toward_transporters_needs_the_top_heads(esm2_8m):
    proteins = inputs.read_set(Path(BUILT_IN["probe_sets"]["go_functions"]["table"]))
    items, rng = splits.split_items(proteins, 0.4, 0.3, 0, "proteins"), np.random.default_rng(0)
    settings = {"steer_from": None, "head_share": 0.04, "strengths": [4], "window": 40, "examples": 60, "masks": 16}
    rows = pd.DataFrame(steer_protein.steer(esm2_8m, items, "transmembrane_transporter", settings, rng))
    effect = rows.query("split == 'test' and method != 'patching'").set_index("control")["effect"]
    assert effect["top heads"] > effect.drop("top heads").max() + 0.03


def removed_by_patching(model, seed):
    """By method, the share of the effect of exact repeats that patching ten heads removes."""
    rng, shape = np.random.default_rng(seed), model.shape
    repeats = [plant(f"p{i}", 60, 20, 5, 1, True, rng) for i in range(30)]
    pairs = [make_pair(repeat, repeat.starts[1] + 10, "blosum100", seed) for repeat in repeats]
    settings = fitting_defaults()
    orders = bridge.rank_heads(model, bridge.residue_classes(repeats[:15], 4, 25, rng), pairs[:15], settings, rng)
    orders["random"] = rng.permutation(shape.layers * shape.heads)
    mlps = np.ones((shape.layers, shape.neurons), bool)
    circuits = [Circuit((np.argsort(order) >= 10).reshape(shape.layers, -1), mlps) for order in orders.values()]
    outcomes = Evaluator(model, pairs[15:])(circuits)
    return {method: 1 - outcome.faithfulness for method, outcome in zip(orders, outcomes, strict=True)}


def test_ipas_top_heads_carry_the_repeat_effect_in_esm2_35m():
    removed = removed_by_patching(plmcircuits.load_model("esm2_35m", device="cpu"), 42)
    assert removed["ipa"] >= 0.85 and removed["random"] <= 0.2


def test_the_bridge_reports_its_stored_heads_on_the_test_pairs(smoke, esm2_8m):
    run = "task = 'synthetic' AND counterfactual = 'blosum100' AND seed = 42"
    [row] = query(smoke, f"FROM bridge WHERE {run} AND method = 'ipa' AND n_heads = 10").itertuples()
    circuit = query(smoke, f"FROM circuits WHERE {run} AND level = 'nodes'")["component"]
    pairs = read_split(smoke / "results/pairs/esm2_8m/synthetic/blosum100/seed42.parquet", "test")
    measured = plmcircuits.evaluate(pairs, esm2_8m, [*row.heads, *(f"m{layer}" for layer in range(6))])
    assert measured["faithfulness"] == pytest.approx(row.faithfulness, abs=1e-3)
    assert row.overlap == circuit.isin(row.heads).sum()
