"""Which positions the screen masks, and which entries a model counts as solving."""

from collections.abc import Iterator, Sequence

import pandas as pd

from plmcircuits import intervals
from plmcircuits.seeding import draw, generator, sample
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.tasks import Task, conserved
from plmcircuits.types import Repeat

_BLOCK = 32


def masked_positions(repeat: Repeat, task: Task, max_masks: int | None, seed: int) -> dict[int, bool]:
    """The positions to mask, and whether each is eligible. Under a cap, eligible ones get at least half of it."""
    eligible = task.eligible(repeat)
    others = sorted(set(conserved(repeat)) - set(eligible)) if eligible else []
    if max_masks is not None:
        rng = generator(seed, repeat.id, "masks")
        eligible = sample(eligible, max(max_masks - len(others), (max_masks + 1) // 2), rng)
        others = sample(others, max_masks - len(eligible), rng)
    return {position: position in eligible for position in sorted(eligible + others)}


def shard_blocks(repeats: Sequence[Repeat], shard: int, shards: int) -> Iterator[list[Repeat]]:
    """A shard's blocks. Batches never cross a block, so even the rounding is the same for any shard count."""
    ordered = sorted(repeats, key=lambda repeat: (len(repeat.sequence), repeat.id))
    for start in range(shard * _BLOCK, len(ordered), shards * _BLOCK):
        yield ordered[start : start + _BLOCK]


def task_accuracy(accuracy: pd.DataFrame, proteins: dict[str, str]) -> dict[str, object]:
    """The mean over entries of the accuracy at their eligible positions, with an interval over proteins."""
    by_entry = accuracy[accuracy["eligible"]].groupby("entry")["correct"].mean()
    value, low, high = intervals.mean(by_entry, [proteins[entry] for entry in by_entry.index])
    return {"entries": len(by_entry), "accuracy": value, "low": low, "high": high}


def solved_positions(
    accuracy: pd.DataFrame, task: Task, min_accuracy: float, seed: int, funnel: Funnel
) -> list[dict[str, object]]:
    """The solved entries, each with one masked position, drawn once from those that are eligible and right."""
    shares = accuracy.groupby("entry")["correct"].mean().to_dict()
    right = accuracy[accuracy["eligible"] & accuracy["correct"]].groupby("entry")["position"].agg(sorted).to_dict()
    needed = 1 if task.exact else min_accuracy
    funnel.step("no eligible position", len(shares))
    entries = funnel.keep(
        list(shares), lambda e: shares[e] >= needed - 1e-9, f"under {needed:.0%} of the masks are right"
    )
    entries = funnel.keep(entries, right.__contains__, "no eligible position is right")
    return [{"entry": e, "position": right[e][draw(seed, e, "position") % len(right[e])]} for e in entries]
