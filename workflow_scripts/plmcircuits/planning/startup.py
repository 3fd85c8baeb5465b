"""What happens once before a run's first job."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from plmcircuits.planning import slurm
from plmcircuits.planning.config import Config
from plmcircuits.store.plan import write_plan
from plmcircuits.store.records import record_path


def _remove_drafts(outputs: Iterable[Path]) -> None:
    """Those of jobs that were killed outright, unless another run is at work in this folder."""
    if len(list(Path(".snakemake/locks").glob("*.output.lock"))) > 1:
        return
    for folder in {path.parent for output in outputs for path in (output, record_path(output))}:
        for draft in folder.glob(".*.partial"):
            shutil.rmtree(draft, ignore_errors=True)
            draft.unlink(missing_ok=True)


def start_run(config: Config, jobs: Iterable[Any], submits: bool) -> None:
    slurm.refuse_earlier_jobs()
    if submits:
        slurm.check_site(config)
    stamps = {str(output): str(job.input.stamp[0]) for job in jobs for output in job.output}
    _remove_drafts(map(Path, stamps))
    write_plan(config, stamps)
