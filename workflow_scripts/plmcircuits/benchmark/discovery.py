"""One seed's whole discovery at the three levels, against what the paper's code would spend on it."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import torch

from plmcircuits.benchmark.measure import Row
from plmcircuits.benchmark.speed import has_targets, in_forwards
from plmcircuits.benchmark.subjects import open_subject
from plmcircuits.benchmark.workloads import STEPS, planted_pairs
from plmcircuits.circuits import ladders
from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.circuit import Circuit
from plmcircuits.circuits.discovery import choose_size, summary_row
from plmcircuits.circuits.faithfulness import Evaluator
from plmcircuits.circuits.graph import LEVELS, Graph
from plmcircuits.circuits.search import Curve
from plmcircuits.models.encoder import Encoder
from plmcircuits.planning.config import default, schema
from plmcircuits.types import Pair

# Forwards a pair of the paper's code, measured once on ESM-2 8M at 70 residues. docs/performance.md says how.
_PAPER_SCORES = 221
_PAPER_POINT = {"nodes": 5.8, "neurons": 5.8, "edges": 8.5}
_SPEED_UP = 7
_QUARTER = {"cpu": 8, "cuda": 250}  # of the pairs: half rank, a quarter choose the size and a quarter report


def _search(model: Encoder, ladder: ladders.Ladder, target: float, splits: Sequence[Sequence[Pair]]) -> Curve:
    """What one `search_circuit` job computes, with the default settings."""
    validation, test = (Evaluator(model, pairs) for pairs in splits)
    curve, _ = choose_size(ladder, validation, target, {key: default("search", key) for key in ("stop", "tolerance")})
    summary_row(ladder, curve, test, target)
    return curve


def _bisections(grid: list[int], curve: Curve) -> int:
    """The points that bisection needs after the grid. Our search tries more, and the peer is not charged for them."""
    high = min(size for size in grid if size >= curve.chosen)
    low = max((size for size in grid if size < high), default=high - 1)
    return math.ceil(math.log2(high - low)) if curve.reached_target else 0


def discovery_rows(name: str, device: torch.device, residues: int) -> Iterator[Row]:
    subject, quarter = open_subject(name, device), _QUARTER[device.type]
    model, graph, fractions = subject.model, Graph(subject.model.shape), default("search", "fractions")
    pairs = planted_pairs(model, 4 * quarter, residues)
    ranking, splits = pairs[: 2 * quarter], (pairs[2 * quarter : 3 * quarter], pairs[3 * quarter :])
    comparable = has_targets(name, residues, device)

    def row(work: str, ours: float, theirs: float, seconds: float, peak: int) -> Row:
        return Row(work, ours, "forwards", theirs if comparable else None, None, seconds, peak)

    cost, run = in_forwards(subject, pairs, partial(attribute, model, ranking, STEPS, edges=True))
    scores = run.result
    rows = [row(f"scores on {len(ranking)} pairs", cost, _PAPER_SCORES * len(ranking), run.seconds, run.peak_mb)]
    found: dict[str, tuple[ladders.Ladder, Curve]] = {}

    def discover(level: str) -> None:
        if level == "nodes":
            ladder = ladders.node_ladder(graph, scores.nodes, "absolute")
            target = schema()["properties"]["target_faithfulness"]["default"]
        elif level == "neurons":
            nodes = Circuit.of_sources(model.shape, found["nodes"][0].members(found["nodes"][1].chosen))
            ladder = ladders.neuron_ladder(nodes, scores.neurons, "absolute", fractions)
            target = default("search", "neuron_target")
        else:
            ladder = ladders.edge_ladder(graph, scores.of_level(level, graph), "absolute", fractions)
            target = default("search", "edge_target")
        found[level] = ladder, _search(model, ladder, target, splits)

    for level in LEVELS:
        cost, search = in_forwards(subject, pairs, partial(discover, level))
        ladder, curve = found[level]
        points = len(ladder.grid) + _bisections(ladder.grid, curve) + 1  # the last is on the test pairs
        work = f"search of {level}: {points} points on {quarter} pairs"
        rows.append(row(work, cost, _PAPER_POINT[level] * points * quarter, search.seconds, search.peak_mb))
    yield from rows
    theirs = sum(r.peer or 0 for r in rows) or None
    seconds = sum(r.seconds or 0 for r in rows)
    yield Row("whole discovery", sum(r.value for r in rows), "forwards", theirs, theirs and theirs / _SPEED_UP, seconds)
