"""Run a recorded job again, into a scratch folder, and compare what it writes with what is stored."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from plmcircuits.errors import InputError
from plmcircuits.files import digests
from plmcircuits.files.atomic import write_json
from plmcircuits.store.database import connect
from plmcircuits.store.records import Record

# A share of the largest magnitude in a column. Another batch size or device sums in another order.
TOLERANCES = {"float32": 1e-3, "tf32": 2e-2, "bfloat16": 1e-1}


def _floats(column: pa.ChunkedArray) -> np.ndarray | None:
    values = column.combine_chunks()
    values = values.flatten() if pa.types.is_list(values.type) else values
    return values.to_numpy(zero_copy_only=False) if pa.types.is_floating(values.type) else None


def table_difference(stored: pa.Table, new: pa.Table, tolerance: float) -> str | None:
    """Floats may differ within the tolerance, and nothing else may."""
    if stored.schema != new.schema or len(stored) != len(new):
        return f"{len(new)} rows of {new.num_columns} columns, not {len(stored)} of {stored.num_columns}"
    for name in stored.column_names:
        old, fresh = _floats(stored[name]), _floats(new[name])
        if old is None or fresh is None or old.shape != fresh.shape:
            if not stored[name].equals(new[name]):
                return f"the column {name} differs"
            continue
        scale = np.abs(old[np.isfinite(old)]).max(initial=0)
        if not np.allclose(old, fresh, rtol=0, atol=tolerance * scale + 1e-6, equal_nan=True):
            return f"the column {name} differs by more than {tolerance} of its largest value"
    return None


def _tables(path: Path) -> dict[str, pa.Table]:
    if path.suffix == ".parquet":
        return {"": pq.ParquetFile(path).read()}
    with connect(path) as database:
        return {name: pa.table(database.table(name)) for (name,) in database.execute("SHOW TABLES").fetchall()}


def _compare(stored: Path, new: Path, tolerance: float) -> tuple[str, str]:
    if not stored.exists():
        return "differs", "the stored file is missing"
    if digests.of_path(stored) == digests.of_path(new):
        return "identical", "byte for byte"
    if stored.suffix not in (".parquet", ".duckdb"):
        return "differs", "not a table, so it is compared byte for byte"
    try:
        old, fresh = _tables(stored), _tables(new)
    except (pa.ArrowException, OSError, InputError):
        return "differs", "the stored file is damaged"
    if old.keys() != fresh.keys():
        return "differs", "it holds other tables"
    for name in old:
        if difference := table_difference(old[name], fresh[name], tolerance):
            return "differs", f"{name}: {difference}".removeprefix(": ")
    return "equal", f"within {tolerance} of each column's largest value"


def replay(record: Record) -> Iterator[tuple[str, str, str]]:
    """Yield a verdict, the path and the reason for each of the job's outputs. It runs in this environment."""
    if record["rule"] == "build_image":
        raise InputError("No two builds of the image are alike, so a replay would show nothing. Name another file.")
    arguments = list(record["arguments"])
    first = arguments.index("--outputs") + 1
    outputs = [argument.split("=", 1) for argument in arguments[first:]]
    with tempfile.TemporaryDirectory() as scratch:
        stamp = Path(scratch, "stamp.json")
        write_json(stamp, {"settings": record["settings"]})
        arguments[arguments.index("--stamp") + 1] = str(stamp)
        arguments[first:] = [f"{name}={Path(scratch, path)}" for name, path in outputs]
        command = [sys.executable, "-m", "plmcircuits.stages", *arguments, "--replay"]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}  # as a job runs, to round alike
        if subprocess.run(command, stdout=sys.stderr, env=one_thread, check=False).returncode:
            raise InputError(f"The replay of {record['rule']} failed, for the reason above.")
        for _, path in outputs:
            verdict, reason = _compare(Path(path), Path(scratch, path), TOLERANCES[record.get("dtype", "float32")])
            yield verdict, path, reason
