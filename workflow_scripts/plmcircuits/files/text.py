"""Text files as editors save them: any line ends, UTF-8, UTF-16 or Windows-1252, plain or gzipped."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from plmcircuits.errors import InputError

MAX_LINE = 1_000_000
# Joined files' BOMs, a zero-width space and the DOS end mark go; a no-break space becomes a plain one.
_INVISIBLE = str.maketrans("\xa0", " ", "\ufeff\u200b\x1a")
_ARCHIVES = {b"PK\x03\x04": "zip", b"BZh9": "bzip2", b"\xfd7zX": "xz", b"\x28\xb5\x2f\xfd": "zstd"}


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


def _encoding(head: bytes) -> tuple[str, str]:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32", "strict"
    if head.startswith(codecs.BOM_UTF16_LE) or (head[1:2] == b"\0" and head[:1] != b"\0"):
        return "utf-16-le", "strict"
    if head.startswith(codecs.BOM_UTF16_BE) or (head[:1] == b"\0" and head[1:2] != b"\0"):
        return "utf-16-be", "strict"
    codecs.register_error("as_windows", _as_windows)
    return "utf-8", "as_windows"


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file.")
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path; a relative one starts at {Path.cwd()}.")


def read_lines(path: Path, max_characters: int | None = None) -> Iterator[str]:
    """Stream a file's lines, each ending in a newline except perhaps the last."""
    require_file(path)
    number = total = 0
    with ExitStack() as stack:
        try:
            raw: Any = stack.enter_context(path.open("rb"))
            if raw.peek(2)[:2] == b"\x1f\x8b":
                raw = stack.enter_context(gzip.open(raw))
            head = raw.peek(4)[:4]
            if head in _ARCHIVES:
                raise InputError(f"{path}: this is a {_ARCHIVES[head]} archive. Unpack it, or use gzip.")
            text = stack.enter_context(io.TextIOWrapper(raw, *_encoding(head)))
            while line := text.readline(MAX_LINE + 1):
                number, total = number + 1, total + len(line)
                if "\0" in line:
                    raise InputError(f"{path}, line {number}: binary data. Save the file as plain text.")
                if len(line) > MAX_LINE:
                    raise InputError(
                        f"{path}, line {number}: over the limit of {MAX_LINE:,} characters a line. "
                        "Check that this is the right file."
                    )
                if max_characters and total > max_characters:
                    raise InputError(f"{path}: over the limit of {max_characters:,} characters. Use part of it.")
                yield line if line.isascii() and "\x1a" not in line else line.translate(_INVISIBLE)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError(
                f"{path}, after line {number}: the gzip data is cut off or damaged. Copy or download it again."
            ) from None
        except UnicodeError:
            raise InputError(f"{path}, after line {number}: the text is damaged. Save it as UTF-8.") from None
