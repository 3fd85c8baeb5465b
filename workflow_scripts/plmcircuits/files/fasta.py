"""Streaming FASTA reader."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from Bio.SeqIO.FastaIO import SimpleFastaParser

from plmcircuits.errors import InputError, warn
from plmcircuits.files import residues
from plmcircuits.files.text import MAX_LINE, read_lines
from plmcircuits.types import Protein

MAX_RESIDUES = 100_000
_MAX_FILLER = 1_000_000
_ACCESSION = re.compile(r"(?:sp|tr)\|([^|]+)\|.*|UniRef\d+_(.+)")
_NUMBERING = re.compile(r"^\d+|(?<!\S)\d+(?!\S)")


def _plain_lines(path: Path) -> Iterator[str]:
    """The file without comments, blank lines and line numbering, refusing a record too large to hold."""
    size, filler = None, 0
    for number, raw in enumerate(read_lines(path), 1):
        line = raw.strip()
        if line and not line.isalpha() and line[0] != ">":
            line = "" if line[0] in ";#" else _NUMBERING.sub("", line).strip()
        filler = 0 if line else filler + len(raw)
        if filler > _MAX_FILLER:
            raise InputError(f"{path}, line {number}: over 1 MB with no sequence. Check that this is FASTA.")
        if not line:
            continue
        if line[0] == ">":
            size = 0
        elif size is None:
            raise InputError(f"{path}, line {number}: not FASTA. Start each record with a line like '>name'.")
        elif (size := size + len(line)) > MAX_LINE:
            raise InputError(
                f"{path}, line {number}: a record is far over the limit of {MAX_RESIDUES:,} residues. Remove it."
            )
        yield line + "\n"


def identifier(title: str) -> str:
    word = title.split(maxsplit=1)[0] if title.strip() else ""
    known = _ACCESSION.fullmatch(word)
    return (known[1] or known[2]) if known else word


def read_fasta(
    path: str | os.PathLike[str], on_skip: Callable[[int, str, str], None] | None = None
) -> Iterator[Protein]:
    """Stream the usable proteins of a FASTA file, plain or gzipped.

    An id is the header's first word, cut to the accession for UniProt and UniRef. Each unusable record goes
    to `on_skip(record number, id, reason)`, or to a warning. A file with none usable raises InputError.
    """
    file = Path(path).expanduser()
    usable = skipped = 0
    first = ""
    # The ids seen so far spill to disk, which keeps memory flat over tens of millions of records.
    with closing(sqlite3.connect("")) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")
        for number, (title, text) in enumerate(SimpleFastaParser(_plain_lines(file)), 1):
            name, sequence = identifier(title), residues.tidy(text)
            if not name:
                reason: str | None = "the header has no name"
            elif len(sequence) > MAX_RESIDUES:
                reason = f"over the limit of {MAX_RESIDUES:,} residues"
            else:
                reason = residues.fault(sequence)
            if not reason and not seen.execute("INSERT OR IGNORE INTO ids VALUES (?)", (name,)).rowcount:
                reason = "duplicate id: an earlier record has it; rename one of them"
            if not reason:
                usable += 1
                yield Protein(name, sequence)
                continue
            skipped += 1
            first = first or f"record {number} ({name!r}): {reason}"
            if on_skip:
                on_skip(number, name, reason)
            else:
                warn(f"{file}: skipped record {number} ({name!r}): {reason}")
    if not usable:
        detail = f"All {skipped} were skipped; {first}." if skipped else "Give a FASTA file of proteins."
        raise InputError(f"{file}: no usable protein record. {detail}")
    if skipped and not on_skip:
        warn(f"{file}: skipped {skipped} of {usable + skipped} records")
