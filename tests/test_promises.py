"""What has been released keeps working. data/released.json only ever grows."""

import argparse
import gzip
import inspect
import json
import shutil
from pathlib import Path

import plmcircuits
import pytest
from plmcircuits.cli.main import build_parser
from plmcircuits.planning.config import flatten, load_config
from plmcircuits.store import records, tables
from plmcircuits.store.schema import declared
from support import DATA, ROOT

FORMAT_1 = DATA / "format1"


def offered():
    """The present surface, in the form of released.json."""
    [commands] = [action for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction)]
    public = {name: getattr(plmcircuits, name) for name in plmcircuits.__all__ if name != "InputError"}
    return {
        "functions": {name: list(inspect.signature(value).parameters) for name, value in public.items()},
        "commands": {
            name: [flag for action in parser._actions for flag in action.option_strings]
            for name, parser in commands.choices.items()
        },
        "settings": {"keys": list(flatten(load_config({}, Path("none"))))},
        "tables": {
            name: [f"{column} {kind}" for column, kind in table.all_columns.items()]
            for name, table in declared().items()
            if not table.work
        },
    }


@pytest.mark.parametrize("part", ["functions", "commands", "settings", "tables"])
def test_nothing_released_is_gone(part):
    present = offered()[part]
    for name, members in json.loads((DATA / "released.json").read_text())[part].items():
        assert set(members) <= set(present[name]), name
        if part == "functions":
            assert present[name][: len(members)] == members, name


def test_files_of_format_1_open(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FORMAT_1, tmp_path / "study"))
    Path("results/results.duckdb").write_bytes(gzip.decompress(Path("results/results.duckdb.gz").read_bytes()))
    [file] = Path("results/node_scores").rglob("*.parquet")
    stored = tables.read(file)
    assert len(stored) == 253 and stored["score"].tolist() == plmcircuits.sql("FROM node_scores")["score"].tolist()
    record = records.read_record(file)
    assert record["seal"] == records.seal(record)
    assert load_config({})["seeds"] == [1]


def test_the_manual_names_every_table_column_and_public_name():
    page, api = ((ROOT / "docs" / name).read_text() for name in ("tables.md", "api.md"))
    rows = {line.split("`")[1]: line for line in page.splitlines() if line.startswith("| `")}
    for name, columns in offered()["tables"].items():
        assert all(column.split()[0] in rows[name] for column in columns), name
    assert all(f"`{name}" in api for name in [*plmcircuits.__all__, *offered()["commands"]])
