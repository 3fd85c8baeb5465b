from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from plmcircuits.errors import InputError
from plmcircuits.neurons import matching
from plmcircuits.neurons.activations import neuron_activations
from plmcircuits.neurons.auroc import match
from plmcircuits.sequences import concepts
from plmcircuits.sequences.examples import Example
from plmcircuits.types import Pair, Repeat
from sklearn.metrics import roc_auc_score
from support import repeat_pairs

SEQUENCE = "MMMACDGGGGGACDWWWWWWWYY"
EXAMPLE = Example(
    Pair("P1/4", SEQUENCE, SEQUENCE, 12, "C"), Repeat("P1/4", "P1", SEQUENCE, (3, 11), ("ACD",) * 2, ((21, 23),))
)
BY_NAME = {concept.name: concept for concept in concepts.concepts()}


def drawn(concept):
    return "".join("01."[label] for label in concept.label(EXAMPLE))


def test_there_are_166_concepts_with_110_cliques():
    assert len(concepts.concepts()) == len(BY_NAME) == 166
    cliques = concepts.blosum_cliques()
    assert Counter(map(len, cliques)) == {2: 46, 3: 41, 4: 19, 5: 4}
    maximal = [a for a in cliques if not any(set(a) < set(b) for b in cliques)]
    assert " ".join(maximal) == "AC HY MQ AGS AST ATV FWY GNS NST FILM ILMV DENQS EHNQR EKNQR EKNQS"


def test_every_concept_labels_each_token():
    assert {len(drawn(concept)) for concept in BY_NAME.values()} == {len(SEQUENCE) + 2}


def test_the_tokens_left_out():
    assert drawn(BY_NAME["repeat"]) == "00..111..0..111..000....0"
    assert drawn(BY_NAME["partner of the mask"]) == "00..010..0..000..000....0"
    assert drawn(BY_NAME["C"]) == "0000010000000.00000000000"
    assert drawn(BY_NAME["mask"]) == ".00000000000010000000000."


def test_own_concepts_follow_the_protein_and_skip_unannotated_ones():
    site, elsewhere = concepts.own_concepts({"P1": {"a site": [(0, 2)]}, "P2": {"b": [(0, 1)]}})
    assert (drawn(site), drawn(elsewhere)) == (".11" + "0" * 21 + ".", "." + "0" * 23 + ".")
    assert set(drawn(concepts.own_concepts({"P2": {"b": [(0, 1)]}})[0])) == {"."}
    with pytest.raises(InputError, match="position 99 of 'P1'"):
        drawn(concepts.own_concepts({"P1": {"b": [(0, 99)]}})[0])


@given(st.integers(0, 10_000), st.sampled_from([2, 5, 1000]))
def test_auroc_equals_scikit_learns_ties_included(seed, levels):
    rng = np.random.default_rng(seed)
    activations = rng.integers(-levels, levels, (3, 60)).astype(np.float32)
    labels = rng.integers(-1, 2, (4, 60)).astype(np.int8)
    labels[2] = np.where(labels[0] < 0, -1, 1 - labels[0])  # shares its ranks with the first
    found = match(torch.from_numpy(activations), labels, torch.device("cpu"))
    for neuron, concept in np.ndindex(3, 4):
        counted, values = labels[concept] >= 0, activations[neuron]
        assert found.auroc[neuron, concept] == pytest.approx(
            roc_auc_score(labels[concept, counted], values[counted]), abs=1e-12
        )
        assert found.positive[neuron, concept] == (np.sign(values[labels[concept] == 1]).sum() > 0)


def test_activations_line_up_with_their_tokens_in_any_batch(tiny):
    pairs, neurons = repeat_pairs([30, 32, 31]), np.array([[0, 3], [2, 0], [2, 5]])
    alone = torch.cat([neuron_activations(tiny, [pair], neurons) for pair in pairs], 1)
    torch.testing.assert_close(neuron_activations(tiny, pairs, neurons), alone, atol=1e-5, rtol=0)


def test_a_concept_is_chosen_on_one_half_and_scored_on_the_other(tiny, monkeypatch):
    first, second = ([Example(pair, None) for pair in repeat_pairs([60] * 8, seed)] for seed in (0, 1))

    def activations(model, pairs, neurons):
        letters = np.array([c for pair in pairs for c in f"<{Example(pair, None).masked}>"])
        fickle = letters == ("K" if pairs[0] == first[0].pair else "E")
        return torch.tensor(
            np.stack(
                [np.isin(letters, list("FWY")), -1.0 * (letters == "P") + (letters == "F"), fickle, letters == "<"]
            )
        ).float()

    monkeypatch.setattr(matching, "neuron_activations", activations)
    matcher = matching.Matcher.build(concepts.concepts(), [first, second], 4, np.random.default_rng(0))
    aurocs = matcher.measure(tiny, np.array([[0, n] for n in range(4)]))
    found, census = matcher.by_neuron(aurocs), matcher.by_concept(aurocs, np.ones(4, bool)).set_index("concept")
    assert found["concept"].tolist() == ["FWY", "F", "K", "BOS"]  # the clique beats the equal class "aromatic"
    assert found["chosen_auroc"].tolist() == [1] * 4
    assert found["auroc"].tolist() == pytest.approx([1, 1, 0.5, 1], abs=0.05)
    assert found["baseline_auroc"].max() < 0.65
    assert set(census.query("skipped").index) == {"repeat", "partner of the mask"}
    assert (census.loc["W", "best_neuron"], found["opposite"][1]) == ("m0.n0", "P")
