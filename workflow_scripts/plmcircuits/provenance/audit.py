"""Check a study's files against their records, and the records against each other, the plan and the code."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from plmcircuits.errors import InputError
from plmcircuits.files import digests
from plmcircuits.planning.config import WORKFLOW
from plmcircuits.store import records, sources, tables
from plmcircuits.store.code import PACKAGE, module_digests, source_of
from plmcircuits.store.database import DATABASE
from plmcircuits.store.plan import read_plan
from plmcircuits.store.schema import RESULTS, declared

_REPORT = RESULTS / "report.html"


@dataclass(frozen=True, order=True)
class Finding:
    problem: Literal["altered", "missing", "stale"]
    path: str
    reason: str


class Audit:
    """Every file is read in full: no size, mtime or cached digest is trusted."""

    def __init__(self) -> None:
        self.plan = read_plan()
        self.records: dict[str, records.Record] = {}
        self._unreadable: set[str] = set()
        self._digests: dict[Path, str | None] = {}
        for output in records.recorded_outputs():
            with suppress(InputError):
                record = records.read_record(output)
                if record.get("seal") == records.seal(record) and str(output) in record["outputs"]:
                    self.records[str(output)] = record
                    continue
            self._unreadable.add(str(output))

    def digest(self, path: Path) -> str | None:
        if path not in self._digests:
            self._digests[path] = digests.of_path(path) if path.exists() else None
        return self._digests[path]

    def ancestry(self, outputs: Iterable[str]) -> list[str]:
        """The outputs and everything that they were made from, nearest first."""
        found = list(outputs)
        known = set(found)
        for path in found:
            new = [name for name in self.records.get(path, {}).get("inputs", {}) if name not in known]
            known.update(new)
            found += new
        return found

    @cached_property
    def study(self) -> list[str]:
        """What was planned under the recorded config, and whatever the database and the report rest on."""
        finished = [str(path) for path in (DATABASE, _REPORT) if path.exists() or str(path) in self.records]
        return self.ancestry(dict.fromkeys([*finished, *self.plan]))

    @cached_property
    def left_over(self) -> list[str]:
        """Outputs of earlier configs, such as a seed that was dropped."""
        return [path for path in sorted(set(self.records) - set(self.study)) if Path(path).exists()]

    def find_source(self, recorded: str, sha256: str) -> Path:
        """An outside file, wherever it was last seen. One that came with the package may have moved with it."""
        places = [Path(recorded)]
        with suppress(OSError, ValueError):
            places.insert(0, sources.location({"sha256": sha256}))
        ending = Path(*Path(recorded).parts[-2:])
        shipped = [folder / ending for folder in (PACKAGE, WORKFLOW)]
        intact = (place for place in [*places, *shipped] if self.digest(place) == sha256)
        return next(intact, places[0])

    @cached_property
    def _listed(self) -> dict[tuple[str, str], str]:
        """The seals in the provenance table, by path and start time. They expose a record that was sealed anew."""
        table = Path(declared()["provenance"].pattern)
        if self._check_file(str(table)):
            return {}
        return {(row["path"], row["started"]): row["seal"] for row in tables.read_rows(table)}

    def _check_file(self, path: str) -> Finding | None:
        record = str(records.record_path(Path(path)))
        if path in self._unreadable:
            return Finding("altered", record, "the record was edited or damaged")
        if not Path(path).exists():
            return Finding("missing", path, "deleted" if path in self.records else "planned, but not made yet")
        if path not in self.records:
            return Finding("missing", record, "the file has no record")
        if self.digest(Path(path)) != self.records[path]["outputs"][path]:
            return Finding("altered", path, "its content is not what its job wrote")
        return None

    def _check_job(self, path: str, record: records.Record) -> Iterator[Finding]:
        if self._listed.get((path, record["started"]), record["seal"]) != record["seal"]:
            yield Finding("altered", str(records.record_path(Path(path))), "it differs from the provenance table")
        module = f"plmcircuits.stages.{record['rule']}"
        code = module_digests(module) if source_of(module).exists() else {}
        if changed := sorted({name for name, _ in code.items() ^ record["code"].items()}):
            yield Finding("stale", path, f"the code has changed: {', '.join(changed)}")
        elif self.plan.get(path, record["stamp"]) != record["stamp"]:
            yield Finding("stale", path, "the last run planned it with other settings, inputs or image")
        for name, sha256 in record["inputs"].items():
            if name in self.records and self.records[name]["outputs"][name] != sha256:
                yield Finding("stale", path, f"{name} has been made anew since")
        for name, sha256 in outside_files(record).items():
            place = self.find_source(name, sha256)
            if self.digest(place) is None:
                yield Finding(
                    "missing", str(place), "an input of the study. If it moved, name it in the config and rerun"
                )
            elif self.digest(place) != sha256:
                yield Finding("altered", str(place), "not the input that the study read")
                yield Finding("stale", path, f"{place} has changed")

    def findings(self, paths: Iterable[str]) -> list[Finding]:
        found = set()
        for path in paths:
            found.add(self._check_file(path))
            if path in self.records:
                found.update(self._check_job(path, self.records[path]))
        return sorted(finding for finding in found if finding)

    def all_findings(self) -> list[Finding]:
        """A file that is left over need not be current, but it must be whole."""
        return self.findings(self.study) + [found for path in self.left_over if (found := self._check_file(path))]


def outside_files(record: records.Record) -> dict[str, str]:
    """The digests of what a job read from outside results/, a named image included."""
    files = dict(record.get("sources", {}))
    if record["image"] and not any(argument.startswith("image=") for argument in record["arguments"]):
        files["the image"] = record["image"]
    return files
