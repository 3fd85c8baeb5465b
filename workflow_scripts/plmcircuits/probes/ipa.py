"""Identity Projection Analysis: the influence score, and the heads that it picks. No torch."""

import numpy as np

from plmcircuits.probes.probe import Probe, Scaling, unit


def influence(outputs: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Eq. 1, <v, p> / |p| in each head: [item, head, class] from [item, head, d_head] and [class, head, d_head]."""
    return (outputs.swapaxes(0, 1) @ unit(prototypes).transpose(1, 2, 0)).swapaxes(0, 1)


def contrastive_influence(positive: np.ndarray, negative: np.ndarray, prototype: np.ndarray) -> np.ndarray:
    """[head]: the influence of `prototype` [head, d_head] on Eq. 2's difference of means, from one pair or many."""
    return influence((positive.mean(0) - negative.mean(0))[None], prototype[None])[0, :, 0]


def head_f1(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """[head]: the macro-F1 of each head's own vote, from influence scores [item, head, class]."""
    classes = np.arange(scores.shape[-1])
    said, true = scores.argmax(-1)[..., None] == classes, labels[:, None, None] == classes
    return (2 * (said & true).sum(0) / np.maximum(said.sum(0) + true.sum(0), 1)).mean(-1)


def rank_heads(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The heads from best to worst F1. Ties go to the higher mean influence of the true class."""
    return np.lexsort((-scores[np.arange(len(labels)), :, labels].mean(0), -head_f1(scores, labels)))


def vote_of(heads: np.ndarray, scaling: Scaling, vectors: np.ndarray, temperature: float) -> Probe:
    """The probe that averages the influence scores of the listed heads."""
    weights = np.zeros(vectors.shape[1], np.float32)
    weights[heads] = 1 / len(heads)
    return Probe(scaling, scaling.classes(vectors) / temperature, weights, np.zeros(len(vectors), np.float32))
