import io

import openpyxl
import plmcircuits
import pytest
from plmcircuits import InputError, Pair, read_pairs
from plmcircuits.files.annotations import read_annotations
from plmcircuits.models.predictions import predict
from support import cli, random_sequence, write_pairs

HEADER = "id\tclean\tcounterfactual\tposition\n"
CLEAN = HEADER + "a\tMKTAYIAKQRQIS\tMKSSYIAKQRQIS\t12\n2\tMKW\tMAW\t3\n"
EXPECTED = [Pair("a", "MKTAYIAKQRQIS", "MKSSYIAKQRQIS", 11, "I"), Pair("2", "MKW", "MAW", 2, "W")]


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (
        ["My pairs"],
        [],
        [None, *HEADER.split()],
        [None, *CLEAN.split()[4:7], 12.0],
        [],
        [None, 2, "MKW", "MAW", 3],
    ):
        sheet.append(row)
    book.save(file)
    return file.getvalue()


FORMS = {
    "commas": CLEAN.replace("\t", ", "),
    "semicolons": "sep=;\n" + CLEAN.replace("\t", ";").replace(";12", ";12,0"),
    "quotes": "\n".join(",".join(f'"{cell}"' for cell in line.split()) for line in CLEAN.splitlines()),
    "header_case": CLEAN.replace(HEADER, " ID \tClean\tCOUNTERFACTUAL\tPosition \n"),
    "title_and_empty_rows": "Pairs, from the id list\n\n" + CLEAN.replace("\n2", "\n\t\t\t\n\n2") + "\n\n",
    "decimals": CLEAN.replace("\t12", "\t12.0"),
    "exponent": CLEAN.replace("\t12", "\t1.2E+01"),
    "utf16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "field_report_01_lower_case": CLEAN.replace("MKTAY", "MKtay"),
    "xlsx": workbook(),
}


def save(tmp_path, content):
    (path := tmp_path / "table.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_give_the_clean_result(tmp_path, form):
    assert read_pairs(save(tmp_path, FORMS[form])) == EXPECTED


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x\tMKW\tMKWA\t1", "3 residues and counterfactual 4"),
        ("x\tMKW\tMAW\t0", "position 0 is out of range"),
        ("x\tMKW\tMAW\t4", "from 1 to 3"),
        ("x\tMKW\tMAW\t1.5", "whole number"),
        ("x\tMKW\tMAW\t1.000", "whole number"),
        ("x\tMKW\tMAW", "whole number"),
        ("x\tMKJJA\tMAJJA\t5", "'J' at position 3"),
        ("x\tMK--T\tMA--T\t5", "alignment gap"),
        ("x\tMKX\tMAX\t3", "the answer is 'X'"),
        ("x\tMKW\tMAW\t3\textra", "5 cells under 4 columns"),
        (f"x\t{'ACGT' * 6}\t{'ACGT' * 6}\t3", "DNA"),
        ("x\tMKW\tMAW\t3\nx\tMKW\tMAW\t3", "duplicate id"),
    ],
)
def test_a_bad_row_is_an_error_that_names_its_id(tmp_path, row, message):
    with pytest.raises(InputError, match=rf"table\.txt, line [45] \(id 'x'\).*{message}"):
        read_pairs(save(tmp_path, CLEAN + row))


def test_a_missing_column_is_one_line_and_status_2_and_keeps_the_old_output(tmp_path):
    (output := tmp_path / "scores.tsv").write_text("old")
    table = save(tmp_path, CLEAN.replace("position", "pos"))
    result = cli("attribute", table, "--model", "esm2_8m", "-o", output, status=2)
    assert "no column named position" in result.stderr and result.stderr.count("\n") == 1
    assert output.read_text() == "old"


def test_a_foil_gives_the_logit_difference(tmp_path, esm2_8m):
    table = HEADER.replace("\n", "\tanswer\tfoil\n") + "a\tMKTAYIAK\tMKSSYIAK\t5\tf\tw\n"
    [pair] = read_pairs(save(tmp_path, table))
    f, w = predict(esm2_8m, [Pair("a", pair.clean, pair.clean, 4, answer) for answer in "FW"]).log_prob
    assert plmcircuits.evaluate([pair], esm2_8m, [])["clean"] == pytest.approx(f - w, abs=1e-5)


def test_field_report_06_the_models_limit_is_exact_and_nothing_is_cut(tmp_path, checkpoint):
    def table(length):
        sequence = random_sequence(length, 0)
        return write_pairs(
            tmp_path / "long.tsv", [Pair("long", sequence, "W" + sequence[1:], length - 1, sequence[-1])]
        )

    esm2, esmc = (plmcircuits.load_model(checkpoint(family)[0], device="cpu") for family in ("esm2", "esmc"))
    assert plmcircuits.attribute(table(1022), esm2)["score"].abs().max() > 0
    assert plmcircuits.attribute(table(1040), esmc)["score"].abs().max() > 0
    with pytest.raises(InputError, match=r"long\.tsv \(id 'long'\): 1023 residues, over this model's limit of 1022"):
        plmcircuits.attribute(table(1023), esm2)


def test_annotations_from_gff_and_from_a_table_agree(tmp_path):
    gff = "##gff-version 3\n##sequence-region P1 1 30\n" + "".join(
        f"P1\tUniProtKB\t{feature}\t.\t.\t.\tNote=x\t\n" for feature in ("Helix\t2\t5", "Disulfide\xa0bond\t8\t20")
    )
    table = "ID;Start;End;Concept\nsp|P1|X;2;5.0;Helix\nP1;8;;Disulfide bond\nP1;20;20;Disulfide bond\n"
    for content in (gff, table):
        assert read_annotations(save(tmp_path, content)) == {
            "P1": {"Helix": [(1, 5)], "Disulfide bond": [(7, 8), (19, 20)]}
        }
