"""The paper's preset and its RADAR route. The published weights are gated, so small random ones stand in."""

import sys

import pandas as pd
import pytest
from support import DATA, planned_jobs, query, run_study

pytestmark = pytest.mark.slow

SAMPLE = DATA / "radar_sample.txt"
STAND_IN = f"""#!{sys.executable}
import sys
assert sys.argv[1:3] == ["--random-seed=42", "-a"] and "XXXX" in open(sys.argv[3]).read()
print(open({str(SAMPLE)!r}).read())
"""


def test_the_preset_plans_both_published_models(tmp_path):
    (tmp_path / "uniref50.fasta").write_text(">UniRef50_P1 x\nMKTAYIAK\n")
    result = run_study(tmp_path, "-n", "--config", "preset=paper", "proteins=uniref50.fasta")
    jobs = planned_jobs(result)
    assert (jobs["convert_model"], jobs["score_components"], jobs["match_concepts"]) == (2, 2 * 3 * 4 * 5, 2)
    assert "esm3_open" in result.stdout and "esmc_600m" in result.stdout


def test_its_rules_run_on_random_esm3_and_esmc(tmp_path, checkpoint):
    """A random model shows no effect, so the filters that would rightly end the study are opened."""
    run_study(
        tmp_path,
        preset="paper",
        models=[checkpoint(family)[0] for family in ("esm3", "esmc")],
        seeds=[1],
        tasks=["approximate"],
        accuracy_tasks=[],
        scan={"max_length": 130, "shards": 1},
        repeats={"balance_identity": False},
        screen={"shards": 1, "min_accuracy": 0},
        pool={"require_flip": False},
        controls={"min_gap": -100},
        search={"node_step": 4},
        compare={"counterfactuals": []},
        concepts={"min_tokens": 4},
    )
    for table in (
        "accuracy",
        "flip_rates",
        "edge_scores",
        "comparisons",
        "head_features",
        "neuron_concepts",
        "logit_lens",
    ):
        assert query(tmp_path, f"SELECT count(DISTINCT model) FROM {table}").iloc[0, 0] == 2, table
    assert "pass" not in set(query(tmp_path, "FROM controls WHERE control = 'overall'")["verdict"])
    report = (tmp_path / "results/report.html").read_text()
    assert "<td>79.0</td><td>79.7</td>" in report and "departures from the paper" in report


def test_an_installed_radar_and_its_saved_output_give_the_stored_families(tmp_path):
    """RADAR does not install from a package index, so a stand-in replays its real output."""
    ids = [line[1:] for line in SAMPLE.read_text().splitlines() if line.startswith(">")]
    proteins = pd.read_csv(DATA / "oracle_proteins.tsv.gz", sep="\t", index_col="id").loc[ids]
    (tmp_path / "p.fasta").write_text("".join(f">{name}\n{sequence}\n" for name, sequence in proteins.sequence.items()))
    (program := tmp_path / "radar.py").write_text(STAND_IN)
    program.chmod(0o755)
    stored = pd.read_csv(DATA / "oracle_families.tsv.gz", sep="\t").query("id in @ids and kind == 'approximate'")
    expected = {f"{row.id}/{int(row.spans.split('-')[0]) + 1}" for row in stored.itertuples()}
    target, loose = "results/repeats/approximate.parquet", {"percentiles": [0, 100], "isolated": False}
    for route in ({"finder": "radar", "radar_program": program}, {"finder": SAMPLE}):
        run_study(tmp_path, target, preset="full", proteins="p.fasta", repeats=route | loose)
        assert set(pd.read_parquet(tmp_path / target)["entry"]) == expected != set()
    failed = run_study(tmp_path, target, status=1, proteins="p.fasta", repeats={"finder": "radar"})
    assert "RADAR is not installed" in failed.stderr
