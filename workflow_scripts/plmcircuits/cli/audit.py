"""The command that checks where a study's results came from."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from plmcircuits.cli.options import Commands, add_command, user_path
from plmcircuits.errors import InputError


def _in_results(file: Path) -> str:
    """The name that records know a file by, however the user reached it."""
    from plmcircuits.store.schema import RESULTS

    real, top = file.parent.resolve() / file.name, RESULTS.resolve()
    return os.fspath(RESULTS / real.relative_to(top) if real.is_relative_to(top) else file)


def _show(rows: Iterable[Iterable[str]]) -> None:
    for row in rows:
        print(*row, sep="\t")


def _audit(arguments: argparse.Namespace) -> None:
    """Verify ./results, or explain one file back to its inputs. Exits 1 if anything is altered, missing or stale."""
    from plmcircuits.provenance.audit import Audit
    from plmcircuits.provenance.explanation import explain

    if arguments.replay and not arguments.file:
        raise InputError("--replay needs a file: `plmcircuits audit FILE --replay`.")
    if arguments.crate and arguments.file:
        raise InputError("--crate exports the whole study. Leave out the file.")
    audit = Audit()
    if arguments.file:
        path = _in_results(arguments.file)
        # A figure is part of the folder that its job wrote.
        path = next((str(folder) for folder in Path(path).parents if str(folder) in audit.records), path)
        if path not in audit.records and path not in audit.study:
            raise InputError(f"{arguments.file}: not a result of this study. Name one file under results/.")
        checked = audit.ancestry([path])
        findings = audit.findings(checked)
        if not arguments.replay:
            print(explain(audit, path), end="\n\n")
    else:
        checked, findings = audit.study + audit.left_over, audit.all_findings()
    _show(vars(finding).values() for finding in findings)
    verdict = f"{len(findings)} problem(s)" if findings else "nothing is altered, missing or stale"
    print(f"Checked {len(checked)} files: {verdict}.")
    if audit.left_over and not arguments.file:
        print(f"{len(audit.left_over)} of them are left from earlier configs, and were only checked to be whole.")
    failed = bool(findings)

    if arguments.replay and path in audit.records:
        from plmcircuits.provenance.replay import replay

        comparisons = list(replay(audit.records[path]))
        _show(comparisons)
        failed |= any(verdict == "differs" for verdict, _, _ in comparisons)
    if arguments.crate and failed:
        print("No crate was written. Mend the problems first.", file=sys.stderr)
    elif arguments.crate:
        from plmcircuits.provenance.crate import export

        export(audit, arguments.crate)
        print(f"Wrote {arguments.crate}.")
    if failed:
        raise SystemExit(1)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "audit", _audit, prints_table=False)
    parser.add_argument("file", nargs="?", type=user_path, metavar="FILE", help="a file under results/")
    parser.add_argument("--replay", action="store_true", help="run FILE's job again, and compare the results")
    parser.add_argument("--crate", type=user_path, metavar="PATH", help="export an RO-Crate: a folder, or a .zip")
