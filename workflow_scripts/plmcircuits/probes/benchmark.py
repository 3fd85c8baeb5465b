"""The paper's Table 2 for one data set and seed, with baselines, ablations and shuffled labels."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from plmcircuits.probes import baselines, head2feat, metrics
from plmcircuits.probes.data import ProbeData
from plmcircuits.probes.methods import Training
from plmcircuits.probes.probe import Probe, head_columns

type Row = dict[str, Any]


def fit_all(training: Training) -> tuple[dict[str, Probe], list[Row]]:
    """Every method's probe, and the rows of `probe_search`."""
    probes = {method: training.fit(method) for method in ("linear", "kmeans", "ipa")}
    probes |= {"ipa_top1": training.ipa(1), "ipa_all": training.ipa(None), "head2feat": training.head2feat()}
    others = [name for name in head2feat.VARIANTS if name != training.settings["head2feat"]["variant"]]
    probes |= {f"head2feat_{name}": training.head2feat(name) for name in others}
    probes |= {f"head2feat_no_{loss}": training.head2feat(None, **{loss: 0}) for loss in head2feat.LOSSES}
    searched: list[Row] = []
    if grid := training.settings["search_weights"]:
        probes["head2feat_tuned"], searched = training.search(grid)
    return probes, searched


def _rows(
    method: str, used: str, values: Mapping[str, float], split: str = "test", shuffled: bool = False
) -> list[Row]:
    keys = {"method": method, "labels_used": used, "shuffled": shuffled, "split": split}
    return [keys | {"metric": metric, "value": value} for metric, value in values.items()]


def metric_rows(
    data: ProbeData, training: Training, probes: Mapping[str, Probe], answers: Mapping[str, str]
) -> Iterator[Row]:
    """`answers` are the model's own, by item."""
    test, train = data.rows("test"), data.rows("train")
    plain = {"majority": np.full(len(test), np.bincount(training.labels).argmax())}
    if data.names is None:
        plain["composition"] = baselines.by_composition(training.contents, training.labels, data.contents(test))
    for method, predicted in plain.items():
        yield from _rows(method, training.labels_used(method), metrics.of_predictions(data, test, predicted))
    if answers:
        asked = pd.Index(data.items["item"]).get_indexer(list(answers))
        said = pd.Index(data.classes).get_indexer(list(answers.values()))
        yield from _rows("prompted", "class names only", metrics.of_predictions(data, asked, said))
    for method, probe in probes.items():
        used = training.labels_used(method)
        yield from _rows(method, used, metrics.of_probe(data, test, probe))
        accuracy = (probe.predict(data.outputs[train]) == data.labels[train]).mean()
        yield from _rows(method, used, {"accuracy": accuracy}, split="train")
    control = training.shuffled()
    # On text Head2Feat sees no label, so shuffling would change nothing.
    for method in ("linear", "ipa", "head2feat") if data.names is None else ("linear", "ipa"):
        values = metrics.of_probe(data, test, control.fit(method))
        yield from _rows(method, control.labels_used(method), values, shuffled=True)


def head_rows(data: ProbeData, training: Training, trained: Probe) -> pd.DataFrame:
    heads = head_columns(*data.pooled["items"].shape[1:3])
    scored = [("ipa", training.head_f1, training.ranking), ("head2feat", trained.weights, np.argsort(-trained.weights))]
    return pd.concat(heads.assign(method=m, score=score, rank=np.argsort(order) + 1) for m, score, order in scored)
