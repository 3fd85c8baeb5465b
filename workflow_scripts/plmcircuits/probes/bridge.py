"""The bridge between the two papers: are the heads that probes pick on a repeat task those of the causal circuit?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import hypergeom

from plmcircuits.amino_acids import STANDARD
from plmcircuits.models.encoder import Encoder
from plmcircuits.probes import head2feat, ipa
from plmcircuits.probes.data import exemplar_means
from plmcircuits.probes.probe import Scaling, flat_heads
from plmcircuits.probes.protein_heads import masked_heads
from plmcircuits.seeding import sample
from plmcircuits.sequences.tasks import conserved
from plmcircuits.types import Pair, Repeat

type Faithfulness = Callable[[list[np.ndarray]], list[float]]  # masks over the heads, each with every MLP kept

_LEAST_PER_CLASS = 4


def residue_classes(
    repeats: Sequence[Repeat], classes: int, per_class: int, rng: np.random.Generator
) -> list[list[Pair]]:
    """Masked positions inside the repeats, by the residue there: the commonest, if they have enough."""
    found: dict[str, list[Pair]] = {letter: [] for letter in STANDARD}
    for repeat in repeats:
        for position in conserved(repeat):
            if (letter := repeat.sequence[position]) in found:
                found[letter].append(Pair(repeat.id, repeat.sequence, repeat.sequence, position, letter))
    commonest = sorted(found.values(), key=len, reverse=True)[:classes]
    return [sample(members, per_class, rng) for members in commonest if len(members) >= _LEAST_PER_CLASS]


def rank_heads(
    model: Encoder,
    classes: Sequence[list[Pair]],
    pairs: Sequence[Pair],
    settings: Mapping[str, Any],
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    """Each probe's order of the heads, from forward passes alone."""
    outputs = flat_heads(masked_heads(model, [pair for members in classes for pair in members]))
    labels = np.repeat(np.arange(len(classes)), [len(members) for members in classes])
    count = min(settings["exemplars"], min(map(len, classes)) // 2)
    vectors, others = exemplar_means(outputs, labels, count, rng)
    scaling = Scaling.of(outputs)
    scores = ipa.influence(scaling.items(outputs[others]), scaling.classes(vectors))

    corrupted = [replace(pair, clean=pair.counterfactual) for pair in pairs]
    clean, corrupt = (flat_heads(masked_heads(model, side)) for side in (pairs, corrupted))
    return {
        "ipa": ipa.rank_heads(scores, labels[others]),
        "head2feat": np.argsort(-head2feat.fit(outputs, vectors, settings["head2feat"], rng).weights),
        "contrastive ipa": np.argsort(-ipa.contrastive_influence(clean, corrupt, clean.mean(0) - corrupt.mean(0))),
    }


def compare(
    orders: Sequence[tuple[str, np.ndarray]], circuit: np.ndarray, top: int, faithfulness: Faithfulness
) -> list[dict[str, Any]]:
    """Each order's first `top` heads, and its first as many as the `circuit` (a mask over the heads) has."""
    total, members = len(circuit), int(circuit.sum())
    sizes = sorted({min(top, total), members} - {0})
    picks = [(method, order[:size]) for size in sizes for method, order in orders]
    masks = [np.isin(np.arange(total), heads) for _, heads in picks]
    values = faithfulness([*masks, *(~mask for mask in masks)])
    return [
        {
            "method": method,
            "n_heads": len(heads),
            "heads": heads,
            "circuit_heads": members,
            "overlap": int(circuit[heads].sum()),
            "chance": len(heads) * members / total,
            "p_value": hypergeom.sf(circuit[heads].sum() - 1, total, members, len(heads)),
            "faithfulness": kept,
            "removed": 1 - without,
            "obstacle": None,
        }
        for (method, heads), kept, without in zip(picks, values, values[len(masks) :], strict=False)
    ]


def obstacle_row(obstacle: str) -> dict[str, Any]:
    """The one row of a run on which nothing could be compared."""
    measured = ("n_heads", "heads", "circuit_heads", "overlap", "chance", "p_value", "faithfulness", "removed")
    return dict.fromkeys(("method", *measured)) | {"obstacle": obstacle}
