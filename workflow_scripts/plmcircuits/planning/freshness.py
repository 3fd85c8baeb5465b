"""Make Snakemake's comparison of mtimes agree with the provenance records, which compare content.

Copying a study scrambles its mtimes. Finished work may then look stale, and stale work finished.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.store import records, sources


def _clock(path: str) -> Path:
    """The file whose mtime Snakemake takes for this path's."""
    marker = Path(path, ".snakemake_timestamp")
    return marker if marker.exists() else Path(path)


def _mtime(path: str) -> int:
    return _clock(path).stat().st_mtime_ns


class Finished:
    """The outputs that have a record."""

    def __init__(self) -> None:
        self.records: dict[str, records.Record] = {}
        for output in records.recorded_outputs():
            with suppress(InputError):  # the audit reports a damaged record
                self.records[str(output)] = records.read_record(output)

    def align_mtimes(self) -> None:
        seen: set[str] = set()

        def visit(output: str) -> None:
            if output in self.records and output not in seen:
                seen.add(output)
                with suppress(OSError, KeyError):  # a deleted file, or an edited record
                    for path in self.records[output]["inputs"]:
                        visit(path)
                    self._align(output)

        for output in self.records:
            visit(output)

    def _align(self, output: str) -> None:
        used = {path: sha256 for path, sha256 in self.records[output]["inputs"].items() if Path(path).exists()}
        remade = [path for path in used if path in self.records and self.records[path]["outputs"][path] != used[path]]
        own = _mtime(output)
        if remade:
            wanted = min(own, min(map(_mtime, remade)) - 2 * 10**9)
        else:
            newer = [path for path in used if _mtime(path) > own]
            unchanged = all(sources.digest(Path(path)) == used[path] for path in newer)
            wanted = max(map(_mtime, newer), default=own) if unchanged else own
        if wanted != own:
            os.utime(_clock(output), ns=(wanted, wanted))

    def settle_stamp(self, stamp: Path, outputs: Iterable[str]) -> bool:
        """Whether the outputs were made with this stamp. If with another, this one becomes newer than they are."""
        used = {self.records.get(str(path), {}).get("stamp") for path in outputs}
        if used - {str(stamp), None}:
            stamp.touch()
        return used == {str(stamp)}
