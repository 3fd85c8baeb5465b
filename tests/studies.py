"""A small study of twelve given pairs, and ways to copy, plan and compare studies."""

import re
import shutil
import time

import pandas as pd
import yaml
from plmcircuits.models.cache import checkpoint_folder
from support import REFERENCE, ROOT, cli

SMALL = {"preset": "smoke", "seeds": [1, 2], "device": "cpu", "neuron_tasks": [], "edge_tasks": []}
CARD = "results/models/esm2_8m.parquet"
EFFECTS = "results/effects/esm2_8m/pairs/given.parquet"
SCORES = "results/node_scores/esm2_8m/pairs/given/seed1.parquet"
CONSENSUS = "results/consensus/esm2_8m/pairs/given/nodes.parquet"


def configure(folder, **keys):
    """Set keys in the folder's config.yaml, keeping the others."""
    file = folder / "config.yaml"
    file.write_text(yaml.safe_dump((yaml.safe_load(file.read_text()) if file.exists() else {}) | keys))


def run_small_study(folder):
    """Its pairs and its weights lie inside the folder, so that a test can change a copy of them."""
    shutil.copy(REFERENCE / "pairs.tsv", folder)
    shutil.copytree(checkpoint_folder("esm2_8m"), folder / "weights/esm2_8m")
    configure(folder, **SMALL, pairs="pairs.tsv", models=["weights/esm2_8m"])
    cli("run", CONSENSUS, cwd=folder)


def copy_checkout(folder):
    """Returns the environment in which `plmcircuits` runs the copy's source."""
    for name in ("workflow_scripts", "rules", "profiles", "slurm", "containers", "envs"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    return {"PYTHONPATH": str(folder / "workflow_scripts")}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def jobs_in(output):
    """The jobs that Snakemake listed, each as its rule and its seed, if it has one."""
    blocks = re.findall(r"^(?:local)?rule (\w+):\n((?: +.*\n)+)", output, re.MULTILINE)
    return sorted(" ".join([rule, *re.findall(r"wildcards:.*\bseed=(\d+)", lines)]) for rule, lines in blocks)


def planned(folder, *arguments, target=CONSENSUS, env=None):
    result = cli("run", target, "-n", *arguments, cwd=folder, env=env)
    return jobs_in(result.stdout + result.stderr)


def from_rule(first, seeds=(1, 2)):
    """The small study's jobs from one rule on. They form a chain, which forks for the seeds."""
    shared = ["convert_model", "screen_pairs", "build_pool"]
    chain = [*shared, "draw_pairs", "score_components", "search_circuit", "find_consensus"]
    return sorted(
        job
        for rule in chain[chain.index(first) :]
        for job in ([rule] if rule in [*shared, "find_consensus"] else [f"{rule} {seed}" for seed in seeds])
    )


def assert_same_tables(folder, reference):
    """Every table of the reference, and no draft. The card differs in where the weights came from."""
    files = [path.relative_to(reference) for path in reference.glob("results/**/*.parquet")]
    assert len(pd.read_parquet(reference / SCORES)) > 100
    for file in files:
        ours, theirs = (
            pd.read_parquet(top / file).drop(columns=["source", "revision"], errors="ignore")
            for top in (folder, reference)
        )
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-4, atol=1e-4, obj=str(file))
    assert not list(folder.glob("results/**/.*.partial"))


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return value
