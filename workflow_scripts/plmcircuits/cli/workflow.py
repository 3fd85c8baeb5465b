"""The commands that run a whole study."""

import argparse
import os
import sys
from typing import NoReturn

from plmcircuits.cli.options import Commands, add_command


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake, on the packaged workflow and in the current folder."""
    from plmcircuits.planning.config import WORKFLOW

    sized = any(a.startswith(("-c", "-j", "--cores", "--jobs", "--profile", "--executor")) for a in arguments)
    cores = [] if sized else ["--cores", "all"]
    command = [sys.executable, "-m", "snakemake", *cores, "--snakefile", str(WORKFLOW / "Snakefile"), *arguments]
    os.execv(sys.executable, command)


def _run(_: argparse.Namespace) -> None:
    """Run the workflow in this folder. Every argument goes to Snakemake."""
    run([])


def add_commands(commands: Commands) -> None:
    add_command(commands, "run", _run, prints_table=False)
