"""Fit and score every probe for one seed, and save Head2Feat."""

from plmcircuits.probes import benchmark, metrics
from plmcircuits.probes.data import ProbeData, load_arrays
from plmcircuits.probes.methods import Training
from plmcircuits.probes.saved import SavedProbe
from plmcircuits.stage import Input, Inputs, Output, Settings
from plmcircuits.store import tables


def main(
    model: str,
    seed: int,
    probe_items: Input,
    pooled: Input,
    probe_answers: Inputs,
    fitting: Settings,
    probe_metrics: Output,
    probe_heads: Output,
    probe_search: Output,
    probe_predictions: Output,
    probe: Output,
) -> None:
    arrays, card = load_arrays(pooled, "pooled")
    data = ProbeData(tables.read(probe_items), arrays)
    answers = {row["item"]: row["answer"] for path in probe_answers for row in tables.read_rows(path)}
    training = Training.draw(data, fitting, seed)
    probes, searched = benchmark.fit_all(training)
    trained = probes["head2feat"]
    probe_metrics.write(benchmark.metric_rows(data, training, probes, answers))
    probe_heads.write(benchmark.head_rows(data, training, trained))
    probe_search.write(searched)
    probe_predictions.write(metrics.prediction_rows(data, data.rows("test"), trained))
    SavedProbe(trained, arrays["canary"], "head2feat", model, data.classes, card["reading"]).write(probe.draft)
