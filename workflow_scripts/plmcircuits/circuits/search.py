"""The search for a circuit's size, which serves nodes, neurons and edges alike. No torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

type Measure = Callable[[list[int]], Sequence[float]]  # sizes to their faithfulness, in one pass over the pairs

_SIZES_PER_PASS = 2  # a pass also pays for one counterfactual run, so thirds beat halves
_WINDOW = 0.01


@dataclass(frozen=True)
class Curve:
    """Every size that was tried. If the target was not reached, the chosen size is the most faithful one."""

    points: dict[int, float]
    chosen: int
    reached_target: bool

    def stays_above(self, target: float) -> int | None:
        """The size from which no tried size falls below the target. The curve need not be monotone."""
        last_below = max((size for size, value in self.points.items() if not value >= target), default=-1)
        return min((size for size in self.points if size > last_below), default=None)


def _bracket(points: dict[int, float], target: float) -> tuple[int, int] | None:
    """The smallest size that reaches the target, and the size tried just below it."""
    high = min((size for size, value in points.items() if value >= target), default=None)
    return None if high is None else (max((size for size in points if size < high), default=high - 1), high)


def _unreached(points: dict[int, float]) -> Curve:
    return Curve(points, max(points, key=lambda size: np.nan_to_num(points[size], nan=-np.inf)), False)


def smallest(measure: Measure, grid: list[int], target: float, tolerance: float) -> Curve:
    """The smallest size found at or above the target, to within one or a share `tolerance` of it."""
    points = dict(zip(grid, measure(grid), strict=True))
    while bracket := _bracket(points, target):
        low, high = bracket
        if high - low <= max(1, tolerance * high):
            return Curve(points, high, True)
        sizes = sorted(set(np.linspace(low, high, _SIZES_PER_PASS + 2).round().astype(int).tolist()) - {low, high})
        points.update(zip(sizes, measure(sizes), strict=True))
    return _unreached(points)


def in_window(measure: Measure, grid: list[int], floor: float) -> Curve:
    """The paper's code: bisect until a size lands within one point above `floor`, or else take the nearest."""
    points = dict(zip(grid, measure(grid), strict=True))
    if not (bracket := _bracket(points, floor)):
        return _unreached(points)
    (low, high), size, probes = bracket, bracket[1], []
    while not floor <= points[size] <= floor + _WINDOW and high - low > 1:
        size = (low + high) // 2
        [points[size]] = measure([size])
        probes.append(size)
        low, high = (size, high) if points[size] < floor else (low, size)
    chosen = min(sorted(probes) or [size], key=lambda probe: abs(points[probe] - floor - _WINDOW / 2))
    return Curve(points, chosen, points[chosen] >= floor)
