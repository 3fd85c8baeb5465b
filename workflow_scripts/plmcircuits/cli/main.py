"""The `plmcircuits` command. Each module of commands imports its library only when it runs."""

import argparse
import sys

from plmcircuits import __version__
from plmcircuits.cli import audit, benchmark, probe, questions, steps, workflow
from plmcircuits.errors import exit_on_error

MODULES = (workflow, audit, steps, questions, probe, benchmark)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="plmcircuits", description="Find the circuit behind a protein language model's behaviour."
    )
    parser.add_argument("--version", action="version", version=f"plmcircuits {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in MODULES:
        module.add_commands(commands)
    return parser


def main() -> None:
    try:
        with exit_on_error():
            if sys.argv[1:2] == ["run"]:  # every argument is Snakemake's, --help included
                workflow.run(sys.argv[2:])
            arguments = build_parser().parse_args()
            arguments.handler(arguments)
    except KeyboardInterrupt:
        raise SystemExit(130) from None
