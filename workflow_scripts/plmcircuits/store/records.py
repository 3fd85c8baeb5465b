"""Provenance: for each output, a sealed record of the job that made it, under results/records/."""

import json
import os
import platform
import resource
import sys
import time
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from plmcircuits import __version__
from plmcircuits.errors import InputError
from plmcircuits.files import digests
from plmcircuits.store.schema import RESULTS

type Record = dict[str, Any]

FORMAT_VERSION = 1
RECORDS = RESULTS / "records"
_DISTRIBUTIONS = {"Bio": "biopython", "sklearn": "scikit-learn"} | {
    name: name
    for name in (
        "duckdb",
        "esm",
        "matplotlib",
        "numba",
        "numpy",
        "pandas",
        "pyarrow",
        "pyopal",
        "scipy",
        "torch",
        "transformers",
    )
}


def record_path(output: Path) -> Path:
    return RECORDS / f"{output.relative_to(RESULTS)}.json"


def recorded_outputs() -> list[Path]:
    return sorted(RESULTS / path.relative_to(RECORDS).with_suffix("") for path in RECORDS.rglob("*.json"))


def seal(record: Record) -> str:
    """A digest of everything else in the record. It shows an edit; it is no signature."""
    return digests.of_value({key: value for key, value in record.items() if key != "seal"})


def read_record(output: Path) -> Record:
    path = record_path(output)
    try:
        record = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError(f"{path}: the record is missing or damaged. Delete {output} and rerun.") from None
    if record.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path}: not a record that this plmcircuits reads. Upgrade, or delete {output} and rerun.")
    return record


def lineage(outputs: Iterable[Path]) -> dict[str, Record]:
    """The records of the outputs and of everything that they were made from."""
    found: dict[str, Record] = {}
    pending = [str(output) for output in outputs]
    while pending:
        if (path := pending.pop()) not in found:
            found[path] = read_record(Path(path))
            pending += found[path]["inputs"]
    return dict(sorted(found.items()))


def environment() -> Mapping[str, Any]:
    """What this process ran with. The Snakefile passes the commit in the environment."""
    packages = {name: metadata.version(name) for module, name in _DISTRIBUTIONS.items() if module in sys.modules}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "packages": {"python": platform.python_version(), "plmcircuits": __version__, **packages},
        "git_commit": os.environ.get("PLMCIRCUITS_COMMIT"),
        "slurm_job": os.environ.get("SLURM_JOB_ID"),
        "cpu_seconds": round(time.process_time(), 2),
        "peak_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
    }
