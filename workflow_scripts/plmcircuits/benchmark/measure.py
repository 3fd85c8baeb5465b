"""The benchmark's rows, its clock and its gauge of memory."""

import resource
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import torch


class Row(NamedTuple):
    """One figure. `peer` and `target` are in the same `unit` as `value`, and `seconds` is for one item."""

    work: str
    value: float
    unit: str
    peer: float | None = None
    target: float | None = None
    seconds: float | None = None
    peak_mb: int | None = None


class Timed[T](NamedTuple):
    result: T
    seconds: float
    peak_mb: int


def _clock(device: torch.device) -> float:
    """On a CPU, the process's own time, which other programs disturb least."""
    if device.type == "cpu":
        return time.process_time()
    torch.cuda.synchronize(device)
    return time.perf_counter()


def _reset_peak(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
        return
    with suppress(OSError):  # where Linux's switch is missing, the peak is that of the whole run so far
        Path("/proc/self/clear_refs").write_text("5")


def _peak_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    status = Path("/proc/self/status")
    if status.exists():
        return 1024 * int(status.read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # macOS counts bytes


def timed[T](device: torch.device, work: Callable[[], T]) -> Timed[T]:
    """The peak is of all tensors on a GPU, and of the whole process on a CPU."""
    _reset_peak(device)
    start = _clock(device)
    result = work()
    return Timed(result, _clock(device) - start, round(_peak_bytes(device) / 1e6))
