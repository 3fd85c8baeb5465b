"""The package outside the checkout. It shares this environment's dependencies, to spare a 7 GB install."""

import shutil
import subprocess
import sys
import sysconfig

import pandas as pd
import pytest
from support import ROOT, cli, planned_jobs

pytestmark = pytest.mark.slow

UV = shutil.which("uv") or ROOT / ".venv/uv/bin/uv"


def install(folder, requirement):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = folder / "bin/python"
    subprocess.run(
        [UV, "pip", "install", "-q", "--system-certs", "--no-deps", "--python", python, requirement], check=True
    )
    [site] = folder.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/plmcircuits"


@pytest.mark.skipif(not shutil.which(UV), reason="needs uv, which envs/run installs")
def test_a_wheel_gives_the_checkouts_tables_and_a_git_install_reruns_nothing(tmp_path, smoke):
    source, study = tmp_path / "source", tmp_path / "my study"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "results", "__pycache__"), symlinks=True)
    for command in (["init", "-q"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test", "commit", "-qm."]):
        subprocess.run(["git", *command], cwd=source, check=True)
    subprocess.run([UV, "build", "-q", "--system-certs", "--wheel", "--out-dir", tmp_path, source], check=True)
    study.mkdir()

    scores = "results/node_scores/esm2_8m/approximate/blosum100/seed42.parquet"
    from_wheel = install(tmp_path / "wheel", next(tmp_path.glob("*.whl")))
    cli("run", scores, "--config", "preset=smoke", cwd=study, program=from_wheel)
    pd.testing.assert_frame_equal(pd.read_parquet(study / scores), pd.read_parquet(smoke / scores), check_exact=True)

    from_git = install(tmp_path / "git", f"git+{source.as_uri()}")
    assert not planned_jobs(cli("run", scores, "-n", "--config", "preset=smoke", cwd=study, program=from_git))
    assert planned_jobs(cli("run", "-n", cwd=study, program=from_git))["write_report"] == 1
