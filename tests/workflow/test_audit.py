"""The audit, the replay and the RO-Crate."""

import hashlib
import json
import os
import shutil
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from plmcircuits.planning.study import EMBEDDED_PROTEINS
from plmcircuits.provenance.replay import table_difference
from plmcircuits.store.records import seal
from rocrate.rocrate import ROCrate
from studies import CONSENSUS, EFFECTS, SCORES, configure, copy_checkout, edit
from support import cli, query

pytestmark = pytest.mark.slow

SMOKE_SCORES = "results/node_scores/esm2_8m/approximate/blosum100/seed42.parquet"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def record_of(folder, output):
    return folder / f"results/records/{output.removeprefix('results/')}.json"


def problems(folder, *arguments, env=None):
    lines = cli("audit", *arguments, cwd=folder, status=1, env=env).stdout.splitlines()
    return {tuple(line.split("\t")[:2]) for line in lines if "\t" in line}


def flip_a_byte(path):
    """Size and mtime stay as they were."""
    before, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_moved_study_passes_and_is_judged_by_the_config_that_it_recorded(study):
    configure(study, target_faithfulness=0.5, pairs="gone.tsv")
    assert "nothing is altered, missing or stale" in cli("audit", cwd=study).stdout


def test_a_flipped_byte_is_caught(study):
    flip_a_byte(study / SCORES)
    assert problems(study) == problems(study, CONSENSUS) == {("altered", SCORES)}
    cli("audit", EFFECTS, cwd=study)  # it was not made from the altered file


def test_a_deleted_file_and_a_deleted_record_are_caught(study):
    (study / EFFECTS).unlink()
    record_of(study, SCORES).unlink()
    assert problems(study) == {("missing", EFFECTS), ("missing", str(record_of(study, SCORES).relative_to(study)))}


@pytest.mark.parametrize(("old", "new"), [('"steps": 5', '"steps": 50'), ("{", "")])
def test_an_edited_record_is_caught(study, old, new):
    edit(record_of(study, SCORES), old, new)
    assert problems(study) == {("altered", str(record_of(study, SCORES).relative_to(study)))}


def test_a_record_that_was_edited_and_sealed_anew_is_caught_by_the_provenance_table(smoke, tmp_path):
    folder = shutil.copytree(smoke, tmp_path / "study")
    file = record_of(folder, SMOKE_SCORES)
    record = json.loads(file.read_text()) | {"device": "another"}
    file.write_text(json.dumps(record | {"seal": seal(record)}))
    assert problems(folder) == {("altered", str(file.relative_to(folder)))}


def test_changed_code_makes_its_outputs_stale(study, tmp_path):
    env = copy_checkout(tmp_path / "source")
    module = tmp_path / "source/workflow_scripts/plmcircuits/stages/find_consensus.py"
    edit(module, '"""', '# A comment.\n"""')
    cli("audit", cwd=study, env=env)
    module.write_text(module.read_text() + "CHANGED = 1\n")
    assert problems(study, env=env) == {("stale", CONSENSUS)}


@pytest.mark.parametrize("file", ["results/work/weights/esm2_8m.safetensors", "weights/esm2_8m/model.safetensors"])
def test_swapped_weights_are_caught(study, checkpoint, file):
    shutil.copy(checkpoint("esm2")[0] / "model.safetensors", study / file)
    assert ("altered", file.removesuffix("/model.safetensors")) in problems(study)


def test_results_that_a_partial_run_left_behind_are_stale(study):
    configure(study, splits={"size": 7})
    cli("run", CONSENSUS, "--until", "draw_pairs", cwd=study)
    assert ("stale", SCORES) in problems(study, CONSENSUS)


def test_one_result_is_explained_back_to_the_fasta_and_the_weights(smoke):
    text = cli("audit", smoke / SMOKE_SCORES, cwd=smoke).stdout
    assert text.startswith("score_components") and "seed=42" in text and "steps=5" in text
    assert f"default_proteins.fasta.gz  {sha256(EMBEDDED_PROTEINS)}" in text
    assert f"weights={sha256(smoke / 'results/work/weights/esm2_8m.safetensors')}" in text
    assert "facebook/esm2_t6_8M_UR50D" in text and "search_circuit" not in text


def test_bad_requests_get_one_message(study, tmp_path):
    for folder, arguments in ((tmp_path, []), (study, ["pairs.tsv"]), (study, ["--replay"])):
        assert cli("audit", *arguments, cwd=folder, status=2).stderr.count("\n") == 1


def test_the_provenance_table_describes_the_files(smoke):
    rows = query(smoke, "FROM provenance").set_index("path")
    assert all(sha256(smoke / path) == digest for path, digest in rows["sha256"].items() if (smoke / path).is_file())
    row = rows.loc[SMOKE_SCORES]
    assert (row["seed"], row["dtype"], json.loads(row["settings"])["steps"]) == (42, "float32", 5)
    assert row["weights"] == rows.loc["results/work/weights/esm2_8m.safetensors", "sha256"]
    assert row["seconds"] > 0 and row["device"] and "torch" in json.loads(row["packages"])


def test_a_replay_gives_the_stored_result_and_changes_nothing(study):
    before = {path: path.stat().st_mtime_ns for path in study.glob("results/*/**/*.parquet*")}
    assert f"identical\t{SCORES}" in cli("audit", SCORES, "--replay", cwd=study).stdout
    assert before == {path: path.stat().st_mtime_ns for path in study.glob("results/*/**/*.parquet*")}


@pytest.mark.parametrize(("factor", "verdict"), [(1 + 1e-5, "equal"), (1.01, "differs")])
def test_a_replay_compares_floats_within_a_tolerance(study, factor, verdict):
    table = pq.ParquetFile(study / CONSENSUS).read()
    index = next(i for i, field in enumerate(table.schema) if field.type == pa.float64())
    scaled = pa.array(table[index].to_numpy() * factor)
    pq.write_table(table.set_column(index, table.schema.field(index), scaled), study / CONSENSUS)
    assert problems(study, CONSENSUS, "--replay") == {("altered", CONSENSUS), (verdict, CONSENSUS)}


def test_only_floats_get_a_tolerance():
    stored = {"name": ["a", "b"], "size": [10**6, 1], "score": [1.0, None], "curve": [[1.0, 2.0], [3.0]]}
    changes = [{"name": ["a", "c"]}, {"size": [10**6 + 1, 1]}, {"score": [1.0, 0.0]}, {"curve": [[1.0, 2.0], [3.1]]}]
    assert all(table_difference(pa.table(stored), pa.table(stored | change), 1e-3) for change in changes)
    assert not table_difference(pa.table(stored), pa.table(stored | {"curve": [[1.0, 2.0001], [3.0]]}), 1e-3)


@pytest.mark.parametrize("name", ["crate", "crate.zip"])
def test_rocrate_opens_the_export_and_finds_each_files_job(smoke, tmp_path, name):
    cli("audit", "--crate", tmp_path / name, cwd=smoke)
    assert zipfile.is_zipfile(tmp_path / name) == name.endswith(".zip")
    crate = ROCrate(tmp_path / name)
    scores = crate.get(SMOKE_SCORES)
    assert scores["sha256"] == sha256(scores.source) == sha256(smoke / SMOKE_SCORES)
    [job] = [action for action in crate.get_by_type("CreateAction") if scores in action["result"]]
    assert crate.get(SMOKE_SCORES.replace("node_scores", "pairs")) in job["object"]
    assert job["instrument"] == crate.mainEntity and crate.get("results/report.html")
    assert "exists already" in cli("audit", "--crate", tmp_path / name, cwd=smoke, status=2).stderr


def test_a_study_that_fails_the_audit_is_not_exported(study, tmp_path):
    flip_a_byte(study / SCORES)
    cli("audit", "--crate", tmp_path / "crate", cwd=study, status=1)
    assert not (tmp_path / "crate").exists()
