"""Parquet files with declared schemas. The only place that converts between 0-based and 1-based positions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from plmcircuits.errors import InputError
from plmcircuits.store.schema import FORMAT_VERSION, Table, declared

type Rows = pd.DataFrame | Iterable[Mapping[str, Any]]

_TYPES = {"string": pa.string(), "int": pa.int64(), "position": pa.int64(), "float": pa.float64(), "bool": pa.bool_()}


def arrow_schema(table: Table) -> pa.Schema:
    types = {n: pa.list_(_TYPES[t[:-2]]) if t.endswith("[]") else _TYPES[t] for n, t in table.all_columns.items()}
    return pa.schema(types, {"table": table.name, "format_version": str(FORMAT_VERSION)})


def _shift(data: pa.Table, table: Table, by: int) -> pa.Table:
    for index, name in enumerate(data.column_names):
        kind = table.columns.get(name)
        if kind == "position":
            data = data.set_column(index, name, pc.add(data[name], by))
        elif kind == "position[]":
            lists = data[name].combine_chunks()
            data = data.set_column(index, name, pa.ListArray.from_arrays(lists.offsets, pc.add(lists.values, by)))
    return data


def _to_arrow(rows: Rows, table: Table, keys: Mapping[str, object]) -> pa.Table:
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows), dtype=object)
    schema = arrow_schema(table)
    if frame.empty:
        return schema.empty_table()
    if set(frame.columns) - set(keys) != set(table.columns):
        raise KeyError(f"{table.name}: the columns {sorted(frame.columns)} are not the declared {list(table.columns)}")
    columns = [
        pa.repeat(keys[f.name], len(frame)) if f.name in keys else pa.array(frame[f.name], f.type, from_pandas=True)
        for f in schema
    ]
    return _shift(pa.table(columns, schema), table, 1)


@contextmanager
def writer(path: Path, table: Table, keys: Mapping[str, object]) -> Iterator[Callable[[Rows], None]]:
    """A function that appends rows, one row group a call. NaN is stored as null."""
    with pq.ParquetWriter(path, arrow_schema(table), compression="zstd") as file:
        yield lambda rows: file.write_table(_to_arrow(rows, table, keys))


def open_table(path: Path) -> tuple[pq.ParquetFile, Table]:
    try:
        file = pq.ParquetFile(path)
    except pa.ArrowInvalid:
        raise InputError(f"{path}: cut off or damaged. Delete it and rerun.") from None
    stamped = file.schema_arrow.metadata or {}
    if int(stamped.get(b"format_version", FORMAT_VERSION + 1)) > FORMAT_VERSION:
        raise InputError(f"{path}: not written by this or an earlier plmcircuits. Upgrade, or delete it and rerun.")
    return file, declared()[stamped[b"table"].decode()]


def _read(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    file, table = open_table(path)
    return _shift(file.read(columns), table, -1)


def read(paths: Path | Sequence[Path], columns: Sequence[str] | None = None) -> pd.DataFrame:
    """One or more files of a table, with 0-based positions."""
    return pa.concat_tables(_read(p, columns) for p in ([paths] if isinstance(paths, Path) else paths)).to_pandas()


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The same as plain Python values, with None for null."""
    return _read(path).to_pylist()


def read_groups(path: Path, first: int = 0, every: int = 1) -> Iterator[list[dict[str, Any]]]:
    """Stream a file's row groups, or a shard's share of them."""
    file, table = open_table(path)
    for group in range(first, file.num_row_groups, every):
        yield _shift(file.read_row_group(group), table, -1).to_pylist()
