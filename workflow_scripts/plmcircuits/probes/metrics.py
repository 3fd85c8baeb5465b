"""How good a method's predictions are. No torch."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, silhouette_score

from plmcircuits import intervals
from plmcircuits.probes.data import ProbeData
from plmcircuits.probes.probe import Probe

_SILHOUETTE_ITEMS = 5000


def of_predictions(data: ProbeData, rows: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Classes are compared by name: no cluster is matched to a label afterwards.

    `length_ari` compares the predictions with equal bins of length, which a method may have found instead.
    """
    labels, items = data.labels[rows], data.items.iloc[rows]
    accuracy = intervals.mean(predicted == labels, items["group_id"].tolist())
    bins = np.ceil(items["content"].str.len().rank(pct=True) * len(data.classes)).astype(int)
    return {
        "accuracy": accuracy.value,
        "accuracy_low": accuracy.low,
        "accuracy_high": accuracy.high,
        "ari": adjusted_rand_score(labels, predicted),
        "length_ari": adjusted_rand_score(bins, predicted),
        "items": len(rows),
    }


def of_probe(data: ProbeData, rows: np.ndarray, probe: Probe) -> dict[str, float]:
    """The same with the silhouette of the predicted classes, in the space of the class scores."""
    scores = probe.scores(data.outputs[rows])
    predicted, part = scores.argmax(1), slice(None, None, 1 + len(rows) // _SILHOUETTE_ITEMS)
    is_defined = 1 < len(set(predicted[part])) < len(predicted[part])
    centred = scores - scores.mean(1, keepdims=True)
    silhouette = float(silhouette_score(centred[part], predicted[part])) if is_defined else np.nan
    return of_predictions(data, rows, predicted) | {"silhouette": silhouette}


def prediction_rows(data: ProbeData, rows: np.ndarray, probe: Probe) -> pd.DataFrame:
    outputs = data.outputs[rows]
    scores = probe.scores(outputs)
    left, lengths, _ = np.linalg.svd(scores - scores.mean(0), full_matrices=False)
    x, y = (left * lengths).T[:2]
    predicted = np.array(data.classes)[scores.argmax(1)]
    items = data.items.iloc[rows][["item", "label"]]
    return items.assign(predicted=predicted, probabilities=probe.probabilities(outputs).tolist(), x=x, y=y)
