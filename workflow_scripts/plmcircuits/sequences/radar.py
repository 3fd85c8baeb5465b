"""The paper's route to repeats: the user's own RADAR (Heger and Holm 2000), run here or saved earlier."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.files.fasta import identifier
from plmcircuits.files.text import read_lines
from plmcircuits.sequences.finders import Family
from plmcircuits.types import GAP, Protein

_SUMMARY = re.compile(r"(\d{1,9})\| *(-?\d+(?:\.\d+)?)(?:\|[-\d. ]+){5}")
_COPY = re.compile(r"(\d{1,9})- *(\d{1,9}) *\([^)]*\)\s+([A-Za-z.-]+)")
_FILLER = re.compile(r"-*|No repeats found|No\. of Repeats\|.*|#.*")


def _family(path: Path, summary: re.Match[str], lines: Iterator[tuple[int, str]], at: int) -> Family:
    copies = []
    for _ in range(int(summary[1])):
        at, line = next(lines, (at, ""))
        if not (copy := _COPY.fullmatch(line)):
            raise InputError(f"{path}, line {at}: a family lacks some of its copies. Save RADAR's whole output.")
        copies.append(((int(copy[1]) - 1, int(copy[2])), copy[3].upper().replace(".", GAP)))
    if len({len(row) for _, row in copies}) != 1:
        raise InputError(f"{path}, line {at}: a family's rows differ in length. Save RADAR's output unedited.")
    spans, rows = zip(*sorted(copies), strict=True)
    used = [i for i, column in enumerate(zip(*rows, strict=True)) if set(column) != {GAP}]
    return Family(spans, tuple("".join(row[i] for i in used) for row in rows), float(summary[2]))


def read_radar(path: Path) -> Iterator[tuple[str, list[Family]]]:
    """Stream (protein id, families) from the output of `radar.py -a`."""
    numbered = enumerate((line.strip() for line in read_lines(path)), 1)
    lines = ((number, line) for number, line in numbered if not _FILLER.fullmatch(line))
    name = None
    families: list[Family] = []
    for number, line in lines:
        if line.startswith(">"):
            if name is not None:
                yield name, families
            name, families = identifier(line[1:]), []
        elif name is not None and (summary := _SUMMARY.fullmatch(line)):
            families.append(_family(path, summary, lines, number))
        else:
            raise InputError(f"{path}, line {number}: not RADAR output. Save what `radar.py -a FASTA` prints.")
    if name is None:
        raise InputError(f"{path}: no protein is listed. Save what `radar.py -a FASTA` prints.")
    yield name, families


def run_radar(program: str, masked: Sequence[Protein], seed: int) -> dict[str, list[Family]]:
    """The families of each protein, by id."""
    if not shutil.which(program):
        raise InputError(f"RADAR is not installed as {program!r}. Put it on the PATH, or set repeats.radar_program.")
    with tempfile.TemporaryDirectory() as folder:
        fasta, output = Path(folder, "masked.fasta"), Path(folder, "radar.txt")
        fasta.write_text("".join(f">{protein.id}\n{protein.sequence}\n" for protein in masked), encoding="utf-8")
        with output.open("w") as file:
            command = [program, f"--random-seed={seed}", "-a", str(fasta)]
            result = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, check=False)
        if result.returncode:
            raise InputError(f"{program} failed ({result.stderr.strip()[-300:]}). Check that lfasta is on the PATH.")
        return dict(read_radar(output))
