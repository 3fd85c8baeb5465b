import pyarrow.parquet as pq
import pytest
from plmcircuits.errors import InputError
from plmcircuits.files.atomic import atomic
from plmcircuits.store import codecs, tables
from plmcircuits.store.schema import declared
from plmcircuits.types import Repeat

REPEAT = Repeat("p/1", "p", "ACDWACDWW", (0, 4), ("ACD", "ACD"), ((7, 9),))


def write(path, rows):
    with tables.writer(path, declared()["repeats"], {"task": "t"}) as append:
        append(rows)
    return path


def test_positions_are_one_based_and_inclusive_on_disk_and_zero_based_in_code(tmp_path):
    path = write(tmp_path / "t.parquet", [codecs.repeat_row(REPEAT)])
    [stored] = pq.read_table(path).to_pylist()
    assert (stored["task"], stored["starts"], stored["ends"], stored["other_starts"]) == ("t", [1, 5], [3, 7], [8])
    assert codecs.read_repeats(path) == {"p/1": REPEAT}


def test_an_undeclared_column_is_refused(tmp_path):
    with pytest.raises(KeyError, match="declared"):
        write(tmp_path / "t.parquet", [codecs.repeat_row(REPEAT) | {"extra": 1}])


def test_a_newer_format_is_refused(tmp_path):
    table = pq.read_table(write(tmp_path / "t.parquet", []))
    assert table.schema.metadata[b"format_version"] == b"1"
    pq.write_table(table.replace_schema_metadata({"table": "repeats", "format_version": "2"}), tmp_path / "t.parquet")
    with pytest.raises(InputError, match="Upgrade"):
        tables.read(tmp_path / "t.parquet")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with pytest.raises(RuntimeError), atomic(path) as draft:
        draft.write_text("half")
        raise RuntimeError
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
