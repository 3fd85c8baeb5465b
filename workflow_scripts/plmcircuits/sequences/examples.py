"""Pairs together with what is known of their protein, for the analyses that use a repeat if there is one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from plmcircuits.sequences.splits import split_pairs
from plmcircuits.types import MASK, Pair, Repeat


@dataclass(frozen=True)
class Example:
    pair: Pair
    repeat: Repeat | None

    @property
    def names(self) -> list[str]:
        """What a user may call it: its own id or, for an id such as P12345/40, the protein's."""
        return [self.pair.id, self.repeat.protein if self.repeat else self.pair.id.rpartition("/")[0]]

    @property
    def masked(self) -> str:
        return self.pair.clean[: self.pair.position] + MASK + self.pair.clean[self.pair.position + 1 :]


def single_entry(examples: Sequence[Example]) -> list[Example]:
    """Without the proteins that have several entries, where one repeat would count as the other's background."""
    entries = Counter(example.repeat.protein for example in examples if example.repeat)
    return [example for example in examples if not example.repeat or entries[example.repeat.protein] == 1]


def showcase(examples: Sequence[Example], effects: Mapping[str, float] | None = None) -> Example:
    """One that is easy to read: short, with a long, close repeat if it has one, and with a large effect."""

    def clarity(example: Example) -> float:
        length, repeat = len(example.pair.clean), example.repeat
        effect = effects[example.pair.id] if effects else 1
        return effect * (min(repeat.length, length / 4) * repeat.identity if repeat else 1) / length

    return max(examples, key=clarity)


def halves_by_group(examples: Sequence[Example], rng: np.random.Generator) -> list[list[Example]]:
    by_id = {example.pair.id: example for example in examples}
    splits = split_pairs([example.pair for example in examples], len(examples), (0.5, 0.5, 0), rng)
    return [[by_id[pair.id] for pair in pairs] for pairs in splits.values()]
