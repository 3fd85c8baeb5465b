"""Progress bars on standard error, shown once work has lasted two seconds."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress[T](items: Iterable[T] | None, label: str, unit: str, total: int | None = None) -> "tqdm[T]":
    interval = 0.2 if sys.stderr.isatty() else 15  # a log file needs few updates
    return tqdm(items, desc=label, unit=f" {unit}", total=total, delay=2, mininterval=interval, leave=False)
