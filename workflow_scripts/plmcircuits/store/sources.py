"""Inputs from outside results/. Jobs know them by content, so moving one reruns nothing."""

import json
from collections.abc import Mapping
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.files import digests
from plmcircuits.files.atomic import write_json
from plmcircuits.store.schema import RESULTS

STAMPS = RESULTS / "stamps"


def digest(path: Path) -> str:
    small = path.is_file() and path.stat().st_size < 2**24
    return digests.of_path(path) if small else digests.remembered(path, STAMPS / "digests")


def _note(sha256: str) -> Path:
    return STAMPS / "sources" / f"{sha256}.json"


def register(path: Path) -> dict[str, str]:
    """Note where this content lies now, and return the setting that stands for it."""
    sha256 = digest(path)
    absolute = path.resolve()  # a container sees no link from outside
    location = str(absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else absolute)
    if not _note(sha256).exists() or json.loads(_note(sha256).read_text()) != location:
        write_json(_note(sha256), location)
    return {"sha256": sha256}


def location(source: Mapping[str, str]) -> Path:
    return Path(json.loads(_note(source["sha256"]).read_text()))


def locate(source: Mapping[str, str]) -> Path:
    """Where the content lies, checked to be still the same."""
    path = location(source)
    if not path.exists():
        raise InputError(f"{path}: this job cannot see the file. Keep inputs on a file system that all nodes share.")
    if digest(path) != source["sha256"]:
        raise InputError(f"{path}: changed since the run was planned. Start the run again.")
    return path
