"""What different corruptions of a repeat do to the prediction: every counterfactual, and copy by copy."""

from collections.abc import Iterator, Sequence

import numpy as np

from plmcircuits.models.encoder import Encoder
from plmcircuits.models.predictions import Predictions, predict, predict_on
from plmcircuits.progress import progress
from plmcircuits.sequences.counterfactuals import (
    COUNTERFACTUALS,
    control_segment,
    make_pair,
    partner_changed,
    source_spans,
)
from plmcircuits.types import Repeat, Span

type Masked = Sequence[tuple[Repeat, int]]  # entries with their masked position


def _flips(clean: Predictions, corrupt: Predictions, where: np.ndarray) -> dict[str, object]:
    drops = np.exp(clean.log_prob) - np.exp(corrupt.log_prob)
    return {
        "entries": where.sum(),
        "flip_rate": 1 - corrupt.correct[where].mean(),
        "probability_drop": drops[where].mean(),
    }


def flip_rates(model: Encoder, entries: Masked, seed: int, either_side: bool) -> Iterator[dict[str, object]]:
    """A control keeps its entry's masked position, so it is paired with the source on the entries where it fits."""
    clean = None
    for name in progress(COUNTERFACTUALS if entries else [], "counterfactuals", "kinds"):
        pairs = [make_pair(repeat, position, name, seed) for repeat, position in entries]
        controls = [control_segment(repeat, position, name, seed, either_side) for repeat, position in entries]
        clean = clean or predict(model, pairs)
        source = predict_on(model, pairs, [pair.counterfactual for pair in pairs])
        changed = np.array([partner_changed(repeat, pair) for (repeat, _), pair in zip(entries, pairs, strict=True)])
        fits = np.array([sequence is not None for sequence in controls])
        copy = slice(*source_spans(*entries[0])[0])
        about = {"counterfactual": name, "example": f"{pairs[0].clean[copy]} {pairs[0].counterfactual[copy]}"}
        for segment, corrupt, where, hit in (
            ("source", source, np.ones_like(fits), changed),
            ("source where a control fits", source, fits, changed),
            ("control", predict_on(model, pairs, controls), fits, np.zeros_like(fits)),
        ):
            if where.any():
                yield about | {"segment": segment, "partner_changed": hit[where].mean()} | _flips(clean, corrupt, where)


def _splice(into: str, span: Span, out_of: str) -> str:
    return into[: span[0]] + out_of[slice(*span)] + into[span[1] :]


def copy_reading(model: Encoder, entries: Masked, counterfactual: str, seed: int) -> Iterator[dict[str, object]]:
    """Which copy does the model read? Corrupt each other copy alone, all but that one, and all."""
    for repeat, position in progress(entries, "copies", "entries"):
        pair, masked = make_pair(repeat, position, counterfactual, seed), repeat.copy_at(position)
        others = [copy for copy in range(len(repeat.spans)) if copy != masked]
        others.sort(key=lambda copy: abs(repeat.starts[copy] - repeat.starts[masked]))
        inputs = [pair.clean, pair.counterfactual]
        for span in (repeat.spans[copy] for copy in others):
            inputs += [_splice(pair.clean, span, pair.counterfactual), _splice(pair.counterfactual, span, pair.clean)]
        metrics = predict_on(model, [pair] * len(inputs), inputs).metric
        (_, drop_all), *drops = (metrics[0] - metrics).reshape(-1, 2)
        for nearness, (copy, (alone, rest)) in enumerate(zip(others, drops, strict=True), 1):
            identity = np.mean([a == b for a, b in zip(repeat.rows[copy], repeat.rows[masked], strict=True)])
            which = {"entry": repeat.id, "protein": repeat.protein, "copy": copy, "masked_copy": masked}
            yield which | {
                "nearness": nearness,
                "identity": identity,
                "drop_alone": alone,
                "drop_others": rest,
                "drop_all": drop_all,
            }
