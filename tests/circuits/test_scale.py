"""Memory and work against the number of pairs, counted and not timed."""

import weakref

import numpy as np
import pytest
import torch
from plmcircuits.benchmark.subjects import random_encoder
from plmcircuits.circuits import attribution
from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.circuit import EdgeCircuit, parse_circuit
from plmcircuits.circuits.faithfulness import Evaluator, patched_metrics
from plmcircuits.circuits.graph import Graph
from plmcircuits.models import batches
from plmcircuits.models.catalog import CATALOG
from plmcircuits.types import Shape
from support import repeat_pairs
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

SHAPE = Shape(2, 2, 32, 64)
CIRCUITS = [parse_circuit(["a0.h1", "a1.h0", "m0.n3", "m1"], SHAPE), EdgeCircuit(Graph(SHAPE).edges)]
WORK = {
    "scores": lambda model, pairs: attribute(model, pairs, 5, edges=True),
    "curves": lambda model, pairs: Evaluator(model, pairs)(CIRCUITS),
}


class Meter(TorchDispatchMode):
    """The most bytes that tensors held at once, and the number of values computed."""

    def __init__(self):
        super().__init__()
        self.live, self.peak, self.values = {}, 0, 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        for tensor in (x for x in tree_leaves(result) if isinstance(x, torch.Tensor)):
            self.values += tensor.numel()
            storage = tensor.untyped_storage()
            if id(storage) not in self.live:
                self.live[id(storage)] = storage.nbytes()
                weakref.finalize(storage, self.live.pop, id(storage))
                self.peak = max(self.peak, sum(self.live.values()))
        return result


def metered(work, pairs):
    model = random_encoder("esm2", SHAPE, torch.device("cpu"))
    with Meter() as meter:
        WORK[work](model, pairs)
    return meter


@pytest.mark.parametrize("work", WORK)
def test_field_report_13_ten_times_the_pairs_take_no_more_memory(work):
    few, many = (metered(work, repeat_pairs([20] * count)) for count in (50, 500))
    assert many.peak <= 1.2 * few.peak
    assert 9 * few.values <= many.values <= 11 * few.values


@pytest.mark.parametrize("work", WORK)
def test_field_report_13_one_long_protein_last_costs_only_its_own_memory(work):
    pairs = repeat_pairs([20] * 50 + [1000])
    short, alone, together = (metered(work, some) for some in (pairs[:-1], pairs[-1:], pairs))
    assert short.peak < alone.peak
    assert np.isclose(together.peak, alone.peak, rtol=0.05)


def test_esm3_with_400_residues_needs_well_under_40_gb(monkeypatch):
    """Counted on the meta device, which allocates nothing. The weights are included."""
    for module in (attribution, batches):
        monkeypatch.setattr(module, "finite", lambda values, what: np.zeros(values.shape))
    shape, pairs = CATALOG["esm3_open"].shape, repeat_pairs([400])
    with Meter() as meter:
        model = random_encoder("esm3", shape, torch.device("meta"))
        weights = meter.peak
        attribute(model, pairs, 5, edges=True)
        patched_metrics(model, pairs, [EdgeCircuit(Graph(shape).edges)])
    assert weights == pytest.approx(4 * 1.36e9, rel=0.02)
    assert 2 * weights < meter.peak < 30e9
