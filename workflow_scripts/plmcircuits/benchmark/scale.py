"""What decides whether a large study can run: each stage's memory, the precisions, and the work on the host."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import torch

from plmcircuits.benchmark.measure import Row, timed
from plmcircuits.benchmark.subjects import open_encoder
from plmcircuits.benchmark.workloads import STEPS, planted_pairs, workloads
from plmcircuits.circuits import consistency, ladders
from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.graph import LEVELS, Graph
from plmcircuits.files.fasta import read_fasta
from plmcircuits.heads.describe import describe_heads
from plmcircuits.heads.lens import read_lens
from plmcircuits.models.catalog import CATALOG
from plmcircuits.neurons.activations import neuron_activations
from plmcircuits.planning.config import default
from plmcircuits.planning.study import EMBEDDED_PROTEINS
from plmcircuits.seeding import generator
from plmcircuits.sequences.examples import Example
from plmcircuits.sequences.finders import FINDERS
from plmcircuits.sequences.seg import mask_low_complexity

_CPU = torch.device("cpu")
_PRECISION_PAIRS = {"cpu": 8, "cuda": 64}
_TOP = {"nodes": 20, "neurons": 1000, "edges": 1000}


def stage_rows(name: str, device: torch.device, residues: int) -> Iterator[Row]:
    """Each kind of work on one pair, which is the least that must fit. Larger batches take what is free."""
    model = open_encoder(name, device)
    pairs = planted_pairs(model, 1, residues)

    def row(label: str, work: Callable[[], object], items: int = 1) -> Row:
        run = timed(device, work)
        return Row(label, run.peak_mb / 1000, "GB", seconds=run.seconds / items, peak_mb=run.peak_mb)

    every_neuron = np.argwhere(np.ones((model.shape.layers, model.shape.neurons)))
    yield row("logit lens", partial(read_lens, model, pairs))
    yield row("activations of all neurons", partial(neuron_activations, model, pairs, every_neuron))
    yield row("head features", partial(describe_heads, model, [Example(pair, None) for pair in pairs]))
    for label, work in workloads(model, pairs).items():
        yield row(label, partial(work.run, pairs), work.items(pairs))


def _agreement(precision: str, level: str, exact: np.ndarray, rounded: np.ndarray) -> Iterator[Row]:
    top = min(_TOP[level], len(exact) // 2)
    shared = np.intersect1d(np.argsort(-np.abs(exact))[:top], np.argsort(-np.abs(rounded))[:top])
    yield Row(f"{precision}: top {top} {level} shared with float32", len(shared) / top, "share")
    error = np.linalg.norm(rounded - exact) / np.linalg.norm(exact)
    yield Row(f"{precision}: relative error of the scores of {level}", float(error), "share")


def precision_rows(name: str, device: torch.device, residues: int) -> Iterator[Row]:
    """How much faster attribution is in each precision, and how far its ranking moves."""
    runs = {}
    for precision in ("float32", "tf32", "bfloat16") if device.type == "cuda" else ("float32", "bfloat16"):
        model = open_encoder(name, device, precision)
        graph, pairs = Graph(model.shape), planted_pairs(model, _PRECISION_PAIRS[device.type], residues)
        attribute(model, pairs[:1], STEPS, edges=True)  # loads the kernels
        run = runs[precision] = timed(device, partial(attribute, model, pairs, STEPS, edges=True))
        gain = runs["float32"].seconds / run.seconds
        yield Row(
            f"{precision}: speed of scoring", gain, "times float32", None, None, run.seconds / len(pairs), run.peak_mb
        )
        for level in LEVELS if precision != "float32" else ():
            yield from _agreement(precision, level, *(r.result.of_level(level, graph) for r in (runs["float32"], run)))


def graph_rows() -> Iterator[Row]:
    """Search and consensus over ESM-3's two million edges, with random scores."""
    shape = CATALOG["esm3_open"].shape
    assert shape
    graph = Graph(shape)
    scores = generator("benchmark").normal(size=(5, graph.edges.sum()))
    search = timed(_CPU, partial(ladders.edge_ladder, graph, scores[0], "absolute", [1]))
    pruning = timed(_CPU, partial(search.result.circuit, search.result.full // 20))
    naming = timed(_CPU, lambda: pd.Series(graph.names("edges")))
    chosen = [naming.result[np.abs(row) > 2] for row in scores]

    def vote() -> None:
        selected = np.stack([consistency.among(naming.result, names) for names in chosen])
        consistency.consensus(naming.result, scores, selected, default("consensus", "share"))

    runs = {"greedy search": search, "pruning": pruning, "naming": naming, "consensus of five seeds": timed(_CPU, vote)}
    for work, (_, seconds, peak) in runs.items():
        yield Row(f"{work}, {scores.shape[1]:,} edges", seconds, "seconds", peak_mb=peak)


def finder_rows() -> Iterator[Row]:
    """SEG and then each finder, on the embedded proteins, which hold more repeats than a random sample."""
    sequences = [protein.sequence for protein in read_fasta(EMBEDDED_PROTEINS)]

    def scan(finder: str, some: list[str]) -> None:
        threshold = default("repeats", "min_exact_length" if finder == "exact" else "min_score")
        for sequence in some:
            FINDERS[finder](mask_low_complexity(sequence), threshold)

    for finder in FINDERS:
        scan(finder, sequences[:20])  # compiles
        run = timed(_CPU, partial(scan, finder, sequences))
        target = 2000 if finder == "gapless" else None
        rate = len(sequences) / run.seconds
        yield Row(f"SEG and the {finder} finder", rate, "proteins a second", None, target, 1 / rate, run.peak_mb)
