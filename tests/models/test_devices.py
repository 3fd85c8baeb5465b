"""The GPU path: on the `meta` device and with simulated faults everywhere, and on CUDA where there is one."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import plmcircuits
import pytest
import torch
from plmcircuits.benchmark.subjects import open_encoder, random_encoder
from plmcircuits.circuits import attribution
from plmcircuits.circuits.attribution import attribute
from plmcircuits.circuits.circuit import Circuit, EdgeCircuit
from plmcircuits.circuits.faithfulness import Evaluator, patched_metrics
from plmcircuits.circuits.graph import Graph
from plmcircuits.errors import InputError
from plmcircuits.models import batches
from plmcircuits.models.catalog import CATALOG
from plmcircuits.models.devices import use_precision
from plmcircuits.models.encoder import Encoder
from plmcircuits.models.predictions import predict
from plmcircuits.types import Shape
from support import REFERENCE, repeat_pairs, tsv
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

CPU, META, CUDA = map(torch.device, ("cpu", "meta", "cuda"))
DEVICES = [CPU, pytest.param(CUDA, marks=pytest.mark.gpu)]
SHAPE = Shape(3, 4, 32, 64)
PAIRS = repeat_pairs([24, 25, 26, 26, 26, 26, 40])


@pytest.fixture(autouse=True)
def float32_afterwards():
    yield
    use_precision("float32")


def circuits(shape):
    rng, graph = np.random.default_rng(0), Graph(shape)
    nodes = Circuit(rng.random((shape.layers, shape.heads)) < 0.5, rng.random((shape.layers, shape.neurons)) < 0.5)
    return [nodes, EdgeCircuit(graph.edges & (rng.random(graph.edges.shape) < 0.5))]


def all_work(model, pairs):
    scores = attribute(model, pairs, 5, edges=True)
    patched = patched_metrics(model, pairs, circuits(model.shape))
    return [scores.nodes, scores.neurons, scores.edges, patched, predict(model, pairs).metric]


@contextmanager
def results_left_on_the_device(monkeypatch):
    """Zeros stand in for the one copy to the host that ends each kind of work. Yields the results' devices."""
    devices = []

    def stand_in(values, what):
        devices.append(values.device.type)
        return np.zeros(values.shape)

    with monkeypatch.context() as patch:
        for module in (batches, attribution):
            patch.setattr(module, "finite", stand_in)
        yield devices


class HostOperands(TorchDispatchMode):
    """Notes each operation that mixes devices, which `meta` often lets pass and CUDA refuses or waits for."""

    def __init__(self):
        super().__init__()
        self.mixed = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor) and x.ndim]
        if len({tensor.device for tensor in tensors}) > 1:
            self.mixed.add(operation)
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize(("family", "precision"), [("esm2", "float32"), ("esm3", "bfloat16")])
def test_all_work_stays_on_the_models_device(monkeypatch, family, precision):
    # A meta tensor has no values, so anything that would make the host wait for one raises an error.
    model = random_encoder(family, SHAPE, META, precision)
    with results_left_on_the_device(monkeypatch) as devices, HostOperands() as operands:
        all_work(model, PAIRS[:2])
    assert devices == ["meta"] * 5
    assert not operands.mixed


def fail_above(monkeypatch, tokens):
    """Runs out of memory in the last layer, when most of a batch's work is done."""
    frame_at = Encoder.frame_at

    def limited(self, layer, frame):
        if layer == self.shape.layers - 1 and len(frame.position) * len(frame.rotation) > tokens:
            raise torch.OutOfMemoryError
        return frame_at(self, layer, frame)

    monkeypatch.setattr(Encoder, "frame_at", limited)


def test_a_batch_that_runs_out_of_memory_is_halved_and_gives_the_same_results(monkeypatch):
    model, pairs = random_encoder("esmc", SHAPE, CPU), repeat_pairs([26] * 12)
    expected = all_work(model, pairs)
    cramped = replace(model, batch_tokens=dict.fromkeys(model.batch_tokens, 10_000))
    fail_above(monkeypatch, 5 * 28)
    for actual, wanted in zip(all_work(cramped, pairs), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, atol=2e-5)
    assert cramped.batch_tokens == {"attribution": 42, "edge patching": 84, "prediction": 84}


def test_an_input_that_does_not_fit_alone_is_named(monkeypatch):
    fail_above(monkeypatch, 30)
    with pytest.raises(InputError, match=r"'p6.*\(40 residues\) alone does not fit"):
        predict(random_encoder("esm2", SHAPE, CPU), PAIRS)


@pytest.mark.parametrize("device", DEVICES, ids=str)
def test_field_report_09_mixed_lengths_in_half_precision_stay_finite(device):
    pairs = [*PAIRS, replace(PAIRS[0], id="same", counterfactual=PAIRS[0].clean)]
    exact, half = (random_encoder("esmc", SHAPE, device, precision) for precision in ("float32", "bfloat16"))
    for actual, wanted in zip(all_work(half, pairs), all_work(exact, pairs), strict=True):
        assert 0 < np.linalg.norm(actual - wanted) < 0.1 * np.linalg.norm(wanted)
    assert np.abs(attribute(half, pairs[-1:], 5).nodes).max() < 0.01


def test_field_report_09_scores_that_are_not_finite_are_never_ranked():
    model = random_encoder("esm2", SHAPE, CPU)
    model.blocks[1].k.weight[0, 0] = torch.nan
    for work in (lambda: attribute(model, PAIRS, 5), lambda: Evaluator(model, PAIRS)):
        with pytest.raises(InputError, match="not finite"):
            work()


def top_heads(scores):
    return set(scores[scores.index.str.contains("h")].abs().nlargest(20).index)


def node_scores(pairs, device, precision):
    model = plmcircuits.load_model("esm2_8m", device=device, precision=precision)
    return plmcircuits.attribute(pairs, model).set_index("component")["score"]


def test_field_report_10_bfloat16_keeps_the_top_heads_on_a_cpu():
    pairs = repeat_pairs([36], unit=14)  # one short pair, since many CPUs only emulate bfloat16
    exact, half = (node_scores(pairs, "cpu", precision) for precision in ("float32", "bfloat16"))
    assert len(top_heads(exact) & top_heads(half)) >= 19
    assert not exact.equals(half)


@pytest.mark.gpu
@pytest.mark.parametrize(("precision", "shared"), [("float32", 20), ("tf32", 20), ("bfloat16", 19)])
def test_field_report_10_a_gpu_finds_the_references_top_heads(precision, shared):
    scores = node_scores(REFERENCE / "pairs.tsv", "cuda", precision)
    expected = tsv((REFERENCE / "node_scores.tsv").read_text()).set_index("component")["score"]
    assert len(top_heads(scores) & top_heads(expected)) >= shared
    assert precision != "float32" or (scores - expected).abs().max() < 1e-3


def moved(model, device):
    """The same random weights on another device, whose generator would draw different ones."""

    def move(value):
        if isinstance(value, torch.Tensor):
            return value.to(device)
        if isinstance(value, list | tuple):
            return type(value)(map(move, value))
        if hasattr(value, "__dataclass_fields__"):
            return replace(value, **{name: move(field) for name, field in vars(value).items()})
        return {} if isinstance(value, dict) else value

    return move(model)


@pytest.mark.gpu
@pytest.mark.parametrize("family", ["esm2", "esm3"])
def test_the_gpu_gives_the_cpus_results(family):
    model = random_encoder(family, SHAPE, CPU)
    for actual, wanted in zip(all_work(moved(model, CUDA), PAIRS), all_work(model, PAIRS), strict=True):
        np.testing.assert_allclose(actual, wanted, atol=5e-5)


@pytest.mark.gpu
@pytest.mark.parametrize(("family", "precision"), [("esm2", "float32"), ("esm3", "bfloat16")])
def test_the_host_waits_for_the_gpu_only_for_the_final_results(monkeypatch, family, precision):
    model = random_encoder(family, SHAPE, CUDA, precision)
    torch.cuda.set_sync_debug_mode("error")
    try:
        with results_left_on_the_device(monkeypatch) as devices:
            all_work(model, PAIRS)
        with pytest.raises(RuntimeError, match="synchroniz"):
            predict(model, PAIRS)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert devices == ["cuda"] * 5


@contextmanager
def only_free(gigabytes):
    """Takes up the rest of the card, as another program would."""
    torch.cuda.empty_cache()
    spare = torch.cuda.mem_get_info()[0] - int(gigabytes * 1e9)
    if spare < 0:
        pytest.skip(f"needs {gigabytes} GB of free GPU memory")
    ballast = torch.empty(spare, dtype=torch.uint8, device=CUDA)
    yield
    del ballast


@pytest.mark.gpu
def test_a_real_shortage_of_memory_halves_the_batch():
    model, pairs = open_encoder("random:esm2_35m", CUDA), repeat_pairs([200] * 64)
    expected = attribute(model, pairs, 5, edges=True)
    cramped = replace(model, batch_tokens={"attribution": 64 * 202})
    with only_free(4):
        actual = attribute(cramped, pairs, 5, edges=True)
    assert cramped.batch_tokens["attribution"] < 32 * 202
    np.testing.assert_allclose(actual.edges, expected.edges, atol=2e-5)


@pytest.mark.gpu
def test_esm3_with_400_residues_fits_a_40_gb_gpu():
    with only_free(39):
        model = random_encoder("esm3", CATALOG["esm3_open"].shape, CUDA)
        nodes, _, edges, *_ = all_work(model, repeat_pairs([400] * 6))
    np.testing.assert_allclose(edges.sum(1), nodes, atol=1e-4)
    assert np.abs(nodes).max() > 1e-3
