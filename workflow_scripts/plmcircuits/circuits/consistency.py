"""Which components recur across the seeds' circuits. No torch."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def seeds_needed(share: float, seeds: int) -> int:
    return max(1, math.ceil(round(share * seeds, 6)))


def among(names: pd.Series, chosen: pd.Series) -> np.ndarray:
    """`names.isin(chosen)`, in Arrow, which takes a fraction of a second for two million edges."""
    return pc.is_in(pa.array(names), pa.array(chosen)).to_numpy(zero_copy_only=False)


def consensus(names: pd.Series, scores: np.ndarray, selected: np.ndarray, share: float) -> pd.DataFrame:
    """A row for each component that any seed selected, from `scores` and `selected` [seed, component].

    `mean_score` is the paper's, over the seeds that selected it, which biases it away from zero.
    `in_top` says whether it would be among the n kept ones if they were chosen by the all-seed mean.
    """
    counts, means = selected.sum(0), scores.mean(0)
    kept = counts >= seeds_needed(share, len(scores))
    in_top = np.zeros_like(kept)
    in_top[np.argsort(-np.abs(means), kind="stable")[: kept.sum()]] = True
    ever = counts > 0
    scores, selected = scores[:, ever], selected[:, ever]
    return pd.DataFrame(
        {
            "component": names[ever].to_numpy(),
            "n_seeds": counts[ever],
            "mean_score": (scores * selected).sum(0) / counts[ever],
            "all_seed_score": means[ever],
            "sign_agrees": (scores > 0).all(0) | (scores < 0).all(0),
            "in_top": in_top[ever],
            "kept": kept[ever],
        }
    )
