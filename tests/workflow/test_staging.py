"""`init`, `check`, and the staging of weights."""

import os
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from plmcircuits.models.cache import checkpoint_folder
from plmcircuits.planning.config import load_config
from studies import CARD, SMALL, configure, planned
from support import BIN, REFERENCE, cli, query

pytestmark = pytest.mark.slow

ORIGIN = "results/work/checkpoints/esm2_8m/origin.json"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study").mkdir()
    configure(tmp_path / "study", **SMALL, pairs=str(REFERENCE / "pairs.tsv"))
    return tmp_path / "study"


@pytest.fixture
def offline(tmp_path):
    """The environment of a user with an empty home and no network."""
    home = tmp_path / "home"
    return {"HOME": str(home), "HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub"), "HF_HUB_OFFLINE": "1"}


def fill_cache(env):
    """Copy ESM-2 8M into the environment's hub cache, and return its weights there."""
    snapshot = checkpoint_folder("esm2_8m")
    repo = snapshot.parents[1]
    copy = shutil.copytree(repo, f"{env['HF_HUB_CACHE']}/{repo.name}", symlinks=True)
    return (Path(copy) / "snapshots" / snapshot.name / "model.safetensors").resolve()


def test_init_writes_the_defaults_and_the_profile_and_overwrites_nothing(tmp_path):
    cli("init", cwd=tmp_path)
    assert load_config({}, tmp_path / "config.yaml") == load_config({}, tmp_path / "none.yaml")
    assert "executor: slurm" in (tmp_path / "slurm/config.yaml").read_text()
    for name in ("config.yaml", "slurm/config.yaml"):
        (tmp_path / name).write_text("# mine")
    assert cli("init", cwd=tmp_path).stdout.count("Kept") == 2
    assert (tmp_path / "config.yaml").read_text() == (tmp_path / "slurm/config.yaml").read_text() == "# mine"


def test_check_counts_the_jobs_and_knows_their_memory_within_a_factor_of_two(smoke):
    text = cli("check", "--config", "device=cpu", cwd=smoke).stdout
    jobs = {path.read_bytes() for path in smoke.glob("results/records/**/*.json")}
    assert int(re.search(r"jobs +(\d+)", text)[1]) == len(jobs)
    peak = query(smoke, "SELECT max(peak_mb) AS mb FROM provenance WHERE device = 'cpu'")["mb"].item()
    assert 0.5 < 1000 * float(re.search(r"memory +about ([\d.]+) GB", text)[1]) / peak < 2


def test_check_names_bad_config_and_a_missing_apptainer(folder):
    assert "Did you mean 'seeds'" in cli("check", "--config", "seds=1", cwd=folder, status=2).stderr
    assert "key=value" in cli("check", "--config", "seeds", cwd=folder, status=2).stderr
    assert "Apptainer" in cli("check", "--profile", "slurm", cwd=folder, status=2, env={"PATH": str(BIN)}).stderr
    assert "neither a SIF" in cli("check", "--config", "image=config.yaml", cwd=folder, status=2).stderr


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_further_config_file_is_read_as_people_type_it_and_named_in_errors(folder, command):
    (folder / "more.yaml").write_text("seds: 3\n")
    assert "more.yaml: unknown key 'seds'" in cli(command, "--configfile", "more.yaml", cwd=folder, status=2).stderr
    (folder / "more.yaml").write_text("seeds: 3\n")
    result = cli(command, "--configfile", "more.yaml", *["-n"] * (command == "run"), cwd=folder)
    assert ("with 1 seed(s)" if command == "check" else "seed3.parquet") in result.stdout + result.stderr
    assert "the one seed 3" in result.stderr


def test_check_finds_a_text_models_truncated_weights(folder, checkpoint):
    model = shutil.copytree(checkpoint("esm2")[0], folder / "reader")  # judged without loading, so any weights serve
    configure(folder, probe_contrasts={"france_italy": {"model": "reader"}})
    os.truncate(model / "model.safetensors", 1000)
    assert "model.safetensors: missing, truncated" in cli("check", cwd=folder, status=2).stderr


@pytest.mark.parametrize("family", ["esm2", "esm3"])
def test_check_finds_truncated_and_missing_weights_in_a_folder(folder, checkpoint, family):
    model = shutil.copytree(checkpoint(family)[0], folder / "model")
    [weights] = [file for file in model.iterdir() if file.suffix != ".json"]
    os.truncate(weights, weights.stat().st_size - 100)
    assert (
        f"{weights.name}: missing, truncated" in cli("check", "--config", "models=model", cwd=folder, status=2).stderr
    )
    weights.unlink()
    assert "model: " in cli("check", "--config", "models=model", cwd=folder, status=2).stderr


def test_check_finds_gated_weights(folder, offline):
    class GatedHub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(403)
            self.send_header("X-Error-Code", "GatedRepo")
            self.end_headers()

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), GatedHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = offline | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        message = cli("check", "--config", "models=esm3_open", cwd=folder, status=2, env=env).stderr
        hub.shutdown()
    assert "gated" in message and "hf auth login" in message


def test_field_report_15_staged_weights_need_no_network_or_cache_and_unstaged_ones_fail_at_once(folder, offline):
    assert "not in the local cache" in cli("check", cwd=folder, status=2, env=offline).stderr
    assert "not in the local cache" in cli("run", CARD, cwd=folder, status=1, env=offline).stderr
    cli("run", ORIGIN, cwd=folder)
    cli("run", CARD, cwd=folder, env=offline)
    assert (folder / CARD).exists()


def test_field_report_16_five_seeds_share_one_download_and_a_warm_cache_is_only_read(folder, offline, tmp_path):
    configure(folder, seeds=[1, 2, 3, 4, 5])
    jobs = planned(folder, env=offline)
    assert (jobs.count("fetch_model"), jobs.count("convert_model")) == (1, 1) and "score_components 5" in jobs
    fill_cache(offline)
    before = {path: path.lstat().st_ctime_ns for path in (tmp_path / "home/hub").rglob("*")}
    cli("run", ORIGIN, cwd=folder, env=offline)
    assert before == {path: path.lstat().st_ctime_ns for path in (tmp_path / "home/hub").rglob("*")}


def test_field_report_16_a_truncated_download_is_never_staged(folder, offline):
    os.truncate(fill_cache(offline), 10**6)
    assert "truncated" in cli("check", cwd=folder, status=2, env=offline).stderr
    assert "truncated" in cli("run", ORIGIN, cwd=folder, status=1, env=offline).stderr
    assert not [path for path in folder.glob("results/work/**/*") if path.is_file()]
