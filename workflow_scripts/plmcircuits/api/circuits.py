"""Attribution and evaluation on a pairs table. Inputs are checked before torch is imported."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from plmcircuits.circuits.circuit import parse_circuit
from plmcircuits.circuits.graph import LEVELS, Graph
from plmcircuits.errors import InputError, suggestion, warn
from plmcircuits.files.pairs import check_lengths, checked_pairs, read_pairs
from plmcircuits.files.sheets import read_rows
from plmcircuits.planning.config import default
from plmcircuits.types import File, Pair

if TYPE_CHECKING:
    from plmcircuits.models.encoder import Encoder


def load_model(model: File, *, device: str = "auto", precision: str = "float32") -> "Encoder":
    """Load a catalogue name, a hub id or a local folder, to pass to `attribute` and `evaluate`.

    The first load converts the checkpoint and checks its logits against upstream's. `device` is auto, cpu or
    cuda, and `precision` float32, tf32 or bfloat16. The result's attributes are private.
    """
    from plmcircuits.models.cache import converted_weights
    from plmcircuits.models.checkpoint import load_encoder
    from plmcircuits.models.devices import choose_device

    chosen = choose_device(device)
    return load_encoder(converted_weights(os.fspath(model)), chosen, precision)


def _inputs(pairs: File | Iterable[Pair], model: "File | Encoder") -> tuple[list[Pair], "Encoder"]:
    source = os.fspath(pairs) if isinstance(pairs, str | os.PathLike) else "pairs"
    given = read_pairs(pairs) if isinstance(pairs, str | os.PathLike) else checked_pairs(pairs)
    encoder = load_model(model) if isinstance(model, str | os.PathLike) else model
    check_lengths(given, encoder.max_residues, source)
    return given, encoder


def attribute(
    pairs: File | Iterable[Pair], model: "File | Encoder", *, level: str = "nodes", steps: int | None = None
) -> pd.DataFrame:
    """The `component` and `score` of all nodes, neurons or edges, as means over the pairs.

    A positive score means that the component's clean output helps the answer. `steps` of integrated gradients
    default to the paper's five.
    """
    if level not in LEVELS:
        raise InputError(f"Unknown level {level!r}. {suggestion(level, LEVELS)}")
    if steps is not None and steps < 1:
        raise InputError(f"steps is {steps}. Give a whole number of at least 1.")
    given, encoder = _inputs(pairs, model)
    from plmcircuits.circuits import attribution

    graph = Graph(encoder.shape)
    scores = attribution.attribute(encoder, given, steps or default("attribution", "steps"), level == "edges")
    return pd.DataFrame({"component": graph.names(level), "score": scores.of_level(level, graph)})


def read_components(path: File) -> list[str]:
    rows = read_rows(Path(path).expanduser(), ["component"], ["score"], max_rows=2_100_000)
    return ["".join(row["component"].split()).lower() for row in rows]


def evaluate(pairs: File | Iterable[Pair], model: "File | Encoder", circuit: File | Iterable[str]) -> dict[str, float]:
    """The mean metric on the `clean` input, on the `counterfactual` and with only the `circuit`; and `faithfulness`.

    `circuit` is a table with a `component` column, or a list of component names.
    """
    source = os.fspath(circuit) if isinstance(circuit, str | os.PathLike) else "circuit"
    names = read_components(circuit) if isinstance(circuit, str | os.PathLike) else list(circuit)
    given, encoder = _inputs(pairs, model)
    from plmcircuits.circuits.faithfulness import Evaluator

    try:
        parsed = parse_circuit(names, encoder.shape)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    [outcome] = Evaluator(encoder, given)([parsed])
    if pd.isna(outcome.faithfulness):
        warn("the clean and counterfactual inputs give the same metric, so faithfulness is undefined")
    return {
        "clean": float(outcome.clean.mean()),
        "counterfactual": float(outcome.corrupt.mean()),
        "circuit": float(outcome.patched.mean()),
        "faithfulness": outcome.faithfulness,
    }
