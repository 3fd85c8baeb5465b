"""The DuckDB database. It holds its own copy of every table, so a results folder can be moved."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from plmcircuits.errors import InputError
from plmcircuits.store.schema import FORMAT_VERSION, RESULTS, declared
from plmcircuits.store.tables import arrow_schema, open_table

DATABASE = RESULTS / "results.duckdb"


def build(path: Path, files: Sequence[Path]) -> None:
    """Load the Parquet files. Every declared table is created, so a part that was not run reads as empty."""
    by_table: dict[str, list[str]] = {}
    for file in files:
        by_table.setdefault(open_table(file)[1].name, []).append(str(file))
    settings: Mapping[str, str] = {"threads": "1", "memory_limit": "2GB"}
    with duckdb.connect(path, config=dict(settings)) as database:
        database.execute("CREATE TABLE format AS SELECT ?::INTEGER AS format_version", [FORMAT_VERSION])
        for name, table in declared().items():
            if table.work:
                continue
            database.from_arrow(arrow_schema(table).empty_table()).create(name)
            if name in by_table:
                order = "ORDER BY ALL" if "shard" in table.keys else ""
                source = "read_parquet(?, hive_partitioning = false)"
                database.execute(f"INSERT INTO {name} BY NAME SELECT * FROM {source} {order}", [by_table[name]])


def connect(path: Path) -> duckdb.DuckDBPyConnection:
    """A read-only connection that reaches no other file."""
    if not path.is_file():
        raise InputError(f"{path}: no database here. Run the workflow first, or change to the study's folder.")
    try:
        sealed = {"enable_external_access": "false", "lock_configuration": "true"}
        database = duckdb.connect(path, read_only=True, config=dict(sealed))
        [(version,)] = database.execute("SELECT format_version FROM format").fetchall()
    except duckdb.Error as error:
        raise InputError(f"{path}: not a readable results database ({error}). Delete it and rerun.") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer plmcircuits. Upgrade to read it.")
    return database


@contextmanager
def run_query(query: str, path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    with connect(path) as database:
        try:
            if len(database.extract_statements(query)) != 1:
                raise InputError("Give exactly one SQL statement. `SHOW TABLES` lists the tables.")
            yield database.execute(query)
        except duckdb.Error as error:
            detail = " ".join(str(error).split("\n\nLINE")[0].split())
            raise InputError(f"{path}: {detail} (Queries are read-only. `SHOW TABLES` lists the tables.)") from None
