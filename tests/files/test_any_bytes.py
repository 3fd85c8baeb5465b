"""Whatever a file holds, each reader gives a result or our own error."""

import gzip
import io
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plmcircuits import InputError, read_fasta, read_pairs
from plmcircuits.api.circuits import read_components
from plmcircuits.files.annotations import read_annotations
from plmcircuits.files.sites import read_sites
from plmcircuits.planning.config import load_config
from plmcircuits.planning.study import Study
from plmcircuits.sequences.motifs import parse_motif
from plmcircuits.sequences.radar import read_radar
from support import DATA

PAIRS = b'id,clean,counterfactual,position,foil\n"a b",MKW,MAW,3,A\nb,MKWC,MAWC,1.0,C\n'


def as_workbook(text):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for line in text.decode().splitlines():
        book.active.append(line.split(","))
    book.save(file)
    return file.getvalue()


READERS = {
    "fasta": (lambda path: list(read_fasta(path)), b">sp|P1|A x\nMKTAY\nIAK*\n;c\n>b\n1 MKW\n"),
    "gzip": (lambda path: list(read_fasta(path)), gzip.compress(b">a\nMKTAY\n" * 3, mtime=0)),
    "utf16": (read_pairs, PAIRS.decode().encode("utf-16")),
    "pairs": (read_pairs, PAIRS),
    "xlsx": (read_pairs, as_workbook(PAIRS)),
    "circuit": (read_components, b"component\na0.h1\nm0\n"),
    "annotations": (read_annotations, b"id\tstart\tend\tconcept\nP1\t1\t4\thelix\n"),
    "gff": (read_annotations, b"##gff-version 3\nP1\tU\tHelix\t2\t5\t.\t.\t.\tNote=x\n"),
    "sites": (read_sites, b"id;position;partner\nP1;1;4\nP1;2;9\n"),
    "radar": (lambda path: list(read_radar(path)), (DATA / "radar_sample.txt").read_bytes().split(b">Q5EAF6")[0]),
    "config": (
        lambda path: Study(load_config({}, path)),
        b"seeds: [1, 2]\nmodels: esm2_8m\nscan:\n  shards: 2\ntasks: indel\n",
    ),
}
TRICKY = [
    b"\n",
    b"\t",
    b'"',
    b",",
    b":",
    b"-",
    b"|",
    b">",
    b"[",
    b"{",
    b"*",
    b"&",
    b"~",
    b"!!",
    b"? ",
    b"\xff",
    b"9" * 30,
]
PIECES = st.one_of(st.sampled_from(TRICKY), st.binary(max_size=6), st.text(max_size=3).map(str.encode))
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 8), PIECES), max_size=4)


@pytest.mark.parametrize("kind", READERS)
@settings(max_examples=150, deadline=20_000)
@given(edits=EDITS, noise=st.binary(max_size=40))
def test_a_damaged_or_random_file(tmp_path_factory, kind, edits, noise):
    read, content = READERS[kind]
    path = tmp_path_factory.getbasetemp() / "any_bytes"
    if not edits:
        path.write_bytes(content)
        assert read(path)
    for share, cut, piece in edits:
        at = int(share * len(content))
        content = content[:at] + piece + content[at + cut :]
    for damaged in (content, content[: len(content) // 2], noise):
        path.write_bytes(damaged)
        try:
            read(path)
        except InputError as error:
            assert path.name in str(error) or kind == "config"


@given(st.text("CxX-[]{}(),<>.2ST", max_size=14))
def test_any_motif(text):
    with suppress(InputError):
        motif = parse_motif(text)
        assert all(len(match) == len(motif.elements) for match in motif.matches("ACSTCCST"))
