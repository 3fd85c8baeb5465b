import os
import shutil
import subprocess

import pytest
from slurm_cluster import PROGRAMS, Cluster
from studies import SMALL, configure, copy_checkout
from support import BIN, REFERENCE, ROOT, cli


@pytest.fixture(scope="module", autouse=True)
def prerequisites():
    """.ci/run sets the variable, so that a broken installation fails there and is not skipped."""
    lacking = ["root"] * (os.geteuid() != 0) + [name for name in PROGRAMS if not shutil.which(name)]
    if lacking:
        stop = pytest.fail if os.environ.get("PLMCIRCUITS_TEST_CLUSTER") else pytest.skip
        stop(f"a real SLURM with Apptainer needs {', '.join(lacking)}; .ci/run installs them")


@pytest.fixture(scope="module")
def cluster(prerequisites, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("slurm"), gpus=True) as running:
        yield running


@pytest.fixture
def cpu_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("slurm"), gpus=False) as running:
        yield running


@pytest.fixture(scope="module")
def checkout(prerequisites, tmp_path_factory):
    """A copy of the checkout, in which the rule has built the users' image. Only its base and compression differ."""
    folder, base = tmp_path_factory.mktemp("checkout"), tmp_path_factory.mktemp("base") / "debian"
    env = copy_checkout(folder)
    subprocess.run([ROOT / "containers/build-base", base], check=True)
    site = {"image_base": str(base), "squashfs_options": "-comp zstd -Xcompression-level 1"}
    gpus = {"request_gpu": True, "gpu_type": "h100"}
    configure(folder, **SMALL, pairs=str(REFERENCE / "pairs.tsv"), cluster=site | gpus)
    # In a user namespace, Apptainer builds as it does for a user who is not root.
    cli("--map-root-user", BIN / "snakemake", "--cores", "1", "image", program="unshare", cwd=folder, env=env)
    shutil.rmtree(base)
    yield folder
    shutil.rmtree(folder / "results/work")
