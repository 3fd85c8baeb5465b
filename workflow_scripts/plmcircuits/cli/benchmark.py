"""`plmcircuits benchmark`."""

import argparse
import io
import sys

from plmcircuits.cli.options import Commands, add_command
from plmcircuits.errors import InputError, suggestion
from plmcircuits.files.tsv import write_tsv

_PARTS = ("speed", "discovery", "graph", "finder", "stages", "precision")
_USUAL = _PARTS[:4]


def _benchmark(arguments: argparse.Namespace) -> None:
    """Measure speed and memory on this machine."""
    for part in arguments.parts:
        if part not in _PARTS:
            raise InputError(f"Unknown part {part!r}. {suggestion(part, _PARTS)}")
    from plmcircuits.benchmark.suite import COLUMNS, benchmark

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # rows come slowly, so each is shown at once
    rows = benchmark(arguments.parts or _USUAL, arguments.models, arguments.device, arguments.residues)
    write_tsv(arguments.output, COLUMNS, rows)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "benchmark", _benchmark)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(_PARTS)} (default: the first four)")
    parser.add_argument(
        "--models", nargs="+", default=[], metavar="MODEL", help="any model, or random:NAME[:LAYERS] for random weights"
    )
    parser.add_argument("--residues", nargs="+", type=int, default=[70], metavar="N", help="default: 70")
    parser.add_argument(
        "--device", default="auto", choices=["auto", "cpu", "cuda"], help="auto: the CPU, then a GPU if there is one"
    )
