"""The commands that run a whole study."""

import argparse
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from plmcircuits.cli.options import Commands, add_command, user_path
from plmcircuits.errors import InputError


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


def _init(_: argparse.Namespace) -> None:
    """Write a commented config.yaml and the slurm profile into this folder. Nothing is overwritten."""
    from plmcircuits.files.atomic import write_text
    from plmcircuits.planning.config import CONFIG_FILE, WORKFLOW
    from plmcircuits.planning.template import config_text

    profile = Path("slurm/config.yaml")
    for path, text in ((CONFIG_FILE, config_text()), (profile, (WORKFLOW / profile).read_text())):
        if os.path.lexists(path) or path.parent.is_file():
            print(f"Kept {path.parent if path.parent.is_file() else path}, which exists already.")
        else:
            write_text(path, text)
            print(f"Wrote {path}.")


def _overrides(entries: list[str]) -> dict[str, object]:
    from snakemake.cli import parse_config

    try:
        return parse_config(entries)
    except ValueError:
        raise InputError(f"--config {' '.join(entries)}: write each setting as key=value.") from None


def _check(arguments: argparse.Namespace) -> None:
    """Check the config, inputs, weights, image and GPU before any job, and estimate jobs, time and memory."""
    from plmcircuits.planning import readiness
    from plmcircuits.planning.config import load_config
    from plmcircuits.planning.study import Study

    config = load_config(_overrides(arguments.config) if arguments.config else {}, extra=arguments.configfile)
    study = Study(config)
    site = (config["cluster"][key] for key in ("account", "partition", "gpu_partition", "gpu_type"))
    for_cluster = bool(arguments.profile) or any(site)
    checks: list[tuple[str, Callable[[], str]]] = [
        ("config", lambda: f"the preset {config['preset']}, with {len(config['seeds'])} seed(s)"),
        ("inputs", partial(readiness.inputs, study)),
        *(("weights", partial(readiness.weights, *named)) for named in readiness.models(study).items()),
        ("image", partial(readiness.image, config, for_cluster)),
        ("device", partial(readiness.device, config, for_cluster)),
    ]
    problems = []
    for name, check in checks:
        try:
            print(f"{name:10}{check()}", flush=True)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\nerror: ".join(dict.fromkeys(problems)))
    for name, line in readiness.estimate(study, readiness.planned_jobs(arguments.configfile, arguments.config)):
        print(f"{name:10}{line}")


def add_commands(commands: Commands) -> None:
    add_command(commands, "init", _init, prints_table=False)
    check = add_command(commands, "check", _check, prints_table=False)
    check.add_argument("--profile", metavar="NAME", help="check for a run through SLURM, as with --profile slurm")
    check.add_argument("--configfile", nargs="+", default=[], type=user_path, metavar="FILE", help="as for `run`")
    check.add_argument("--config", nargs="+", default=[], metavar="KEY=VALUE", help="as for `run`")
    add_command(commands, "run", _run, prints_table=False)
