"""Residue pairs, such as disulfides or contacts: a table with id, position and partner, or UniProt's GFF."""

from pathlib import Path
from typing import NamedTuple

from plmcircuits.errors import InputError
from plmcircuits.files.annotations import BONDS, gff_rows, is_gff
from plmcircuits.files.fasta import identifier
from plmcircuits.files.sheets import Row, read_rows


class Site(NamedTuple):
    row: Row
    position: int
    partner: int


def read_sites(path: Path) -> dict[str, list[Site]]:
    """By protein. Of a GFF file, the bonds within a chain are taken: the start is masked and the end corrupted."""
    if is_gff(path):
        bonds = (row for row in gff_rows(path) if row["concept"].lower() in BONDS and row["start"] != row["end"])
        rows, columns = list(bonds), ("start", "end")
    else:
        rows, columns = read_rows(path, ["id", "position", "partner"]), ("position", "partner")
    sites: dict[str, list[Site]] = {}
    for row in rows:
        site = Site(row, *(row.whole_number(column) - 1 for column in columns))
        known = sites.setdefault(identifier(row["id"]), [])
        if site.position == site.partner or min(site[1:]) < 0:
            raise row.error("give two different positions, counted from 1")
        if site[1:] in (other[1:] for other in known):
            raise row.error("an earlier row has the same two positions. Remove one")
        known.append(site)
    if not sites:
        raise InputError(f"{path}: no residue pairs. Give rows of id, position and partner, or a GFF file with bonds.")
    return sites
