"""Jobs on one machine share its GPU. Only the driver's list is a stand-in; the jobs run on the CPU."""

import os

import pytest
from studies import SCORES, configure
from support import cli

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("flags", "together"), [([], False), (["--resources", "gpu=2"], True)])
def test_model_jobs_take_turns_unless_more_are_let_in(study, tmp_path, flags, together):
    (listing := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: stand-in'\n")
    listing.chmod(0o755)
    configure(study, cluster={"request_gpu": True})
    scores = [SCORES, SCORES.replace("seed1", "seed2")]
    for path in scores:
        (study / path).unlink()
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CUDA_VISIBLE_DEVICES": "0"}
    result = cli("run", *scores, "--cores", "2", *flags, cwd=study, env=env)
    assert ("Execute 2 jobs" in result.stdout + result.stderr) == together
    assert all((study / path).exists() for path in scores)
