"""Each feature on attention that was built to have a known value."""

import math

import numpy as np
import plmcircuits
import pytest
import torch
from planted import planted_pairs, save_planted
from plmcircuits.heads.describe import describe_heads
from plmcircuits.heads.features import FEATURES, LayerView, Protein
from plmcircuits.heads.lens import read_lens
from plmcircuits.models.predictions import predict
from plmcircuits.models.tokens import LETTERS, tokenize
from plmcircuits.sequences.examples import Example
from plmcircuits.types import Repeat
from scipy.spatial.distance import jensenshannon
from support import repeat_pairs

SEQUENCE, MASK, T = "ACDEGGAC_EHH", 9, 14  # copies at tokens 1-4 and 7-10; the mask's partner is D
UNIFORM = torch.full((T, T), 1 / T)
PREVIOUS = torch.eye(T).roll(-1, 1)
PARTNERS = torch.zeros(T, T, dtype=torch.bool)
PARTNERS[range(1, 5), range(7, 11)] = PARTNERS[range(7, 11), range(1, 5)] = True
INDUCTION = torch.where(PARTNERS.any(1, keepdim=True), PARTNERS.float(), UNIFORM)
COMPOSITION = torch.tensor([SEQUENCE.count(letter) / 11 for letter in LETTERS[:20]])


def measure(name):
    """(uniform, previous-token, induction). The first head's lens is flat, and the others point at D."""
    protein = Protein(torch.from_numpy(tokenize([SEQUENCE]))[0], MASK, torch.arange(T) == 3, PARTNERS, PARTNERS.any(1))
    at_d = torch.eye(27)[LETTERS.index("D")]
    writes = torch.tensor([[3.0, 0], [0, 4], [0, 0]])[:, None].expand(3, T, 2)
    attention, lens = torch.stack([UNIFORM, PREVIOUS, INDUCTION]), torch.stack([torch.full((27,), 1 / 27), at_d, at_d])
    feature = FEATURES[name]
    return feature.finish(
        feature.measure(LayerView(protein, attention, UNIFORM.expand(3, T, T), writes, lens)), COMPOSITION
    )


def bias(attended):
    return jensenshannon([attended.count(letter) for letter in LETTERS[:20]], COMPOSITION, base=2)


KNOWN = {
    "matching": [1 / T, 0, 1],
    "copying": [0, 0, 1],
    "induction": [0.5 / T, 0, 1],
    "aligned_attention": [1 / T, 0, 1],
    "edit_attention": [1 / T, 0, 1],
    "relative_position": [1 - np.std(range(12)) / T, 1, 1 - np.std([6] * 4 + [-6] * 4 + [-5, -6, -11, -12]) / T],
    "amino_acid_bias": [0, bias(SEQUENCE[:-1]), bias("AC_EACDE" * T + SEQUENCE * 4)],
    "repeat_focus": [0, math.log(7 / 8), math.log(T)],
    "bos_eos_attention": [1 / T, 1 / 24, 4 / 12 / T],
    "attention_entropy": [1, 0, 4 / 12],
    "context_sensitivity": [0, math.log(T), 8 / T * math.log(T)],
    "residual_contribution": [0.6, 0.8, 0],
    "vocabulary_entropy": [1, 0, 0],
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_values(name):
    assert measure(name).tolist() == pytest.approx(KNOWN[name], abs=1e-3)


@pytest.mark.parametrize("name", FEATURES)
def test_every_feature_gives_one_finite_value_a_head(name):
    assert measure(name).shape == (3,) and measure(name).isfinite().all()


def test_the_planted_heads_are_seen_for_what_they_are(tmp_path):
    model, pairs = plmcircuits.load_model(save_planted(tmp_path, 1, 2), device="cpu"), planted_pairs(6)
    examples = [Example(p, Repeat(p.id, p.id, p.clean, (3, 15), (p.clean[3:8],) * 2)) for p in pairs]
    features = describe_heads(model, examples).pivot(index="component", columns="feature", values="value")
    assert features["relative_position"].idxmax() == "a0.h1"
    assert features["matching"].idxmax() == features["aligned_attention"].idxmax() == "a1.h2"
    without = set(describe_heads(model, [Example(pair, None) for pair in pairs])["feature"])
    assert set(FEATURES) - without == {"induction", "matching", "repeat_focus", "aligned_attention"}


def test_the_lens_after_the_last_layer_is_the_models_own_prediction(esm2_8m):
    pairs = repeat_pairs([40, 41, 44], unit=14)
    last = read_lens(esm2_8m, pairs).set_index("component").loc["residual5"]
    own = predict(esm2_8m, pairs)
    assert (last["probability"], last["accuracy"]) == pytest.approx(
        (np.exp(own.log_prob).mean(), own.correct.mean()), abs=1e-4
    )


def test_field_report_08_a_short_protein_is_the_same_alone_and_beside_a_long_one(tiny):
    short, long = repeat_pairs([12, 300], unit=4)
    for measure_on in (
        lambda pairs: plmcircuits.attribute(pairs, tiny)["score"],
        lambda pairs: describe_heads(tiny, [Example(p, None) for p in pairs]).query("feature != 'amino_acid_bias'")[
            "value"
        ],
    ):
        mean = (measure_on([short]) + measure_on([long])) / 2
        np.testing.assert_allclose(measure_on([long, short]), mean, atol=1e-5)
