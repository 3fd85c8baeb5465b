"""Find the circuit behind a protein language model's behaviour.

The names in `__all__` are the public API, and they stay compatible. Every submodule is private.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that planning a workflow imports neither torch nor numba.
_HOMES = {
    "InputError": "errors",
    "Pair": "types",
    "Protein": "types",
    "read_fasta": "files.fasta",
    "read_pairs": "files.pairs",
    "build_pairs": "api.questions",
    "seg": "api.sequences",
    "repeats": "api.sequences",
    "load_model": "api.circuits",
    "attribute": "api.circuits",
    "evaluate": "api.circuits",
    "probe": "api.probes",
    "label": "api.probes",
    "sql": "api.results",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plmcircuits' has no attribute {name!r}")
    return getattr(import_module(f"plmcircuits.{_HOMES[name]}"), name)
