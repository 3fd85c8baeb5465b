"""Faults on one machine. tests/cluster has those of SLURM."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest
from studies import SCORES, assert_same_tables, wait_until
from support import BIN, cli

pytestmark = pytest.mark.slow


def test_field_report_19_a_killed_run_resumes_after_unlock(study, small_study):
    (study / SCORES).unlink()
    log = study / "results/logs/score_components/esm2_8m/pairs/given/1.log"
    log.unlink()
    command = [BIN / "plmcircuits", "run", SCORES]
    with subprocess.Popen(command, cwd=study, stderr=subprocess.DEVNULL, start_new_session=True) as run:
        wait_until(log.exists)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (study / SCORES).exists()
    (study / SCORES).with_name(".0123456789ab.partial").write_text("what a kill in the middle of a write leaves")

    assert "--unlock" in cli("run", SCORES, cwd=study, status=1).stderr
    cli("run", "--unlock", cwd=study)
    cli("run", SCORES, cwd=study)
    assert_same_tables(study, small_study)


@contextmanager
def full_disk(folder):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("filling a disk needs the right to mount one")
    try:
        (folder / "filler").write_bytes(bytes(4096))
        yield
    finally:
        subprocess.run(["umount", folder], check=True)


def test_a_full_disk_fails_the_job_and_leaves_no_part_of_its_outputs(study, small_study):
    (study / SCORES).unlink()
    for full in ("results/neuron_scores", "results/records/neuron_scores"):
        with full_disk(study / full):
            assert "No space left" in cli("run", SCORES, cwd=study, status=1).stderr
            assert not (study / SCORES).exists()
            assert not list(study.glob("results/**/.*.partial"))
    cli("run", SCORES, cwd=study)
    assert_same_tables(study, small_study)
    cli("audit", cwd=study)
