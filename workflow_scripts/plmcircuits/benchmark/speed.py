"""The cost of each kind of work in forwards: times that of the upstream model on one sequence."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from statistics import median

import numpy as np
import torch

from plmcircuits.benchmark import workloads
from plmcircuits.benchmark.measure import Row, Timed, timed
from plmcircuits.benchmark.subjects import Subject, open_subject
from plmcircuits.errors import warn
from plmcircuits.models.batches import CPU_TOKENS, GPU_TOKENS, make_batch
from plmcircuits.types import Pair

TARGETS = {  # for ESM-2 8M at 70 residues, on one thread
    workloads.SCORES: 8.5,
    workloads.EDGE_SCORES: 12,
    workloads.NODE_POINT: 0.75,
    workloads.NEURON_POINT: 0.45,
    workloads.EDGE_POINT: 2.0,
    workloads.SCREEN: 0.65,
}
_ROUNDS = 3
_AGREEMENT = 1e-3


def has_targets(name: str, residues: int, device: torch.device) -> bool:
    return (name, residues, device.type) == ("esm2_8m", 70, "cpu")


def in_forwards[T](subject: Subject, pairs: Sequence[Pair], work: Callable[[], T]) -> tuple[float, Timed[T]]:
    """The unit is timed just before and just after the work, so that a change in the machine's load cancels."""
    tokens = make_batch(subject.model, pairs[:1]).clean
    before, run, after = subject.unit(tokens), timed(subject.model.device, work), subject.unit(tokens)
    return 2 * run.seconds / (before + after), run


def speed_rows(name: str, device: torch.device, residues: int) -> Iterator[Row]:
    subject, peer = open_subject(name, device), None
    if subject.family == "esm2" and find_spec("nnsight"):
        from plmcircuits.benchmark.peer import Peer

        peer = Peer(subject)
    elif subject.family == "esm2":
        warn("no peer is timed, since nnsight is not installed; the extra `peer` brings it")
    tokens = CPU_TOKENS if device.type == "cpu" else GPU_TOKENS
    everything = workloads.planted_pairs(subject.model, max(2, tokens // (residues + 2)), residues)
    for label, work in workloads.workloads(subject.model, everything[:2]).items():
        pairs = everything[: max(1, tokens // work.weight // (residues + 2))]  # one full batch
        theirs = peer.version_of(label, work) if peer else None
        contenders, items = [work.run, *([theirs] if theirs else [])], work.items(pairs)
        rounds = [[in_forwards(subject, pairs, partial(run, pairs)) for run in contenders] for _ in range(_ROUNDS)]
        ours, *others = (run.result for _, run in rounds[0])
        for other in others:
            np.testing.assert_allclose(other, ours, atol=_AGREEMENT, err_msg=f"the peer disagrees on {label}")
        costs = [median(forwards for forwards, _ in runs) / items for runs in zip(*rounds, strict=True)]
        target = TARGETS[label] if has_targets(name, residues, device) else None
        seconds, peak = median(runs[0][1].seconds for runs in rounds) / items, rounds[0][0][1].peak_mb
        yield Row(label, costs[0], "forwards", costs[1] if theirs else None, target, seconds, peak)
    unit = subject.unit(make_batch(subject.model, everything[:1]).clean)
    yield Row("upstream forward", 1, "forwards", seconds=unit)
