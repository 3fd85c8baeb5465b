"""Pairs for questions that are not about repeats: mask one residue, and corrupt those that it may depend on."""

from collections.abc import Iterator, Mapping

from plmcircuits.amino_acids import STANDARD, blosum62
from plmcircuits.errors import InputError
from plmcircuits.sequences.motifs import Motif
from plmcircuits.types import MASK, Pair, Protein

REPLACEMENTS = ("blosum", "opposite", "mask")


def _replacement(residue: str, forbidden: str, kind: str) -> str:
    """The mask, or the most or least similar residue that breaks the motif."""
    options = [other for other in STANDARD if other not in forbidden + residue]
    if kind == "mask" or not options:
        return MASK
    row = blosum62()[residue if residue in blosum62().alphabet else "X"]
    return (max if kind == "blosum" else min)(options, key=row.__getitem__)


def make_pair(name: str, protein: Protein, position: int, corrupted: Mapping[int, str], kind: str) -> Pair:
    """`corrupted` gives each position to change, with the residues that it must not become."""
    letters = [_replacement(r, corrupted[i], kind) if i in corrupted else r for i, r in enumerate(protein.sequence)]
    return Pair(name, protein.sequence, "".join(letters), position, protein.sequence[position])


def masked_element(motif: Motif, number: int | None) -> int:
    """The index of the element to mask: the `number`th that is not x, by default the first."""
    fixed = [index for index, element in enumerate(motif.elements) if element.allowed and element.least]
    if sum(motif.elements[index].least for index in fixed) < 2:
        raise InputError("The motif needs two residues besides x: one to mask and one to corrupt.")
    if number is not None and not 1 <= number <= len(fixed):
        raise InputError(f"The mask is element {number}, but the motif has {len(fixed)} besides x. Count those from 1.")
    return fixed[(number or 1) - 1]


def motif_pairs(protein: Protein, motif: Motif, masked: int, kind: str) -> Iterator[Pair]:
    """One pair for each residue that some match puts first in the masked element."""
    corrupted: dict[int, dict[int, str]] = {}
    for match in motif.matches(protein.sequence):
        fixed = {
            i: e.allowed for e, positions in zip(motif.elements, match, strict=True) if e.allowed for i in positions
        }
        corrupted.setdefault(match[masked][0], {}).update(fixed)
    for position, changes in sorted(corrupted.items()):
        del changes[position]
        yield make_pair(f"{protein.id}/{position + 1}", protein, position, changes, kind)
