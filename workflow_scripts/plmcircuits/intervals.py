"""95% bootstrap intervals that resample whole homology groups, since their members are not independent."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def ratio_of_sums(top: ArrayLike, bottom: ArrayLike, groups: Sequence[object]) -> Estimate:
    """sum(top) / sum(bottom). With fewer than two groups there is no interval."""
    names, member = np.unique(np.array(groups, dtype=str), return_inverse=True)
    tops, bottoms = (np.bincount(member, np.asarray(v, dtype=float), len(names)) for v in (top, bottom))
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(np.divide(tops.sum(), bottoms.sum()))
        if len(names) < 2:
            return Estimate(value, np.nan, np.nan)
        rng = np.random.default_rng(0)
        picks = (rng.integers(len(names), size=len(names)) for _ in range(RESAMPLES))
        low, high = np.quantile([tops[p].sum() / bottoms[p].sum() for p in picks], [0.025, 0.975])
    return Estimate(value, float(low), float(high))


def mean(values: ArrayLike, groups: Sequence[object]) -> Estimate:
    return ratio_of_sums(values, np.ones(len(groups)), groups)
