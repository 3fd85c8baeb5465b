"""The commands that fit a probe and apply a saved one."""

import argparse

from plmcircuits.cli.options import Commands, add_command, add_model_options, user_path
from plmcircuits.files.tsv import write_tsv

_OPTIONS = ("method", "top_heads", "template", "pooling", "max_tokens", "seed", "save", "device", "precision")


def _probe(arguments: argparse.Namespace) -> None:
    """Fit a probe on a table of labelled sequences or texts, and score it on held-out items."""
    from plmcircuits.api.probes import probe

    metrics = probe(arguments.table, arguments.model, **{name: getattr(arguments, name) for name in _OPTIONS})
    write_tsv(arguments.output, ["metric", "value"], metrics.items())


def _label(arguments: argparse.Namespace) -> None:
    """Label new sequences or texts with a saved probe."""
    from plmcircuits.api.probes import label

    compute = {"device": arguments.device, "precision": arguments.precision}
    labels = label(arguments.table, arguments.model, arguments.probe, **compute)
    write_tsv(arguments.output, list(labels.columns), labels.itertuples(index=False))


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "probe", _probe)
    parser.add_argument("table", type=user_path, metavar="TABLE", help="the columns label, and sequence or text")
    add_model_options(parser)
    parser.add_argument("--method", default="head2feat", choices=["ipa", "head2feat", "linear", "kmeans"])
    parser.add_argument("--top-heads", type=int, metavar="N", help="the heads that vote in ipa (default: 10)")
    parser.add_argument("--template", help="text only: each text and class name takes the place of {}")
    parser.add_argument("--pooling", choices=["mean", "last"], help="text only (default: mean)")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="text only: read this much of each (default: 32)")
    parser.add_argument("--seed", type=int, default=42, help="of the fit; the held-out items stay the same")
    parser.add_argument("--save", type=user_path, metavar="FILE", help="keep the probe, for `plmcircuits label`")

    parser = add_command(commands, "label", _label)
    parser.add_argument("table", type=user_path, metavar="TABLE", help="a column sequence or text, and optionally id")
    add_model_options(parser)
    parser.add_argument("--probe", type=user_path, required=True, metavar="FILE", help="a saved probe")
