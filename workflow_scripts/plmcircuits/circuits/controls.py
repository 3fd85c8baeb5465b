"""The controls that run the model: random circuits, knock-outs and exact patching."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from plmcircuits import intervals
from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.circuit import Circuit
from plmcircuits.circuits.faithfulness import Evaluator, Outcome
from plmcircuits.circuits.verdicts import Test, at_least, at_most, for_information
from plmcircuits.models.encoder import Encoder
from plmcircuits.types import Pair

_NEGLIGIBLE = 1e-3  # of the whole effect; below it, a sign or a rank is rounding noise


def _anywhere(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(mask.ravel()).reshape(mask.shape)


def _lead(higher: Sequence[Outcome], lower: Sequence[Outcome]) -> intervals.Estimate:
    """The difference in mean faithfulness, paired over the pairs."""
    difference = np.mean([o.patched for o in higher], 0) - np.mean([o.patched for o in lower], 0)
    return intervals.ratio_of_sums(difference, higher[0].clean - higher[0].corrupt, higher[0].groups)


def random_circuit_tests(
    evaluate: Evaluator, circuit: Circuit, settings: Mapping[str, Any], rng: np.random.Generator
) -> list[Test]:
    draws = range(settings["random_circuits"])
    nulls = {
        "random circuits with as many heads and MLPs": [
            Circuit(_anywhere(circuit.heads, rng), rng.permutation(circuit.neurons)) for _ in draws
        ],
        "the same MLPs with as many random heads in each layer": [
            Circuit(rng.permuted(circuit.heads, axis=1), circuit.neurons) for _ in draws
        ],
    }
    tests = []
    for name, circuits in nulls.items():
        own, *random = evaluate([circuit, *circuits])
        best = max(outcome.faithfulness for outcome in random)
        tests += [
            at_least(
                "random_circuits", f"lead in faithfulness over {name}", _lead([own], random), settings["min_lead"]
            ),
            for_information("random_circuits", f"best faithfulness among {len(random)} of {name}", best),
        ]
    return tests


def necessity_tests(
    evaluate: Evaluator, circuit: Circuit, settings: Mapping[str, Any], rng: np.random.Generator
) -> list[Test]:
    knocked_out = [circuit.heads, *(_anywhere(circuit.heads, rng) for _ in range(settings["random_circuits"]))]
    own, *random = evaluate([Circuit(~heads, np.ones_like(circuit.neurons)) for heads in knocked_out])
    detail = "share of the effect lost without the circuit's heads, beyond that lost without as many random heads"
    return [
        at_least("necessity", detail, _lead(random, [own]), settings["min_lead"]),
        for_information("necessity", "faithfulness left without the circuit's heads", own.estimate()),
    ]


def exact_effects(model: Encoder, pairs: Sequence[Pair], sources: np.ndarray) -> tuple[np.ndarray, float]:
    """Each source's effect by real patching, and the whole gap.

    AP-IG averages along the path between the two inputs, so this averages its two ends: the loss when the
    source alone is corrupted, and the gain when it alone is restored.
    """
    count = model.shape.layers * (model.shape.heads + 1) + 1
    all_but_one = [Circuit.of_sources(model.shape, np.arange(count) != source) for source in sources]
    swapped = [replace(pair, clean=pair.counterfactual, counterfactual=pair.clean) for pair in pairs]
    corrupting, restoring = (Evaluator(model, given)(all_but_one) for given in (pairs, swapped))
    effects = [
        np.mean(c.clean - c.patched + r.patched - r.clean) / 2 for c, r in zip(corrupting, restoring, strict=True)
    ]
    return np.array(effects), float(np.mean(corrupting[0].clean - corrupting[0].corrupt))


def exact_patching_tests(
    model: Encoder, pairs: Sequence[Pair], steps: int, settings: Mapping[str, Any], rng: np.random.Generator
) -> list[Test]:
    scores = attribute(model, pairs, steps).nodes
    top, rest = np.split(1 + np.argsort(-np.abs(scores[1:]), kind="stable"), [settings["patched_nodes"]])
    sources = np.concatenate([top, rng.permutation(rest)[: len(top)]])
    exact, gap = exact_effects(model, pairs, sources)
    estimated, exact = (np.where(np.abs(v) < _NEGLIGIBLE * abs(gap), 0, v) for v in (scores[sources], exact))
    same_sign = estimated * exact >= 0
    rank = spearmanr(estimated, exact).statistic if np.ptp(estimated) and np.ptp(exact) else 0.0
    name = "exact_patching"
    return [
        at_least(
            name,
            f"rank correlation with real patching, over {len(sources)} nodes",
            rank,
            settings["min_rank_agreement"],
        ),
        at_least(
            name,
            f"sign agreement on the top {len(top)} nodes",
            same_sign[: len(top)].mean(),
            settings["min_sign_agreement"],
        ),
        at_most(
            name,
            f"completeness error of {steps} steps",
            abs(scores[0] - gap) / max(abs(gap), 1e-9),
            settings["max_completeness_error"],
        ),
        for_information(name, f"sign agreement on all {len(sources)} nodes", same_sign.mean()),
    ]
