"""The small study through the slurm profile, on a real SLURM and in the real image. The GPUs are stand-ins."""

import json
import shutil
import subprocess
from collections import Counter

import pytest
from plmcircuits.models.cache import checkpoint_folder
from slurm_cluster import EAGER_SNAKEMAKE, PROMPT_POLLING
from studies import (
    CARD,
    CONSENSUS,
    EFFECTS,
    SCORES,
    SMALL,
    assert_same_tables,
    configure,
    edit,
    from_rule,
    jobs_in,
    wait_until,
)
from support import REFERENCE, ROOT

pytestmark = pytest.mark.slow

SNAKEMAKE = [*EAGER_SNAKEMAKE, "--profile", "slurm"]
IMAGE = "results/work/image/plmcircuits.sif"
LOG = "results/logs/score_components/esm2_8m/pairs/given/1.log"


def record(folder, output):
    return json.loads((folder / f"results/records/{output.removeprefix('results/')}.json").read_text())


@pytest.fixture(scope="module")
def finished(cluster, checkout, small_study):
    """The checkout after its study, and the SLURM jobs that it took. `small_study` has filled the hub's cache."""
    cluster.run("snakemake", "--profile", "slurm", CARD, *PROMPT_POLLING, cwd=checkout)
    cluster.run(*SNAKEMAKE, CONSENSUS, cwd=checkout)
    return checkout, cluster.jobs()


@pytest.fixture
def unscored(finished, cluster, small_study):
    """The study with one job to do. A fault's test must end with the tables of a clean run on one machine."""
    folder, _ = finished
    for path in (SCORES, LOG):
        (folder / path).unlink()
    yield folder
    assert_same_tables(folder, small_study)
    assert cluster.jobs()[record(folder, SCORES)["slurm_job"]]["JobState"] == "COMPLETED"


def running_job(cluster, folder):
    """Its id, once its command has started in the container."""
    wait_until((folder / LOG).exists)
    return cluster.run("squeue", "--noheader", "--format=%i").strip()


def test_the_tables_equal_those_of_a_run_on_one_machine(finished, small_study, cluster):
    folder, jobs = finished
    assert_same_tables(folder, small_study)
    sha256 = subprocess.check_output(["sha256sum", folder / IMAGE], text=True).split()[0]
    assert record(folder, EFFECTS)["image"] == record(folder, CONSENSUS)["image"] == sha256
    assert jobs[record(folder, EFFECTS)["slurm_job"]]["Comment"].startswith("rule_screen_pairs")
    assert record(folder, "results/work/checkpoints/esm2_8m/origin.json")["image"] is None
    cluster.run("plmcircuits", "audit", cwd=folder)


def test_field_report_17_model_jobs_get_one_gpu_and_one_task_and_each_job_runs_once(finished):
    _, jobs = finished
    rules = {id: job["Comment"].removeprefix("rule_").split("_wildcards")[0] for id, job in jobs.items()}
    # The other rules are tiny here, and stay on the login node.
    assert Counter(rules.values()) == {
        "convert_model": 1,
        "screen_pairs": 1,
        "score_components": 2,
        "search_circuit": 2,
    }
    for id, job in jobs.items():
        on_gpu = rules[id] != "convert_model"
        assert (job["JobState"], job["NumTasks"]) == ("COMPLETED", "1")
        assert (job["Partition"], job["NodeList"]) == (("accelerated", "newer") if on_gpu else ("main", "cpu"))
        assert job.get("TresPerJob") == ("gres:gpu:h100:1" if on_gpu else None)


def test_new_pins_rerun_every_job_in_the_image_and_not_the_download(finished, cluster):
    folder, _ = finished
    pins = folder / "envs/requirements.txt"
    dry_run = ["snakemake", "--profile", "slurm", CARD, EFFECTS, "-n"]
    edit(pins, "\n", "\nsix==1.16.0\n")
    try:
        assert jobs_in(cluster.run(*dry_run, cwd=folder)) == ["build_image", "convert_model", "screen_pairs"]
    finally:
        shutil.copy(ROOT / "envs/requirements.txt", pins)
    assert jobs_in(cluster.run(*dry_run, cwd=folder)) == []


def test_a_cancelled_job_fails_the_run_and_a_resume_mends_it(unscored, cluster):
    run = cluster.start(*SNAKEMAKE, SCORES, "--retries", "0", cwd=unscored)
    cluster.run("scancel", running_job(cluster, unscored))
    assert "CANCELLED" in run.communicate(timeout=300)[0] and run.returncode == 1
    assert not (unscored / SCORES).exists()
    wait_until(lambda: not cluster.run("squeue", "--noheader"))
    cluster.run(*SNAKEMAKE, SCORES, cwd=unscored)


def test_a_job_over_its_memory_is_retried_with_more(unscored, cluster):
    earlier = cluster.jobs()
    cluster.run(*SNAKEMAKE, SCORES, "--config", "cluster={memory_factor: 0.2}", cwd=unscored)
    tries = [job for id, job in sorted(cluster.jobs().items(), key=lambda item: int(item[0])) if id not in earlier]
    memory = [int(job["MinMemoryNode"].removesuffix("M")) for job in tries]
    assert len(tries) > 1 and memory == [memory[0] * 2**retry for retry in range(len(tries))]
    assert tries[1]["TimeLimit"] > tries[0]["TimeLimit"]
    assert "memory limit" in (unscored / tries[0]["StdOut"]).read_text().lower()


def test_field_report_19_a_killed_driver_is_not_restarted_over_its_own_jobs(unscored, cluster):
    with cluster.start(*SNAKEMAKE, SCORES, cwd=unscored) as run:
        job = running_job(cluster, unscored)
        run.kill()
    cluster.run("scontrol", "suspend", job)  # so that it outlives the restart, however slow the machine
    submitted = cluster.jobs().keys()
    cluster.run("snakemake", "--unlock", cwd=unscored)
    assert f"scancel {job}" in cluster.run(*SNAKEMAKE, SCORES, cwd=unscored, status=1)
    assert cluster.jobs().keys() == submitted

    cluster.run("scontrol", "resume", job)
    wait_until(lambda: not cluster.run("squeue", "--noheader"))
    cluster.run(*SNAKEMAKE, SCORES, cwd=unscored)


def test_field_report_18_a_study_of_its_own_with_spaces_links_and_a_named_image(
    checkout, cluster, cpu_cluster, tmp_path
):
    folder, elsewhere = tmp_path / "my study", tmp_path / "other disk"
    for path in (folder, elsewhere):
        path.mkdir()
    (folder / "pairs.tsv").symlink_to(shutil.copy(REFERENCE / "pairs.tsv", elsewhere / "my pairs.tsv"))
    (elsewhere / "esm2_8m").symlink_to(checkpoint_folder("esm2_8m"))  # whose files are links in turn
    image = elsewhere / "my image.sif"
    image.hardlink_to(checkout / IMAGE)
    env = {"PYTHONPATH": str(checkout / "workflow_scripts")}
    run = ["plmcircuits", "run", EFFECTS, "--profile", "slurm"]
    eager = [*SNAKEMAKE, EFFECTS, "--snakefile", checkout / "Snakefile"]

    def at(site, *command, status=0):
        return site.run(*command, cwd=folder, env=env, status=status)

    at(cpu_cluster, "plmcircuits", "init")
    configure(folder, **SMALL, pairs="pairs.tsv", models=[str(elsewhere / "esm2_8m")], image=str(image))
    assert "starts, with torch" in at(cpu_cluster, "plmcircuits", "check", "--profile", "slurm")

    # A cluster with no GPUs takes `device: cpu`, and nothing else.
    assert "device: cpu" in at(cpu_cluster, *run, "--config", "device=auto", status=1)
    assert not cpu_cluster.jobs()
    at(cpu_cluster, *eager)
    assert [job["JobState"] for job in cpu_cluster.jobs().values()] == ["COMPLETED"] * 2
    at(cpu_cluster, "plmcircuits", "audit")

    # The image is known by its content.
    image = image.rename(elsewhere / "renamed.sif")
    configure(folder, image=str(image))
    assert jobs_in(at(cpu_cluster, *run, "-n")) == []

    # A job that was given a GPU, and sees none, does not fall back to the CPU.
    at(cluster, *eager, "--retries", "0", "--apptainer-args", "", "--config", "device=auto", status=1)
    message = (folder / "results/logs/screen_pairs/esm2_8m.log").read_text()
    assert "SLURM gave this job a GPU" in message and "--nv" in message and not (folder / EFFECTS).exists()

    with image.open("rb") as file:
        start = file.read(4096)
    image.unlink()
    image.write_bytes(start)
    assert jobs_in(at(cpu_cluster, *run[:2], CONSENSUS, *run[3:], "-n")) == from_rule("convert_model")
    assert "cannot run Python" in at(cpu_cluster, "plmcircuits", "check", status=2)
