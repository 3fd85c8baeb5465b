"""The study as an RO-Crate: its results, records and workflow, with one action for each job."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from plmcircuits import __version__
from plmcircuits.errors import InputError
from plmcircuits.files.atomic import atomic
from plmcircuits.planning.config import WORKFLOW, flatten
from plmcircuits.provenance.audit import Audit, outside_files
from plmcircuits.store import plan, records
from plmcircuits.store.schema import RESULTS

_TOO_LARGE = RESULTS / "work"


def _add(crate: ROCrate, identifier: str, kind: str, **properties: object) -> Any:
    known = {name: value for name, value in properties.items() if value not in (None, [])}
    return crate.get(identifier) or crate.add(ContextEntity(crate, identifier, {"@type": kind, **known}))


def _absent(crate: ROCrate, name: str, sha256: str) -> Any:
    """A file that the crate describes and does not hold: an input, weights, the image or an intermediate."""
    return _add(crate, f"#{sha256}/{quote(name)}", "CreativeWork", name=name, sha256=sha256)


def _add_file(crate: ROCrate, path: Path, sha256: str) -> Any:
    record = records.record_path(path)
    crate.add_file(record, str(record), properties={"encodingFormat": "application/json"})
    if path.is_relative_to(_TOO_LARGE):
        return _absent(crate, str(path), sha256)
    add = crate.add_dataset if path.is_dir() else crate.add_file
    return add(path, str(path), properties={"name": path.name, "sha256": sha256})


def _add_job(crate: ROCrate, record: records.Record, files: dict[str, Any]) -> Any:
    identifier = f"#job-{record['seal'][:16]}"
    facts = {name: record.get(name) for name in ("seed", "device", "image", "code_digest", "git_commit", "slurm_job")}
    values = [
        _add(crate, f"{identifier}/{quote(name)}", "PropertyValue", name=name, value=str(value))
        for name, value in (flatten(record["settings"]) | facts).items()
        if value is not None
    ]
    outside = [_absent(crate, Path(name).name, sha256) for name, sha256 in outside_files(record).items()]
    started = datetime.fromisoformat(record["started"])
    return _add(
        crate,
        identifier,
        "CreateAction",
        name=" ".join([record["rule"], *map(str, record["keys"].values())]),
        instrument={"@id": crate.mainEntity.id},
        object=[{"@id": entity.id} for entity in [*(files[path] for path in record["inputs"]), *outside, *values]],
        result=[{"@id": files[path].id} for path in record["outputs"] if path in files],
        startTime=started.isoformat(),
        endTime=(started + timedelta(seconds=record["seconds"])).isoformat(timespec="seconds"),
    )


def export(audit: Audit, destination: Path) -> None:
    """Write a folder, or a zip file if the name ends in .zip. The audit must have found nothing."""
    if destination.exists():
        raise InputError(f"{destination}: exists already. Name a new folder or zip file.")
    crate = ROCrate()
    crate.name = f"plmcircuits study: {Path.cwd().name}"
    crate.description = f"Circuits in protein language models, found with plmcircuits {__version__}."
    crate.add_workflow(WORKFLOW / "Snakefile", "workflow/Snakefile", main=True, lang="snakemake")
    crate.add_dataset(WORKFLOW / "rules", "workflow/rules")
    crate.add_file(WORKFLOW / "envs/requirements.txt", "workflow/envs/requirements.txt")
    for path in (plan.CONFIG, plan.PLAN):
        crate.add_file(path, str(path), properties={"encodingFormat": "application/json"})
    files = {path: _add_file(crate, Path(path), audit.records[path]["outputs"][path]) for path in audit.study}
    jobs = {audit.records[path]["seal"]: audit.records[path] for path in audit.study}
    crate.root_dataset["mentions"] = [_add_job(crate, record, files) for record in jobs.values()]
    with atomic(destination) as draft:
        (crate.write_zip if destination.suffix == ".zip" else crate.write)(draft)
