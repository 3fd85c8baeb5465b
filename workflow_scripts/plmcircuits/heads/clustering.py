"""Head types: k-means on the standardised features, with names that a cluster has to earn."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import f_oneway
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale

NAMES = {"induction": "induction", "relative_position": "relative position", "amino_acid_bias": "AA-biased"}
_SEED = 42


def _kmeans(points: np.ndarray, k: int, seed: int = _SEED) -> KMeans:
    return KMeans(k, n_init=20, max_iter=500, random_state=seed).fit(points)


def _points(features: pd.DataFrame) -> tuple[np.ndarray, int]:
    """The standardised features, and how many heads differ in them."""
    points = scale(features.fillna(0).to_numpy())
    return points, len(np.unique(points, axis=0))


def name_clusters(means: pd.DataFrame, floors: Mapping[str, float]) -> dict[int, str]:
    """Each name in turn goes to the best unnamed cluster, if that reaches the floor and beats the clusters' mean."""
    names: dict[int, str] = {}
    for feature, name in NAMES.items():
        scores = means.get(feature, pd.Series(np.nan, means.index))
        left = scores.drop(list(names))
        if left.max() >= (max(floors[feature], scores.mean()) if floors[feature] else -np.inf):
            names[int(left.idxmax())] = name
    unnamed = [cluster for cluster in means.index if cluster not in names]
    return names | {c: f"unclassified {i}" if len(unnamed) > 1 else "unclassified" for i, c in enumerate(unnamed, 1)}


def cluster_heads(features: pd.DataFrame, k: int, floors: Mapping[str, float]) -> pd.DataFrame:
    """From [head, feature], each head's cluster, label, place on a map, and whether its repeat focus stands out."""
    points, distinct = _points(features)
    clusters = _kmeans(points, min(k, distinct)).labels_
    x, y = (PCA(2, random_state=_SEED).fit_transform(points) if distinct > 1 else np.zeros((len(points), 2))).T
    labels = name_clusters(features.groupby(clusters).mean(), floors)
    focus = features.get("repeat_focus", pd.Series(np.nan, features.index))
    lower, upper = focus.quantile([0.25, 0.75])
    columns = {"cluster": clusters, "label": [labels[cluster] for cluster in clusters], "x": x, "y": y}
    return pd.DataFrame(columns, features.index).assign(focus_outlier=focus > upper + 1.5 * (upper - lower))


def cluster_quality(features: pd.DataFrame) -> list[dict[str, float]]:
    points, distinct = _points(features)
    rows = []
    for k in range(2, min(distinct, 11)):
        fit = _kmeans(points, k)
        agreement = [adjusted_rand_score(fit.labels_, _kmeans(points, k, seed).labels_) for seed in range(2)]
        silhouette = silhouette_score(points, fit.labels_)
        rows.append({"k": k, "inertia": fit.inertia_, "silhouette": silhouette, "stability": np.mean(agreement)})
    return rows


def cluster_profiles(features: pd.DataFrame, labels: pd.Series) -> list[dict[str, object]]:
    rows = []
    for feature in features:
        groups = features[feature].groupby(labels)
        samples = [values for _, values in groups if values.count() > 1]
        with warnings.catch_warnings(action="ignore"):  # a constant feature has no F, which is stored as null
            f, p = f_oneway(*samples, equal_var=False) if len(samples) > 1 else (np.nan, np.nan)
        rows += [
            {"label": label, "feature": feature, "mean": values.mean(), "sd": values.std(), "welch_f": f, "welch_p": p}
            for label, values in groups
        ]
    return rows
