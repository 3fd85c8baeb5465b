"""Each task's entries: the paper's filters in the paper's order."""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nsmallest
from typing import Any

from plmcircuits.amino_acids import STANDARD
from plmcircuits.seeding import draw, generator
from plmcircuits.sequences import filters
from plmcircuits.sequences.finders import Family
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.tasks import Task
from plmcircuits.types import Protein, Repeat

NEAR_EXACT = 0.95


def natural_entries(
    task: Task,
    proteins: Iterable[tuple[Protein, Sequence[Family]]],
    settings: Mapping[str, Any],
    seed: int,
    funnel: Funnel,
) -> list[Repeat]:
    strict = settings["strict"]
    entries = filters.entries(proteins, filters.Wanted(task.exact, task.many_copies, strict), funnel)
    entries = filters.trim(entries, settings, funnel)
    if not task.many_copies:
        if settings["isolated"]:
            reason = "a short exact repeat makes the source ambiguous"
            entries = funnel.keep(entries, lambda entry: filters.is_isolated(entry, strict), reason)
        if not task.exact:
            entries = funnel.keep(entries, lambda entry: entry.identity < NEAR_EXACT, "identity of 95% or more")
        if not task.exact and settings["balance_identity"]:
            entries = filters.balance_identity(entries, generator(seed, "balance"))
            funnel.step("sampled down, so that half have 75% identity", len(entries))
    return funnel.keep(entries, lambda e: bool(e.gaps) == task.gaps, "has no gap" if task.gaps else "has a gap")


def random_positions(proteins: Iterable[Protein], size: int, seed: int) -> list[Repeat]:
    """The baseline: one uniform position in each of `size` proteins, held as a single one-residue copy."""
    entries = []
    for protein in nsmallest(size, proteins, key=lambda protein: draw(seed, "baseline", protein.id)):
        if standard := [i for i, letter in enumerate(protein.sequence) if letter in STANDARD]:
            position = standard[draw(seed, "position", protein.id) % len(standard)]
            entries.append(Repeat(protein.id, *protein, (position,), (protein.sequence[position],)))
    return entries
