"""What several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path

type Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def user_path(text: str) -> Path:
    return Path(text).expanduser()


def add_command(
    commands: Commands, name: str, handler: Callable[[argparse.Namespace], None], prints_table: bool = True
) -> argparse.ArgumentParser:
    """A command whose help is its handler's docstring."""
    parser = commands.add_parser(name, help=handler.__doc__, description=handler.__doc__)
    parser.set_defaults(handler=handler)
    if prints_table:
        parser.add_argument("-o", "--output", type=user_path, metavar="FILE", help="write the TSV here, not to stdout")
    return parser


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", required=True, help="a catalogue name such as esm2_8m, a hub id or a folder")
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--precision", default="float32", choices=["float32", "tf32", "bfloat16"])
