"""From a finder's families to a task's entries, counting what each step drops."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from plmcircuits.seeding import sample
from plmcircuits.sequences.finders import MIN_IDENTITY, Family, exact_words
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.types import GAP, Protein, Repeat, Span, overlap

_WORD = 4


@dataclass(frozen=True)
class Wanted:
    """Which families a task takes. `strict` adds the two tests that the paper's code lacks."""

    exact: bool = False
    many_copies: bool = False
    strict: bool = True
    dropped: Counter[str] = field(default_factory=Counter)


STEPS = {
    "overlap": "a copy overlaps another family",
    "copies": "wrong number of copies",
    "self_overlap": "two copies overlap each other",
    "spelling": "a row holds X or does not spell its span",
    "identity": "identity outside the task's range",
}


def _first_fault(protein: Protein, family: Family, others: Sequence[Span], wanted: Wanted) -> str | None:
    if any(overlap(a, b) for a in family.spans for b in others):
        return "overlap"
    if (len(family.spans) < 3) if wanted.many_copies else (len(family.spans) != 2):
        return "copies"
    if wanted.strict and any(overlap(a, b) for a, b in combinations(family.spans, 2)):
        return "self_overlap"
    for (start, end), row in zip(family.spans, family.rows, strict=True):
        if "X" in row or not 0 <= start < end or row.replace(GAP, "") != protein.sequence[start:end]:
            return "spelling"
    pairs = combinations(family.rows, 2)
    identity = np.mean([a == b for top, bottom in pairs for a, b in zip(top, bottom, strict=True)])
    return "identity" if identity < (1 if wanted.exact else MIN_IDENTITY) else None


def entries_of(protein: Protein, families: Sequence[Family], wanted: Wanted) -> list[Repeat]:
    """The families that pass the per-protein steps. The rest are counted in `wanted.dropped`."""
    entries = []
    for index, family in enumerate(families):
        others = tuple(span for i, other in enumerate(families) if i != index for span in other.spans)
        if fault := _first_fault(protein, family, others, wanted):
            wanted.dropped[fault] += 1
            continue
        starts = tuple(start for start, _ in family.spans)
        entries.append(Repeat(f"{protein.id}/{starts[0] + 1}", *protein, starts, family.rows, others))
    return entries


def entries(proteins: Iterable[tuple[Protein, Sequence[Family]]], wanted: Wanted, funnel: Funnel) -> list[Repeat]:
    kept = [entry for protein, families in proteins for entry in entries_of(protein, families, wanted)]
    left = len(kept) + wanted.dropped.total()
    funnel.start("repeat families found", left)
    for step, reason in STEPS.items():
        left -= wanted.dropped[step]
        funnel.step(reason, left)
    return sorted(kept, key=lambda entry: entry.id)


def is_isolated(repeat: Repeat, strict: bool = True) -> bool:
    """No short exact repeat offers the model a second place to copy from."""
    words = exact_words(repeat.sequence, _WORD)
    if repeat.identity == 1:
        unit = next((word for word in words if repeat.rows[0] in word), None)
        if unit is None or (strict and len(words[unit]) > 2):
            return False
        return not any(
            unit in word or word in unit or any(overlap(a, b) for a in spans for b in words[unit])
            for word, spans in words.items()
            if word != unit
        )
    for spans in words.values():
        inside = [sum(start <= a and b <= end for a, b in spans) for start, end in repeat.spans]
        if inside != [0, 0] and (inside != [1, 1] or len(spans) > 2):
            return False
    return True


_MEASURES: dict[str, Callable[[Repeat], int]] = {
    "length": lambda repeat: repeat.length,
    "gaps": lambda repeat: repeat.gaps,
    "substitutions": lambda repeat: repeat.substitutions,
}


def trim(repeats: list[Repeat], settings: Mapping[str, Any], funnel: Funnel) -> list[Repeat]:
    """Drop extremes of length, gaps and substitutions, by fixed bounds where given and else by percentiles."""
    if not repeats:
        return repeats
    bounds = {
        name: settings["bounds"][name] or np.percentile(list(map(measure, repeats)), settings["percentiles"])
        for name, measure in _MEASURES.items()
    }
    for name, (low, high) in bounds.items():
        repeats = [repeat for repeat in repeats if low <= _MEASURES[name](repeat) <= high]
        funnel.step(f"{name} outside {low:g} to {high:g}", len(repeats))
    return repeats


def balance_identity(repeats: list[Repeat], rng: np.random.Generator) -> list[Repeat]:
    """Keep all N entries of at least 75% identity, and N/5 from each of the five 5% bins below."""
    bins: dict[int, list[Repeat]] = {}
    for repeat in repeats:
        bins.setdefault(min(int(repeat.identity * 20 + 1e-9), 15), []).append(repeat)
    close = bins.pop(15, [])
    distant = [repeat for level in sorted(bins) for repeat in sample(bins[level], len(close) // 5, rng)]
    return sorted(close + distant, key=lambda repeat: repeat.id)
