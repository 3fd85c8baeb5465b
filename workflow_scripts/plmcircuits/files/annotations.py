"""Per-residue annotations: UniProt's GFF, or a table with id, start, end and concept."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zipfile import is_zipfile

from plmcircuits.errors import InputError
from plmcircuits.files.fasta import identifier
from plmcircuits.files.sheets import MAX_CHARACTERS, Row, read_rows
from plmcircuits.files.text import read_lines
from plmcircuits.types import Span

MAX_CONCEPTS = 500
BONDS = ("disulfide bond", "cross-link")  # UniProt gives their two ends, not a stretch


def is_gff(path: Path) -> bool:
    if is_zipfile(path):
        return False
    for line in islice(read_lines(path), 30):
        cells = line.split("\t")
        if line.startswith("##gff-version") or (len(cells) >= 8 and cells[3].isdigit() and cells[6] in (".", "+", "-")):
            return True
    return False


def gff_rows(path: Path) -> Iterator[Row]:
    for number, line in enumerate(read_lines(path, MAX_CHARACTERS), 1):
        if line.startswith("##FASTA"):
            return
        if line.strip() and not line.startswith("#"):
            cells = [cell.strip() for cell in line.split("\t")]
            if len(cells) < 5:
                raise InputError(f"{path}, line {number}: not a GFF feature. Keep the tabs between its nine columns.")
            yield Row(path, number, {"id": cells[0], "concept": cells[2], "start": cells[3], "end": cells[4]})


def read_annotations(path: Path) -> dict[str, dict[str, list[Span]]]:
    """Spans by protein and concept. A row with a `position`, or with no end, marks one residue."""
    from_gff = is_gff(path)
    rows = gff_rows(path) if from_gff else read_rows(path, ["id", "concept"], ["start", "end", "position"])
    found: dict[str, dict[str, list[Span]]] = {}
    for row in rows:
        start = row.whole_number("position" if row["position"] else "start")
        end = row.whole_number("end") if row["end"] else start
        if not row["id"] or not row["concept"] or not 1 <= start <= end:
            raise row.error("give an id, a concept, a start from 1 and an end that is not before it")
        ends_only = from_gff and row["concept"].lower() in BONDS
        spans = [(start - 1, start), (end - 1, end)] if ends_only else [(start - 1, end)]
        found.setdefault(identifier(row["id"]), {}).setdefault(row["concept"], []).extend(spans)
    if not 0 < (count := len({name for features in found.values() for name in features})) <= MAX_CONCEPTS:
        raise InputError(f"{path}: {count} different concepts. Give between 1 and {MAX_CONCEPTS}.")
    return found
