"""Build the pairs of a user's own question from a FASTA file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from plmcircuits.errors import InputError, suggestion, warn
from plmcircuits.files.fasta import read_fasta
from plmcircuits.files.pairs import checked_pairs
from plmcircuits.files.sheets import MAX_ROWS
from plmcircuits.files.sites import read_sites
from plmcircuits.models.catalog import MAX_RESIDUES
from plmcircuits.progress import progress
from plmcircuits.sequences import questions
from plmcircuits.sequences.motifs import parse_motif
from plmcircuits.types import File, Pair, Protein


def _site_pairs(proteins: Iterable[Protein], path: Path, kind: str) -> Iterator[Pair]:
    sites = read_sites(path)
    for protein in proteins:
        for row, position, partner in sites.pop(protein.id, []):
            if max(position, partner) >= len(protein.sequence):
                raise row.error(
                    f"position {max(position, partner) + 1} is past the protein's {len(protein.sequence)} residues"
                )
            name = f"{protein.id}/{position + 1}-{partner + 1}"
            yield questions.make_pair(name, protein, position, {partner: ""}, kind)
    for [first, *_] in sites.values():
        raise first.row.error("the FASTA file has no usable protein of that id. Add it, or remove its rows")


def build_pairs(
    fasta: File,
    *,
    motif: str | None = None,
    mask: int | None = None,
    sites: File | None = None,
    corruption: str = "blosum",
    foil: str | None = None,
    max_length: int = MAX_RESIDUES["esm2"],
) -> list[Pair]:
    """Pairs from a PROSITE `motif`, or from a table of `sites` (id, position, partner).

    A motif's `mask`th element besides x is masked and the others are corrupted; of a site, the position is masked
    and the partner corrupted. `corruption` is blosum (the most similar residue that breaks the motif), opposite
    (the least similar) or mask. Pairs that cannot be used are counted in a warning.
    """
    if (motif is None) == (sites is None) or (sites and mask):
        raise InputError("Give either a motif, with the element to mask if you like, or a table of sites.")
    if corruption not in questions.REPLACEMENTS:
        raise InputError(f"Unknown corruption {corruption!r}. {suggestion(corruption, questions.REPLACEMENTS)}")
    proteins, foil = progress(read_fasta(fasta), "pairs", "proteins"), foil and foil.upper()
    if sites:
        found = _site_pairs(proteins, Path(sites).expanduser(), corruption)
    else:
        parsed = parse_motif(str(motif))
        masked = questions.masked_element(parsed, mask)
        found = (pair for protein in proteins for pair in questions.motif_pairs(protein, parsed, masked, corruption))

    pairs, skipped = [], Counter[str]()
    for pair in found:
        if len(pair.clean) > max_length:
            skipped[f"in proteins of over {max_length} residues"] += 1
        elif pair.answer in ("X", foil):
            skipped[f"whose masked residue is {pair.answer}"] += 1
        else:
            pairs.append(replace(pair, foil=foil))
        if len(pairs) > MAX_ROWS:
            raise InputError(f"{fasta}: over the limit of {MAX_ROWS:,} pairs. Use fewer proteins or a narrower motif.")
    for reason, count in skipped.items():
        warn(f"left out {count} pair(s) {reason}")
    if not pairs:
        raise InputError(f"{fasta}: no usable match. Check the motif or the sites, and the longest length allowed.")
    return checked_pairs(pairs)
