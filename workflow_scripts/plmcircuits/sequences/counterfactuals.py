"""Corruptions of a repeat's source copy, and the control edits beside them. Add one to COUNTERFACTUALS."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import numpy as np

from plmcircuits.amino_acids import STANDARD, blosum62
from plmcircuits.seeding import generator
from plmcircuits.types import MASK, Pair, Repeat, Span

type Corruption = Callable[[str, np.random.Generator], str]  # a segment to one of the same length


@cache
def _by_blosum(pick: Callable[..., str], residue: str) -> str:
    if residue not in blosum62().alphabet:
        return "X"
    return pick((other for other in STANDARD if other != residue), key=lambda other: blosum62()[residue, other])


def _substitute(swap: Callable[[str], str], percent: int, segment: str, rng: np.random.Generator) -> str:
    chosen = set(rng.choice(len(segment), max(1, percent * len(segment) // 100), replace=False))
    return "".join(swap(residue) if i in chosen else residue for i, residue in enumerate(segment))


_SWAPS: dict[str, Callable[[str], str]] = {
    "blosum": partial(_by_blosum, max),
    "opposite": partial(_by_blosum, min),
    "mask": lambda _: MASK,
}
COUNTERFACTUALS: dict[str, Corruption] = {
    **{f"{kind}{p}": partial(_substitute, swap, p) for kind, swap in _SWAPS.items() for p in (100, 50, 20)},
    "permutation": lambda segment, rng: "".join(rng.permutation(list(segment))),
}


def corrupt(sequence: str, spans: Iterable[Span], name: str, rng: np.random.Generator) -> str:
    for start, end in spans:
        sequence = sequence[:start] + COUNTERFACTUALS[name](sequence[start:end], rng) + sequence[end:]
    return sequence


def source_spans(repeat: Repeat, position: int) -> list[Span]:
    """Every copy but the masked one."""
    return [span for copy, span in enumerate(repeat.spans) if copy != repeat.copy_at(position)]


def make_pair(repeat: Repeat, position: int, name: str, seed: int) -> Pair:
    changed = corrupt(repeat.sequence, source_spans(repeat, position), name, generator(seed, repeat.id, name))
    return Pair(repeat.id, repeat.sequence, changed, position, repeat.sequence[position])


def control_span(repeat: Repeat, position: int, either_side: bool) -> Span | None:
    """The source copy's mirror image across the masked copy, if it fits in the protein.

    With `either_side`, as in the paper's code, a control that does not fit may lie beyond the source instead.
    """
    if len(repeat.spans) != 2:
        return None
    (first_start, first_end), (second_start, second_end) = repeat.spans
    [(start, end)] = source_spans(repeat, position)
    distance, size = second_start - first_end, end - start
    before = (first_start - distance - size, first_start - distance)
    after = (second_end + distance, second_end + distance + size)
    options = [before, after] if repeat.copy_at(position) == 0 else [after, before]
    return next((s for s in options[: 1 + either_side] if s[0] >= 0 and s[1] <= len(repeat.sequence)), None)


def control_segment(repeat: Repeat, position: int, name: str, seed: int, either_side: bool) -> str | None:
    """The sequence with the control segment corrupted in place of the source."""
    span = control_span(repeat, position, either_side)
    return corrupt(repeat.sequence, [span], name, generator(seed, repeat.id, name)) if span else None


def random_edit(pair: Pair, seed: int, spare: Iterable[int] = ()) -> str | None:
    """As many random substitutions as the counterfactual makes, at other positions, as far as there are any."""
    edited = {i for i, (a, b) in enumerate(zip(pair.clean, pair.counterfactual, strict=True)) if a != b}
    edited.discard(pair.position)
    free = sorted(set(range(len(pair.clean))) - edited - {pair.position, *spare})
    if not free:
        return None
    rng = generator(seed, pair.id, "control")
    letters = list(pair.clean)
    for i in rng.choice(free, min(len(edited), len(free)), replace=False):
        letters[i] = str(rng.choice([residue for residue in STANDARD if residue != letters[i]]))
    return "".join(letters)


def partner_changed(repeat: Repeat, pair: Pair) -> bool:
    """A partial corruption or a shuffle may leave the residue that the model copies as it was."""
    return all(pair.counterfactual[p] != pair.clean[p] for p in repeat.partners[pair.position])
