"""The concepts that a neuron may stand for (the paper's Table 13). Add one to RESIDUE_CLASSES or to `concepts`.

A concept labels each token of an example, BOS and EOS included: MEMBER, OTHER, or IGNORED in both classes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from plmcircuits.amino_acids import STANDARD, blosum62
from plmcircuits.errors import InputError
from plmcircuits.sequences.examples import Example
from plmcircuits.types import MASK, Span, overlap

MEMBER, OTHER, IGNORED = 1, 0, -1
BLOSUM, OWN = "BLOSUM62", "own"
_BOS, _EOS = "<", ">"
_MARGIN = 2

RESIDUE_CLASSES = {
    "polarity": {"polar": "DEHKNQRSTY", "non-polar": "ACFGILMPVW"},
    "hydropathy": {"hydrophobic": "ACFILMVW", "neutral": "GHPSTY", "hydrophilic": "DEKNQR"},
    "volume": {"very small": "AGS", "small": "CDNPT", "medium": "EHQV", "large": "IKLMR", "very large": "FWY"},
    "chemical": {
        "aliphatic": "AGILPV",
        "narrow aliphatic": "AILV",
        "aromatic": "FWY",
        "aromatic ring": "FHWY",
        "sulfur": "CM",
        "hydroxyl": "ST",
        "basic": "HKR",
        "acidic": "DE",
        "amide": "NQ",
    },
    "charge": {"positive": "HKR", "negative": "DE", "polar uncharged": "NQSTY"},
    "hydrogen bonds": {"donor": "KRW", "acceptor": "DE", "donor and acceptor": "HNQSTY", "neither": "ACFGILMPV"},
    "secondary structure": {"helix": "AEHKLMQR", "sheet": "CFITVWY", "turn": "DNS", "helix breaker": "GP"},
}


@dataclass(frozen=True)
class Concept:
    """A concept of one token a protein is easily matched by chance, so it has a `min_auroc`."""

    name: str
    category: str
    label: Callable[[Example], np.ndarray]
    min_auroc: float = 0.0


def _letters(members: str, ignored: str, example: Example) -> np.ndarray:
    table = np.full(128, OTHER, np.int8)
    table[list(members.encode())], table[list(ignored.encode())] = MEMBER, IGNORED
    return table[np.frombuffer(f"{_BOS}{example.masked}{_EOS}".encode(), np.uint8)]


def residue_set(name: str, category: str, members: str) -> Concept:
    return Concept(name, category, partial(_letters, members, MASK))


def _unknown(example: Example) -> np.ndarray:
    return np.full(len(example.pair.clean) + 2, IGNORED, np.int8)


def _repeat(partner_only: bool, example: Example) -> np.ndarray:
    """A finder's ends are rough, so the residues beside each copy, and other repeats, count for neither class."""
    if not (repeat := example.repeat):
        return _unknown(example)
    labels = np.full(len(repeat.sequence), OTHER, np.int8)
    others = [span for span in repeat.other_spans if not any(overlap(span, copy) for copy in repeat.spans)]
    for start, end in (*repeat.spans, *others):
        labels[max(start - _MARGIN, 0) : end + _MARGIN] = IGNORED
    labels[list(repeat.partners)] = OTHER if partner_only else MEMBER
    labels[repeat.partners[example.pair.position]] = MEMBER
    return np.pad(labels, 1, constant_values=OTHER)


@cache
def blosum_cliques() -> list[str]:
    """Every set of two or more residues whose BLOSUM62 scores with each other are all at least 0."""
    cliques = sorted(STANDARD)
    for clique in cliques:  # the list grows as it is read
        cliques += [
            clique + r for r in sorted(STANDARD) if r > clique[-1] and all(blosum62()[r, c] >= 0 for c in clique)
        ]
    return cliques[len(STANDARD) :]


def concepts() -> list[Concept]:
    """The paper's 166, in the order that breaks ties: a BLOSUM clique beats an equal class."""
    special = {"BOS": (_BOS, ""), "EOS": (_EOS, ""), "BOS or EOS": (_BOS + _EOS, ""), "mask": (MASK, _BOS + _EOS)}
    return [
        *(residue_set(clique, BLOSUM, clique) for clique in blosum_cliques()),
        Concept("repeat", "repeat", partial(_repeat, False)),
        Concept("partner of the mask", "repeat", partial(_repeat, True), 0.99),
        *(residue_set(residue, "amino acid", residue) for residue in sorted(STANDARD)),
        *(
            residue_set(f"{name} ({members})", category, members)
            for category, classes in RESIDUE_CLASSES.items()
            for name, members in classes.items()
        ),
        *(Concept(name, "special", partial(_letters, *letters), 0.99) for name, letters in special.items()),
    ]


def random_residue_sets(rng: np.random.Generator) -> list[Concept]:
    """As many sets as there are cliques, of the same sizes: is BLOSUM any better than chance groupings?"""
    drawn = ("".join(rng.choice(list(STANDARD), len(clique), replace=False)) for clique in blosum_cliques())
    return [residue_set(members, "random", members) for members in drawn]


def _annotated(name: str, annotations: Mapping[str, Mapping[str, Sequence[Span]]], example: Example) -> np.ndarray:
    protein = next((known for known in example.names if known in annotations), None)
    if protein is None:  # a protein that the file does not mention may well have the feature
        return _unknown(example)
    labels = np.full(len(example.pair.clean), OTHER, np.int8)
    for start, end in annotations[protein].get(name, ()):
        if end > len(labels):
            raise InputError(
                f"The annotations put {name!r} at position {end} of {protein!r}, which has {len(labels)} residues. "
                "Use annotations of the same sequences, counted from 1."
            )
        labels[start:end] = MEMBER
    return np.pad(labels, 1, constant_values=IGNORED)


def own_concepts(annotations: Mapping[str, Mapping[str, Sequence[Span]]]) -> list[Concept]:
    """From spans by protein and concept."""
    names = sorted({name for features in annotations.values() for name in features})
    return [Concept(name, OWN, partial(_annotated, name, annotations)) for name in names]
