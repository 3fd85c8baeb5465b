"""Whether weights files are whole, judged without loading them. No torch."""

import json
import zipfile
from pathlib import Path

from plmcircuits.errors import InputError

_SUFFIXES = (".safetensors", ".bin", ".pth", ".pt")


def _is_whole(file: Path) -> bool:
    size = file.stat().st_size
    with file.open("rb") as stream:
        start = stream.read(8)
        if file.suffix != ".safetensors":  # torch writes a zip, whose index comes last, or formerly a bare pickle
            return zipfile.is_zipfile(file) if start.startswith(b"PK") else start.startswith(b"\x80")
        length = int.from_bytes(start, "little")
        if not 0 < length < min(size, 10**8):
            return False
        try:
            header = json.loads(stream.read(length))
            end = max(entry["data_offsets"][1] for name, entry in header.items() if name != "__metadata__")
        except (ValueError, KeyError, TypeError, AttributeError):
            return False
    return size == 8 + length + end


def check_file(file: Path) -> None:
    if not file.exists() or not _is_whole(file):
        raise InputError(f"{file}: missing, truncated or damaged. Delete it and rerun, or copy it again.")


def check_weights(folder: Path) -> None:
    files = [file for file in [*folder.iterdir(), *folder.glob("data/weights/*")] if file.suffix in _SUFFIXES]
    if not files:
        raise InputError(f"{folder}: the weights are missing. Copy or download the whole checkpoint.")
    for index in folder.glob("*.index.json"):
        try:
            files += [folder / name for name in set(json.loads(index.read_bytes())["weight_map"].values())]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{index}: not an index of weights. Copy or download the checkpoint again.") from None
    for file in files:
        check_file(file)
