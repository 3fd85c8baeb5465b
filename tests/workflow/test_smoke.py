"""The smoke study, read as a user reads it."""

import shutil

import pandas as pd
import plmcircuits
import pytest
from plmcircuits.store.codecs import read_split
from support import cli, planned_jobs, query, run_study, tsv

pytestmark = pytest.mark.slow


def test_each_chosen_node_circuit_is_the_smallest_tried_that_reaches_the_target(smoke):
    curves = query(smoke, "FROM faithfulness WHERE level = 'nodes' ORDER BY size").groupby(
        ["task", "counterfactual", "seed"]
    )
    assert {("synthetic", "blosum100", 42), ("approximate", "blosum100", 43)} <= set(curves.groups)
    for _, curve in curves:
        assert curve["faithfulness"].iloc[[0, -1]].tolist() == pytest.approx([0, 1], abs=1e-3)
        assert curve.query("chosen")["size"].item() == curve.query("faithfulness >= 0.85")["size"].min()


@pytest.mark.parametrize("level", ["nodes", "neurons", "edges"])
def test_the_reported_value_is_the_stored_circuits_on_the_test_pairs(smoke, esm2_8m, level):
    run = "task = 'approximate' AND counterfactual = 'blosum100' AND seed = 42"
    heads = "OR level = 'nodes' AND component LIKE 'a%'" * (level == "neurons")
    circuit = query(smoke, f"FROM circuits WHERE {run} AND (level = '{level}' {heads})")["component"]
    pairs = read_split(smoke / "results/pairs/esm2_8m/approximate/blosum100/seed42.parquet", "test")
    reported = query(smoke, f"FROM circuit_quality WHERE {run} AND level = '{level}'")["test"].item()
    assert plmcircuits.evaluate(pairs, esm2_8m, circuit)["faithfulness"] == pytest.approx(reported, abs=1e-4)


def test_pairs_are_one_based_and_no_protein_crosses_splits(smoke):
    pairs = query(smoke, "FROM pairs JOIN repeats USING (task, entry)")
    assert all(row.clean_sequence[row.position - 1] == row.answer for row in pairs.itertuples())
    assert (pairs.groupby(["task", "seed", "protein"])["split"].nunique() == 1).all()
    assert set(pairs["split"]) == {"discovery", "validation", "test"}


def test_the_funnel_accounts_for_every_entry(smoke):
    for _, steps in query(smoke, "FROM funnel ORDER BY step").groupby(["stage", "model", "task"]):
        assert steps["remaining"].iloc[0] - steps["dropped"].sum() == steps["remaining"].iloc[-1]
    assert query(smoke, "FROM funnel WHERE stage = 'proteins' AND step = 0")["remaining"].item() == 9833


def test_the_database_works_alone_in_another_folder_and_is_read_only(smoke, tmp_path):
    (tmp_path / "results").mkdir()
    shutil.copy(smoke / "results/results.duckdb", tmp_path / "results")
    rows = tsv(cli("sql", "SELECT count(*) AS n FROM node_scores", cwd=tmp_path).stdout)
    assert rows["n"].item() == len(pd.read_parquet(smoke / "results/node_scores")) > 0
    for bad in ("DROP TABLE circuits", "COPY circuits TO 'x.csv'", "SELEC 1", "SELECT 1; SELECT 2", ""):
        assert cli("sql", bad, cwd=tmp_path, status=2).stderr.count("\n") == 1
    assert not (tmp_path / "x.csv").exists()


def test_a_finished_study_has_nothing_to_rerun(smoke):
    assert not planned_jobs(run_study(smoke, "-n"))
