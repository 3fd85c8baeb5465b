"""One step at a time: thin calls of the public API that print a TSV."""

import argparse
from typing import TYPE_CHECKING

from plmcircuits.cli.options import Commands, add_command, add_model_options, user_path
from plmcircuits.files.tsv import write_tsv

if TYPE_CHECKING:
    from plmcircuits.models.encoder import Encoder


def _seg(arguments: argparse.Namespace) -> None:
    """List the low-complexity regions of each protein."""
    from plmcircuits.api.sequences import Segment, seg

    write_tsv(arguments.output, Segment._fields, seg(arguments.fasta))


def _repeats(arguments: argparse.Namespace) -> None:
    """List the two-copy repeats of each protein."""
    from plmcircuits.api.sequences import RepeatPair, repeats

    found = repeats(arguments.fasta, keep_all=arguments.keep_all, gapped=arguments.gapped)
    write_tsv(arguments.output, RepeatPair._fields, found)


def _model(arguments: argparse.Namespace) -> "Encoder":
    """The model, loaded once the pairs are known to be good."""
    from plmcircuits.api.circuits import load_model
    from plmcircuits.files.pairs import check_lengths, read_pairs

    path, arguments.pairs = arguments.pairs, read_pairs(arguments.pairs)
    model = load_model(arguments.model, device=arguments.device, precision=arguments.precision)
    check_lengths(arguments.pairs, model.max_residues, path)
    return model


def _attribute(arguments: argparse.Namespace) -> None:
    """Score every node, neuron or edge on a pairs table."""
    from plmcircuits.api.circuits import attribute

    model = _model(arguments)
    scores = attribute(arguments.pairs, model, level=arguments.level, steps=arguments.steps)
    write_tsv(arguments.output, list(scores.columns), scores.itertuples(index=False))


def _evaluate(arguments: argparse.Namespace) -> None:
    """Measure a circuit's faithfulness on a pairs table."""
    from plmcircuits.api.circuits import evaluate

    model = _model(arguments)
    result = evaluate(arguments.pairs, model, arguments.circuit)
    write_tsv(arguments.output, list(result), [list(result.values())])


def _sql(arguments: argparse.Namespace) -> None:
    """Run a read-only query on the results database."""
    from plmcircuits.store.database import DATABASE, run_query

    with run_query(arguments.query, arguments.database or DATABASE) as result:
        header = [column[0] for column in result.description]
        write_tsv(arguments.output, header, iter(result.fetchone, None))


def add_commands(commands: Commands) -> None:
    add_command(commands, "seg", _seg).add_argument("fasta", type=user_path, metavar="FASTA")

    parser = add_command(commands, "repeats", _repeats)
    parser.add_argument("fasta", type=user_path, metavar="FASTA")
    parser.add_argument("--keep-all", action="store_true", help="every significant pair of copies, before the filters")
    parser.add_argument("--gapped", action="store_true", help="allow insertions and deletions")

    parser = add_command(commands, "attribute", _attribute)
    parser.add_argument("pairs", type=user_path, metavar="PAIRS")
    add_model_options(parser)
    parser.add_argument("--level", default="nodes", choices=["nodes", "neurons", "edges"])
    parser.add_argument("--steps", type=int, help="of integrated gradients (default: 5)")

    parser = add_command(commands, "evaluate", _evaluate)
    parser.add_argument("pairs", type=user_path, metavar="PAIRS")
    add_model_options(parser)
    parser.add_argument(
        "--circuit", type=user_path, required=True, metavar="FILE", help="a table with a column `component`"
    )

    parser = add_command(commands, "sql", _sql)
    parser.add_argument("query", metavar="QUERY")
    parser.add_argument("--database", type=user_path, metavar="FILE", help="default: results/results.duckdb")
