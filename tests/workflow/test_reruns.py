"""Each kind of change reruns exactly the jobs that depend on it. tests/cluster does the same for the image."""

import os
import shutil
import time

import pytest
from safetensors.torch import load_file, save_file
from studies import CONSENSUS, SCORES, configure, copy_checkout, edit, from_rule, jobs_in, planned
from support import cli

pytestmark = pytest.mark.slow


def scramble_mtimes(folder):
    """The worst order that a copy could leave: whatever was written first is now the newest."""
    files = sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: -path.stat().st_mtime_ns)
    start = time.time() - 2 * len(files)
    for rank, path in enumerate(files):
        os.utime(path, (start + 2 * rank, start + 2 * rank))


def keeping_mtime(path, change):
    before = path.stat()
    change(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("keys", "first"),
    [
        ({"consensus": {"share": 0.5}}, "find_consensus"),
        ({"target_faithfulness": 0.7}, "search_circuit"),
        ({"attribution": {"steps": 3}}, "score_components"),
        ({"splits": {"size": 9}}, "draw_pairs"),
    ],
)
def test_a_setting_reruns_its_rule_and_what_follows(study, keys, first):
    configure(study, **keys)
    assert planned(study) == from_rule(first)


def test_field_report_20_cores_and_settings_that_shape_no_result_here_rerun_nothing(study):
    configure(study, search={"edge_target": 0.5}, cluster={"partition": "long", "memory_factor": 3})
    assert planned(study, "--cores", "7") == []


def test_field_report_20_a_new_seed_runs_that_seed_and_the_summary(study):
    configure(study, seeds=[1, 2, 3])
    assert planned(study) == from_rule("draw_pairs", seeds=[3])


@pytest.mark.parametrize("with_metadata", [True, False])
def test_a_dropped_seed_reruns_the_summary_alone(study, with_metadata):
    if not with_metadata:
        shutil.rmtree(study / ".snakemake")
    configure(study, seeds=[2])
    assert planned(study) == ["find_consensus"]


def test_field_report_20_weights_replaced_in_place_rerun_everything(study):
    def change(path):
        weights = {name: tensor.clone() for name, tensor in load_file(path).items()}
        weights["lm_head.bias"] += 1
        save_file(weights, path, {"format": "pt"})

    keeping_mtime(study / "weights/esm2_8m/model.safetensors", change)
    assert planned(study) == from_rule("convert_model")


def test_an_inputs_content_counts_and_its_name_and_mtime_do_not(study, tmp_path):
    moved = shutil.move(study / "pairs.tsv", tmp_path / "renamed.tsv")
    configure(study, pairs=str(moved))
    moved.touch()
    assert planned(study) == []
    keeping_mtime(moved, lambda path: path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1])))
    assert planned(study) == from_rule("screen_pairs")


def test_code_counts_through_imports_and_comments_and_docstrings_do_not(study, tmp_path):
    env = copy_checkout(tmp_path / "reinstalled")
    package = tmp_path / "reinstalled/workflow_scripts/plmcircuits"
    edit(package / "models/encoder.py", '"""', '# A comment.\n\n"""Another docstring. ')
    edit(tmp_path / "reinstalled/rules/circuits.smk", '    """', '    """Another docstring. ')
    with (package / "report/html.py").open("a") as file:
        file.write("UNUSED_BY_THESE_JOBS = 1\n")
    assert planned(study, env=env) == []
    for module, first in (("circuits/search.py", "search_circuit"), ("models/encoder.py", "convert_model")):
        with (package / module).open("a") as file:
            file.write("CHANGED = 1\n")
        assert planned(study, env=env) == from_rule(first)
    assert planned(study) == []


@pytest.mark.parametrize("with_metadata", [True, False])
def test_a_copy_with_new_mtimes_reruns_only_what_it_would_have_rerun_at_home(study, with_metadata):
    if not with_metadata:
        shutil.rmtree(study / ".snakemake")
    scramble_mtimes(study)
    assert planned(study) == []
    configure(study, target_faithfulness=0.7)
    assert planned(study) == from_rule("search_circuit")


def test_stale_work_stays_stale_when_mtimes_say_otherwise(study):
    configure(study, splits={"size": 7})
    result = cli("run", "results/pairs/esm2_8m/pairs/given/seed1.parquet", cwd=study)
    assert jobs_in(result.stdout + result.stderr) == ["draw_pairs 1"]
    shutil.rmtree(study / ".snakemake")
    scramble_mtimes(study)
    assert planned(study, target=SCORES) == ["score_components 1"]


def test_a_return_to_earlier_settings_is_a_change_too(study):
    configure(study, consensus={"share": 0.5})
    cli("run", CONSENSUS, cwd=study)
    assert planned(study) == []
    shutil.rmtree(study / ".snakemake")
    configure(study, consensus={})
    assert planned(study) == ["find_consensus"]
