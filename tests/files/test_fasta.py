import gzip
import resource
import subprocess

import pytest
from plmcircuits import InputError, read_fasta
from support import BIN, cli, tsv

CLEAN = ">P1 first\nMKTAYIAKQR\nQISFVKSHFS\n>P2\nMKKKKKKKKKKKKKKKKLW\n"
EXPECTED = [("P1", "MKTAYIAKQRQISFVKSHFS"), ("P2", "MKKKKKKKKKKKKKKKKLW")]
MESSY = ("\ufeff\n" + CLEAN.replace(">P2", "\n\n>P2").strip()).replace("\n", "\r\n").encode()
FORMS = {
    "field_report_05_bom_crlf_blank_lines": MESSY,
    "field_report_05_the_same_gzipped": gzip.compress(MESSY),
    "old_mac": CLEAN.replace("\n", "\r").encode(),
    "utf16": CLEAN.encode("utf-16"),
    "utf16_without_bom": CLEAN.encode("utf-16-be"),
    "utf16_gzipped": gzip.compress(CLEAN.encode("utf-16")),
    "joined_files": b"".join(f">{name}\n{sequence}\n".encode("utf-8-sig") for name, sequence in EXPECTED),
    "lower_case_and_stop": CLEAN.replace("QISFVKSHFS", "qisfvkshfs*").encode(),
    "numbered": CLEAN.replace("MKTAYIAKQR\n", "  1 MKTAY IAKQR\t10\n11 ").encode(),
    "comments": ("; made by hand\n# today\n" + CLEAN.replace("QISF", ";note\nQISF")).encode(),
    "accents": CLEAN.replace("first", "protéine Müller").encode("cp1252"),
    "database_headers": CLEAN.replace("P1 ", "sp|P1|A_HUMAN ").replace(">P2", "> UniRef50_P2 n=2").encode(),
}


def read(tmp_path, content):
    (path := tmp_path / "proteins.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    skipped = []
    return list(read_fasta(path, lambda *record: skipped.append(record))), skipped


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_give_the_clean_result(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == (EXPECTED, [])


def test_field_report_01_lower_case_is_read_and_j_is_named(tmp_path):
    proteins, [skipped] = read(tmp_path, ">a\nMKtayIAK\n>b\nMKJJA\n")
    assert proteins == [("a", "MKTAYIAK")]
    assert skipped[:2] == (2, "b") and "'J' at position 3" in skipped[2]


def test_field_report_02_rare_letters_stay_and_gaps_are_refused(tmp_path):
    proteins, [skipped] = read(tmp_path, ">a\nMKXBZUO\n>b\nMK--T.A\n")
    assert proteins == [("a", "MKXBZUO")] and "'-' at position 3 is an alignment gap" in skipped[2]


def test_field_report_03_only_a_final_stop_is_stripped(tmp_path):
    proteins, skipped = read(tmp_path, ">a\nMKT*\n>b\nMK*T\n>c\n*\n")
    assert proteins == [("a", "MKT")]
    assert [name for _, name, _ in skipped] == ["b", "c"] and "'*' at position 3" in skipped[0][2]


def test_field_report_04_duplicate_ids_are_named_and_equal_sequences_kept(tmp_path):
    proteins, [skipped] = read(tmp_path, ">a\nMKT\n>a\nMKW\n>PF1/3-90 x\nMKT\n")
    assert proteins == [("a", "MKT"), ("PF1/3-90", "MKT")]
    assert skipped[:2] == (2, "a") and "duplicate id" in skipped[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no usable protein"),
        (">gene\n" + "ACGT" * 20, "DNA or RNA; translate"),
        ("MKTAYIAK\n", "line 1: not FASTA"),
        (gzip.compress(CLEAN.encode() * 50)[:-20], "cut off"),
        (b"PK\x03\x04abc", "zip archive"),
        (">a\nMK\u00dfT\n", "not an amino acid"),
    ],
    ids=["empty", "DNA", "no header", "cut-off gzip", "zip", "sharp s"],
)
def test_an_unusable_file_is_an_error_that_names_it(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"proteins\.txt.*{message}"):
        read(tmp_path, content)


def test_the_command_lists_skipped_records_and_defuses_formulas(tmp_path):
    (tmp_path / "p.fa").write_text(">=SUM(A1)\nMKKKKKKKKKKKKKKKKLW\n>bad\nMK*T\n")
    result = cli("seg", tmp_path / "p.fa")
    assert tsv(result.stdout).to_numpy().tolist() == [["'=SUM(A1)", 2, 17]]
    assert "skipped record 2 ('bad')" in result.stderr and "skipped 1 of 2" in result.stderr


def test_an_id_with_an_accent_is_printed_in_utf8_under_an_ascii_locale(tmp_path):
    (tmp_path / "p.fa").write_bytes(">protéine\nMKKKKKKKKKKKKKKKKLW\n".encode())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run([BIN / "plmcircuits", "seg", tmp_path / "p.fa"], capture_output=True, env=ascii_only)
    assert result.stdout == "id\tstart\tend\nprotéine\t2\t17\n".encode()


@pytest.mark.parametrize(
    ("command", "head", "chunk"),
    [
        (["seg"], b">a\n", b"M" * 2**24),
        (["repeats"], b">a\n", (b"M" * 63 + b"\n") * 2**18),
        (["seg"], b">a\n", b"\n" * 2**24),
        (["attribute", "--model", "esm2_8m"], b"id,clean,counterfactual,position\n", b"a,MK,MA,1\n" * 2**21),
    ],
    ids=["long line", "long record", "blank lines", "many rows"],
)
def test_4_gb_of_input_is_refused_in_seconds_under_a_2_gb_cap(tmp_path, command, head, chunk):
    (path := tmp_path / "huge.gz").write_bytes(gzip.compress(head) + gzip.compress(chunk, 1) * 256)
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    capped = ["bash", "-c", 'ulimit -v 2097152; exec "$@"', "-", BIN / "plmcircuits", *command, path]
    result = subprocess.run(capped, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, ""), result.stderr
    assert "huge.gz" in result.stderr and "over" in result.stderr and "Traceback" not in result.stderr
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 10
