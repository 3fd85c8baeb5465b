"""Choose one circuit's size on the validation pairs, and measure it on the test pairs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from plmcircuits.circuits import search
from plmcircuits.circuits.faithfulness import Evaluator, Outcome
from plmcircuits.circuits.ladders import Ladder


def choose_size(
    ladder: Ladder, validation: Evaluator, target: float, settings: Mapping[str, Any]
) -> tuple[search.Curve, dict[int, Outcome]]:
    outcomes: dict[int, Outcome] = {}

    def measure(sizes: list[int]) -> list[float]:
        outcomes.update(zip(sizes, validation([ladder.circuit(size) for size in sizes]), strict=True))
        return [outcomes[size].faithfulness for size in sizes]

    if settings["stop"] == "window":
        return search.in_window(measure, ladder.grid, target), outcomes
    return search.smallest(measure, ladder.grid, target, settings["tolerance"]), outcomes


def curve_rows(ladder: Ladder, curve: search.Curve, outcomes: Mapping[int, Outcome]) -> list[dict[str, object]]:
    return [
        {
            "size": size,
            "fraction": size / ladder.full,
            "clean": outcome.clean.mean(),
            "corrupt": outcome.corrupt.mean(),
            "patched": outcome.patched.mean(),
            "faithfulness": outcome.faithfulness,
            "on_grid": size in ladder.grid,
            "chosen": size == curve.chosen,
            "reached_target": curve.reached_target,
        }
        for size, outcome in sorted(outcomes.items())
    ]


def summary_row(ladder: Ladder, curve: search.Curve, test: Evaluator, target: float) -> dict[str, object]:
    [outcome] = test([ladder.circuit(curve.chosen)])
    _, low, high = outcome.estimate()
    with np.errstate(divide="ignore", invalid="ignore"):
        quartiles = np.quantile((outcome.patched - outcome.corrupt) / (outcome.clean - outcome.corrupt), [0.25, 0.75])
    fractions, values = (np.array(ladder.grid) / ladder.full, np.array([curve.points[size] for size in ladder.grid]))
    return {
        "size": curve.chosen,
        "fraction": curve.chosen / ladder.full,
        "components": int(ladder.members(curve.chosen).sum()),
        "target": target,
        "reached_target": curve.reached_target,
        "stays_above": curve.stays_above(target),
        "area": np.trapezoid(values, fractions),
        "distance": np.trapezoid(np.abs(1 - values), fractions),
        "validation": curve.points[curve.chosen],
        "test": outcome.faithfulness,
        "test_low": low,
        "test_high": high,
        "pair_q1": quartiles[0],
        "pair_q3": quartiles[1],
        "test_pairs": len(test.pairs),
    }
