"""One result, told back to the files and weights that it came from."""

import json
from collections.abc import Iterator

from plmcircuits.planning.config import flatten
from plmcircuits.provenance.audit import Audit, outside_files
from plmcircuits.store.records import Record

_FACTS = ("seed", "device", "dtype", "weights", "image", "code_digest", "git_commit", "slurm_job", "started", "seconds")


def _pairs(values: dict[str, object]) -> str:
    return " ".join(f"{name}={v if isinstance(v, str) else json.dumps(v)}" for name, v in values.items())


def _job(audit: Audit, record: Record, wanted: set[str]) -> Iterator[str]:
    yield f"{record['rule']} {_pairs(record['keys'])}".rstrip()
    for path, sha256 in record["outputs"].items():
        if path in wanted:
            yield f"  wrote     {path}  {sha256}"
    for path, sha256 in record["inputs"].items():
        yield f"  read      {path}  {sha256}"
    for name, sha256 in outside_files(record).items():
        yield f"  read      {audit.find_source(name, sha256)}  {sha256}"
    if record["settings"]:
        yield f"  settings  {_pairs(flatten(record['settings']))}"
    yield f"  ran with  {_pairs({name: record[name] for name in _FACTS if record.get(name) is not None})}"
    yield f"  packages  {_pairs(record['packages'])}"


def explain(audit: Audit, path: str) -> str:
    """A paragraph for each job, from the one that wrote the file back to the first."""
    ancestry = audit.ancestry([path])
    jobs = {audit.records[name]["seal"]: audit.records[name] for name in ancestry if name in audit.records}
    return "\n\n".join("\n".join(_job(audit, record, set(ancestry))) for record in jobs.values())
