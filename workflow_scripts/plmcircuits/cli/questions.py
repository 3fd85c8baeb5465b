"""The command that builds a pairs table."""

import argparse

from plmcircuits.cli.options import Commands, add_command, user_path
from plmcircuits.files.tsv import write_tsv
from plmcircuits.models.catalog import MAX_RESIDUES


def _pairs(arguments: argparse.Namespace) -> None:
    """Build a pairs table from proteins and a motif, or from residue pairs."""
    from plmcircuits.api.questions import build_pairs
    from plmcircuits.files.pairs import COLUMNS, cells
    from plmcircuits.planning.study import EMBEDDED_PROTEINS

    options = {
        name: getattr(arguments, name) for name in ("motif", "mask", "sites", "corruption", "foil", "max_length")
    }
    rows = map(cells, build_pairs(arguments.fasta or EMBEDDED_PROTEINS, **options))
    columns = [*COLUMNS[:4], *["foil"] * bool(arguments.foil)]
    write_tsv(arguments.output, columns, ([row[column] for column in columns] for row in rows))


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "pairs", _pairs)
    parser.add_argument("fasta", type=user_path, nargs="?", metavar="FASTA", help="default: the embedded proteins")
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("--motif", help="a PROSITE pattern, such as 'C-x(2)-C'")
    question.add_argument("--sites", type=user_path, metavar="FILE", help="id, position and partner; or UniProt's GFF")
    parser.add_argument("--mask", type=int, metavar="N", help="mask the motif's Nth element besides x (default: 1)")
    parser.add_argument("--corruption", default="blosum", choices=["blosum", "opposite", "mask"])
    parser.add_argument("--foil", metavar="RESIDUE", help="measure the logit difference to this residue")
    parser.add_argument(
        "--max-length",
        type=int,
        default=MAX_RESIDUES["esm2"],
        metavar="N",
        help="leave out longer proteins (default: %(default)s)",
    )
