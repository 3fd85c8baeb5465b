"""A study of text, protein and contrast tables on small random models, and the commands."""

import json

import numpy as np
import pandas as pd
import plmcircuits
import pytest
from plmcircuits.planning.config import load_config
from plmcircuits.planning.study import Study
from plmcircuits.report import html
from plmcircuits.report.results import Results
from plmcircuits.store import database, tables
from plmcircuits.store.schema import declared
from support import cli, planned_jobs, query, repeat_pairs, run_study, tsv, write_pairs

pytestmark = pytest.mark.slow


def build_database(folder):
    """Of the probes' tables and what they rest on, without the rest of the study."""
    settings = Study(load_config({}, folder / "config.yaml")).portable_settings()
    with tables.writer(folder / "results/settings.parquet", declared()["settings"], {}) as append:
        append({"setting": name, "value": json.dumps(value)} for name, value in settings.items())
    files = [file for file in folder.glob("results/**/*.parquet") if "work" not in file.relative_to(folder).parts]
    database.build(folder / "results/results.duckdb", files)


@pytest.fixture(scope="module")
def protein_table(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("tables") / "proteins.tsv"
    alphabets = {"basic": "KRHGSQPY", "greasy": "LIVFAMWC"}
    rows = [(label, "".join(rng.choice(list(letters), 50))) for label, letters in alphabets.items() for _ in range(15)]
    table = pd.DataFrame(rows, columns=["label", "sequence"]).assign(group=range(30))
    table.to_csv(path, sep="\t", index=False)
    return path


@pytest.fixture(scope="module")
def study(tmp_path_factory, checkpoint, llama, text_table, protein_table):
    """The random encoder solves no repeat, so the bridge meets an empty pool."""
    folder = tmp_path_factory.mktemp("study")
    run_study(
        folder,
        "probes",
        "--cores=1",
        preset="smoke",
        models=[checkpoint("esm2")[0]],
        seeds=[7],
        tasks=["synthetic"],
        accuracy_tasks=[],
        probes={"max_per_class": None},
        probe_sets={
            "mine": {"table": protein_table, "steer_to": ["basic", "W"]},
            "words": {"table": text_table, "model": llama[0], "template": "$ {}", "steer_to": ["=Signs<b>"]},
        },
        probe_contrasts={"france_italy": {"model": llama[0]}},
    )
    build_database(folder)
    return folder


def test_a_saved_probe_labels_items_as_the_study_reported(study, llama, tmp_path):
    items = query(study, "FROM probe_predictions JOIN probe_items USING (dataset, item, label) WHERE dataset = 'words'")
    items[["content"]].rename(columns={"content": "text"}).to_csv(tmp_path / "new.csv", index=False)
    labels = plmcircuits.label(
        tmp_path / "new.csv", llama[0], study / "results/probes/tiny_llama/words/seed7.safetensors"
    )
    assert labels["label"].tolist() == items["predicted"].tolist() and set(items["split"]) == {"test"}
    assert labels["probability"].tolist() == pytest.approx(items["probabilities"].map(max).tolist(), abs=1e-4)
    reported = "dataset = 'words' AND method = 'head2feat' AND split = 'test' AND metric = 'accuracy'"
    value = query(study, f"FROM probe_metrics WHERE {reported}")["value"].item()
    assert value == pytest.approx((labels["label"] == items["label"]).mean())


def test_each_kind_of_data_gets_its_own_baseline(study):
    rows = query(study, "FROM probe_metrics WHERE split = 'test' AND metric = 'accuracy' AND NOT shuffled")
    accuracy = rows.set_index(["dataset", "method"])["value"]
    assert set(accuracy["mine"].index) ^ set(accuracy["words"].index) == {"composition", "prompted"}
    assert accuracy["mine", "composition"] == accuracy["mine", "linear"] == accuracy["words", "linear"] == 1
    assert accuracy["mine", "majority"] == 0.5


def test_steerings_effect_counts_the_stored_replies_of_separate_prompts(study):
    counted = query(
        study,
        """SELECT any_value(effect) AS effect, count(*) FILTER (judged = target) / count(*) AS share
           FROM steering JOIN steering_replies USING (dataset, target, method, control, strength, split)
           GROUP BY method, control, strength, split""",
    )
    assert len(counted) == 14 and counted["effect"].tolist() == pytest.approx(counted["share"].tolist())
    assert (query(study, "FROM steering_replies").groupby("prompt")["split"].nunique() == 1).all()


def test_the_report_states_an_empty_pool_and_keeps_labels_as_text(study, tmp_path, monkeypatch):
    own = [section for section in html.SECTIONS if section.id in ("probes", "contrasts", "steering", "bridge")]
    monkeypatch.setattr(html, "SECTIONS", own)
    with database.connect(study / "results/results.duckdb") as connection:
        page = html.render(Results(connection), tmp_path / "figures")
    [obstacle] = query(study, "FROM pools WHERE counterfactual = 'blosum100'")["obstacle"]
    assert query(study, "FROM bridge")["obstacle"].tolist() == [obstacle] and "Nothing to compare" in page
    assert "=Signs&lt;b&gt;" in page and "Signs<b>" not in page
    assert 'id="contrast_tiny_llama_france_italy"' in page and 'id="steering_tiny_esm2_mine"' in page


def test_a_change_to_the_fit_pools_nothing_again(study):
    jobs = planned_jobs(run_study(study, "-n", "probes", "--config", "probes={search_seeds: 0}"))
    assert jobs == {"fit_probes": 2, "probes": 1}


def test_own_pairs_get_no_bridge_and_no_embedded_set(tmp_path):
    pairs = write_pairs(tmp_path / "pairs.tsv", repeat_pairs([30] * 8))
    assert set(planned_jobs(run_study(tmp_path, "-n", "probes", pairs=pairs))) <= {"probes"}


def test_the_commands_fit_save_and_label_with_the_same_model_only(checkpoint, protein_table, tmp_path):
    model, saved = ("--model", checkpoint("esm2")[0]), tmp_path / "probe.safetensors"
    result = tsv(cli("probe", protein_table, *model, "--method", "ipa", "--save", saved).stdout)
    assert list(result.columns) == ["metric", "value"]
    assert result.set_index("metric")["value"][["accuracy", "items"]].tolist() == [1, 12]
    (tmp_path / "new.csv").write_text("id,sequence\nx,kkrrhggsqpykrhg\ny,LLIVVFAMWCLIVFA\n")
    labels = tsv(cli("label", tmp_path / "new.csv", *model, "--probe", saved).stdout)
    assert labels[["id", "label"]].to_numpy().tolist() == [["x", "basic"], ["y", "greasy"]]
    with pytest.raises(plmcircuits.InputError, match="Name the model tiny_esm2"):
        plmcircuits.label(tmp_path / "new.csv", checkpoint("esmc")[0], saved)
