"""SHA-256 of files, folders and JSON values."""

import hashlib
import json
from pathlib import Path

from plmcircuits.files.atomic import write_json


def of_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _files(folder: Path) -> dict[str, Path]:
    """A folder's files by relative name. Hidden ones, such as .git, are no part of its content."""
    found = {p.relative_to(folder): p for p in folder.rglob("*") if p.is_file()}
    return {str(name): p for name, p in found.items() if not any(part[0] == "." for part in name.parts)}


def of_path(path: Path) -> str:
    if path.is_dir():
        return of_value({name: of_path(file) for name, file in _files(path).items()})
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remembered(path: Path, cache: Path) -> str:
    """`of_path`, read again only after a change. The inode's change time catches an edit that kept its mtime."""
    stats = {name: file.stat() for name, file in (_files(path) if path.is_dir() else {"": path}).items()}
    state = of_value({name: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats.items()})
    note = cache / f"{of_value([str(path.resolve()), state])[:32]}.json"
    if not note.exists():
        write_json(note, of_path(path))
    return json.loads(note.read_text())
