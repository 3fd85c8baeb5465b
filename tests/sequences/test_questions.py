import pytest
from plmcircuits import InputError, build_pairs, read_pairs
from support import cli

SEQUENCE = "MCPYCGGCKNATW"


@pytest.fixture
def fasta(tmp_path):
    (tmp_path / "p.fa").write_text(f">sp|P1|X\n{SEQUENCE}\n>P2\nMKKW\n")
    return tmp_path / "p.fa"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"motif": "C-x(2)-C"}, [("P1/2", "MCPYAGGCKNATW"), ("P1/5", "MCPYCGGAKNATW")]),
        ({"motif": "CxxC", "mask": 2, "corruption": "mask"}, [("P1/5", "M_PYCGGCKNATW"), ("P1/8", "MCPY_GGCKNATW")]),
        ({"motif": "N-x-[ST]-W>."}, [("P1/10", "MCPYCGGCKNAAY")]),
        ({"motif": "<M-{K}-x(1,3)-C", "corruption": "opposite"}, [("P1/1", "MKPYEGGCKNATW")]),
    ],
)
def test_a_motif_masks_one_residue_and_breaks_the_others(fasta, options, expected):
    assert [(pair.id, pair.counterfactual) for pair in build_pairs(fasta, **options)] == expected


def test_the_command_writes_a_table_that_reads_back(fasta, tmp_path):
    (tmp_path / "sites.csv").write_text("id,position,partner\nP1,8,2\n")
    cli("pairs", fasta, "--sites", tmp_path / "sites.csv", "--foil", "s", "-o", tmp_path / "pairs.tsv")
    [pair] = read_pairs(tmp_path / "pairs.tsv")
    assert (pair.id, pair.position, pair.answer, pair.foil, pair.counterfactual[:3]) == ("P1/8-2", 7, "C", "S", "MAP")
    (tmp_path / "bonds.gff").write_text("P1\tUniProtKB\tDisulfide bond\t2\t8\t.\t.\t.\t.\n")
    assert [pair.counterfactual for pair in build_pairs(fasta, sites=tmp_path / "bonds.gff")] == ["MCPYCGGAKNATW"]


@pytest.mark.parametrize(
    ("row", "message"), [("P1,2,14", "past the protein's 13"), ("P9,1,2", "no usable protein"), ("P1,2,2", "different")]
)
def test_a_bad_site_is_named(fasta, tmp_path, row, message):
    (tmp_path / "sites.csv").write_text(f"id,position,partner\n{row}\n")
    with pytest.raises(InputError, match=f"line 2.*{message}"):
        build_pairs(fasta, sites=tmp_path / "sites.csv")


@pytest.mark.parametrize(
    ("motif", "message"), [("C-x(2", "cannot be read"), ("C-x", "two residues"), ("W-W", "no usable match")]
)
def test_a_bad_motif_is_named(fasta, motif, message):
    with pytest.raises(InputError, match=message):
        build_pairs(fasta, motif=motif)
