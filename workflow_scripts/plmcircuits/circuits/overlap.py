"""How much two circuits share, beside what chance would give. No torch."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from plmcircuits.circuits import verdicts
from plmcircuits.circuits.circuit import Circuit


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else float("nan")


def iou(a: np.ndarray, b: np.ndarray) -> float:
    return _share((a & b).sum(), (a | b).sum())


def with_logits(circuit: Circuit) -> np.ndarray:
    """All nodes, since the paper's overlaps count the input and the logits."""
    return np.append(circuit.sources, True)


def overlaps(source: Circuit, target: Circuit) -> dict[str, float]:
    """Nearly every circuit holds the MLPs, which inflates the paper's measures. So heads are also taken alone."""
    a, b = with_logits(source), with_logits(target)
    expected = source.heads.sum() * target.heads.mean()
    return {
        "iou": iou(a, b),
        "recall": _share((a & b).sum(), b.sum()),
        "head_iou": iou(source.heads, target.heads),
        "chance_head_iou": _share(expected, source.heads.sum() + target.heads.sum() - expected),
    }


def agreement(a: np.ndarray, b: np.ndarray) -> float:
    """The shared members, on a scale from 0 at chance to 1 when the smaller set lies inside the larger."""
    expected = a.sum() * b.mean()
    room = min(a.sum(), b.sum()) - expected
    return float(((a & b).sum() - expected) / room) if room > 1e-9 else 0.0


def stability_tests(
    circuits: Sequence[Circuit], discovery: Sequence[set[str]], threshold: float
) -> list[verdicts.Test]:
    """From each seed's circuit and the ids of its discovery pairs."""
    if len(circuits) < 2:
        return [verdicts.not_run("stability", "it takes at least two seeds")]
    pairs = list(combinations(circuits, 2))
    shared = float(np.mean([len(a & b) / min(len(a), len(b)) for a, b in combinations(discovery, 2)]))
    detail = f"agreement of the seeds' heads, from 0 at chance to 1 (seeds share {shared:.0%} of their discovery pairs)"
    value = float(np.mean([agreement(a.heads, b.heads) for a, b in pairs]))
    between = float(np.mean([iou(a.heads, b.heads) for a, b in pairs]))
    return [
        verdicts.at_least("stability", detail, value, threshold),
        verdicts.for_information("stability", "IoU of the seeds' heads", between),
        verdicts.for_information("stability", "share of the discovery pairs that two seeds have in common", shared),
    ]
