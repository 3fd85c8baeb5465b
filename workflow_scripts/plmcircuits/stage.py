"""Runs one job: hands a stage its files and settings, then publishes its outputs whole, with their provenance.

A stage's `main` takes its parameters by name, from the rule's inputs, outputs and wildcards and from the
settings in its stamp. The annotations below say how a value is prepared.
"""

import argparse
import inspect
import json
import signal
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from plmcircuits.errors import exit_on_error
from plmcircuits.files import digests
from plmcircuits.files.atomic import atomic, write_json
from plmcircuits.store import records, sources, tables
from plmcircuits.store.code import module_digests
from plmcircuits.store.schema import declared

type Input = Path
type Inputs = list[Path]  # any number of files, none included
type Source = Path  # a file or folder from outside results/
type MaybeSource = Path | None
type Settings = dict[str, Any]


@dataclass(frozen=True)
class Output:
    """A stage writes to `draft`, which becomes `path` on success. A table's output bears the table's name."""

    name: str
    path: Path
    draft: Path

    def writer(self) -> AbstractContextManager[Callable[[tables.Rows], None]]:
        table = declared()[self.name]
        return tables.writer(self.draft, table, table.keys_of(self.path))

    def write(self, rows: tables.Rows) -> None:
        with self.writer() as append:
            append(rows)


@dataclass(frozen=True)
class Job:
    """`facts` are added to the provenance record: the device, say, which only the running job knows."""

    rule: str
    keys: dict[str, Any]
    settings: Settings
    inputs: dict[str, list[Path]]
    outputs: dict[str, Output]
    facts: dict[str, Any] = field(default_factory=dict)

    def argument(self, name: str, annotation: object) -> object:
        if annotation is Job:
            return self
        if annotation is Output:
            return self.outputs[name]
        if annotation is Inputs:
            return self.inputs.get(name, [])
        if annotation is Input:
            [path] = self.inputs[name]
            return path
        value = (self.keys | self.settings)[name]
        if annotation in (Source, MaybeSource) and value is not None:
            path = sources.locate(value)
            self.facts.setdefault("sources", {})[str(path)] = value["sha256"]
            return path
        return value


def _parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("rule")
    parser.add_argument("--stamp", type=Path, required=True, help="the JSON file with the job's settings")
    parser.add_argument("--replay", action="store_true", help="write no record")
    for group in ("keys", "inputs", "outputs"):
        parser.add_argument(f"--{group}", nargs="*", default=[], type=lambda s: s.split("=", 1), metavar="NAME=VALUE")
    return parser.parse_args()


def _image(job: Job, stamp: dict[str, Any]) -> str | None:
    """The image's digest: on its card if a rule built it, and otherwise in the stamp."""
    cards = job.inputs.get("image")
    return json.loads(cards[0].read_text())["sha256"] if cards else stamp.get("image")


def _record(job: Job, stamp: Path, started: float) -> records.Record:
    code = module_digests(f"plmcircuits.stages.{job.rule}")
    return {
        "format_version": records.FORMAT_VERSION,
        "rule": job.rule,
        "keys": job.keys,
        "arguments": sys.argv[1:],
        "stamp": str(stamp),
        "settings": job.settings,
        "seed": job.keys.get("seed", job.settings.get("data_seed")),
        "device": "cpu",
        "inputs": {str(path): sources.digest(path) for paths in job.inputs.values() for path in paths},
        "outputs": {str(output.path): digests.of_path(output.draft) for output in job.outputs.values()},
        "code": code,
        "code_digest": digests.of_value(code),
        "started": datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
        "seconds": round(time.time() - started, 2),
        **records.environment(),
        **job.facts,
    }


def run(main: Callable[..., None]) -> None:
    started, flags = time.time(), _parse_flags()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # a cancelled job removes its drafts
    with exit_on_error(), ExitStack() as drafts:
        stamp = json.loads(flags.stamp.read_text())
        inputs: dict[str, list[Path]] = {}
        for name, path in flags.inputs:
            inputs.setdefault(name, []).append(Path(path))
        outputs = {n: Output(n, Path(p), drafts.enter_context(atomic(Path(p)))) for n, p in flags.outputs}
        keys = {key: int(value) if key in ("seed", "shard") else value for key, value in flags.keys}
        job = Job(flags.rule, keys, stamp["settings"], inputs, outputs)
        main(**{name: job.argument(name, p.annotation) for name, p in inspect.signature(main).parameters.items()})
        if flags.replay:
            return

        record = _record(job, flags.stamp, started) | {"image": _image(job, stamp)}
        for output in outputs.values():
            write_json(records.record_path(output.path), record | {"seal": records.seal(record)})
