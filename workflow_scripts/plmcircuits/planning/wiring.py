"""The vocabulary of the rule files: table paths, stamps, and the command that runs a stage."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any

from plmcircuits.errors import InputError
from plmcircuits.planning.containers import bind_source
from plmcircuits.store import sources
from plmcircuits.store.code import PACKAGE
from plmcircuits.store.schema import declared

STAGE = "python -m plmcircuits.stages {rule} {params.flags} &> {log:q} || {{ tail -n 3 {log:q} >&2; exit 1; }}"


def table(name: str, **keys: object) -> str:
    """The path of one file of a table. A key that is not given stays a wildcard."""
    declaration = declared()[name]
    return declaration.pattern.format_map({key: keys.get(key, f"{{{key}}}") for key in declaration.keys})


def tables(*names: str, **keys: object) -> list[str]:
    """The same for several tables, and for every combination of the keys that are lists."""
    choices = [value if isinstance(value, list | range | dict) else [value] for value in keys.values()]
    paths = (table(name, **dict(zip(keys, values, strict=True))) for values in product(*choices) for name in names)
    return list(dict.fromkeys(paths))


def log(rule: str, *wildcards: str) -> str:
    return "/".join(["results/logs", rule, *(f"{{{name}}}" for name in wildcards)]) + ".log"


def flags(wildcards: Any, input: Any, output: Any) -> str:
    """The flags of `plmcircuits.stage.run`, from a rule's named wildcards, inputs and outputs."""

    def named(items: Any) -> list[str]:
        pairs = ((name, value if isinstance(value, list) else [value]) for name, value in items.items())
        return [f"{name}={value}" for name, values in pairs for value in values if name != "stamp"]

    image = [f"image={card}" for card in input.stamp[1:2]]
    groups = ["--keys", *named(wildcards), "--inputs", *named(input), *image, "--outputs", *named(output)]
    return shlex.join(["--stamp", str(input.stamp[0]), *groups])


def source(find: Callable[[Any], Path | None]) -> Callable[[Any], dict[str, str] | None]:
    """A setting that stands for the content of a file or folder outside results/."""

    def setting(wildcards: Any) -> dict[str, str] | None:
        if not (path := find(wildcards)):
            return None
        bind_source(path)
        return sources.register(path)

    return setting


@contextmanager
def stop_on_bad_input() -> Iterator[None]:
    """Snakemake adds a traceback to any exception from a Snakefile, even SystemExit, so this ends the process."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(2)


def _commit() -> str | None:
    checkout = PACKAGE.parents[1]
    try:
        if (checkout / ".git").exists() and PACKAGE.parent.name == "workflow_scripts":
            command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
        origin = json.loads(metadata.distribution("plmcircuits").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    except (OSError, metadata.PackageNotFoundError):
        return None


def prepare_jobs(is_driver: bool) -> None:
    """Make `python` in a job this interpreter with this source, and tell the job the commit."""
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if PACKAGE.parent.name == "workflow_scripts":
        os.environ["PYTHONPATH"] = str(PACKAGE.parent)
    if is_driver and (commit := _commit()):
        os.environ["PLMCIRCUITS_COMMIT"] = commit
