"""What IPA and Head2Feat are compared with: a linear probe, k-means and amino-acid composition. No torch."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from plmcircuits.amino_acids import UNKNOWN, encode
from plmcircuits.probes.probe import Probe, Scaling


def _span(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flattened items' coordinates in an orthonormal basis of their span, and that basis.

    Both fits below lie in the span, which is far smaller than the heads' space unless the items are many.
    """
    flat = x.reshape(len(x), -1)
    if len(flat) >= flat.shape[1]:
        return flat, np.eye(flat.shape[1], dtype=np.float32)
    values, vectors = np.linalg.eigh((flat @ flat.T).astype(float))
    kept = values >= 1e-6 * values[-1]
    lengths = np.sqrt(np.maximum(values[kept], 1e-12))
    return vectors[:, kept] * lengths, (vectors[:, kept] / lengths).T.astype(np.float32) @ flat


def _probe(scaling: Scaling, directions: np.ndarray, bias: np.ndarray) -> Probe:
    prototypes = directions.reshape(-1, *scaling.mean.shape).astype(np.float32)
    return Probe(scaling, prototypes, np.ones(len(scaling.mean), np.float32), bias.astype(np.float32))


def linear(outputs: np.ndarray, labels: np.ndarray) -> Probe:
    """Logistic regression on all heads at once."""
    scaling = Scaling.of(outputs)
    coordinates, basis = _span(scaling.items(outputs))
    fitted = LogisticRegression(max_iter=1000).fit(coordinates, labels)
    directions, bias = fitted.coef_ @ basis, fitted.intercept_
    if len(bias) == 1:  # two classes share one direction
        directions, bias = np.concatenate([0 * directions, directions]), np.concatenate([[0], bias])
    return _probe(scaling, directions, bias)


def kmeans(outputs: np.ndarray, vectors: np.ndarray, rng: np.random.Generator) -> Probe:
    """The nearest of as many centres as there are classes. Class vectors, not labels, name the centres."""
    scaling = Scaling.of(outputs)
    coordinates, basis = _span(scaling.items(outputs))
    clusters = KMeans(len(vectors), n_init=10, random_state=rng.integers(2**31)).fit(coordinates)
    centres = clusters.cluster_centers_ @ basis
    _, order = linear_sum_assignment(scaling.classes(vectors).reshape(len(vectors), -1) @ centres.T, maximize=True)
    return _probe(scaling, centres[order], -(centres[order] ** 2).sum(1) / 2)


def composition(sequences: Sequence[str]) -> np.ndarray:
    """[sequence, residue]: the share of each standard residue."""
    return np.array([np.bincount(encode(s), minlength=UNKNOWN + 1)[:UNKNOWN] / len(s) for s in sequences])


def by_composition(train: Sequence[str], labels: np.ndarray, test: Sequence[str]) -> np.ndarray:
    """The classes that composition and length alone predict, with no model."""

    def features(sequences: Sequence[str]) -> np.ndarray:
        return np.column_stack([composition(sequences), np.log([len(s) for s in sequences])])

    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return classifier.fit(features(train), labels).predict(features(test))
