"""What jobs ask SLURM for."""

import pytest
from plmcircuits.planning import costs, slurm
from plmcircuits.planning.config import load_config
from plmcircuits.planning.study import Study

JOB = {"task": "approximate", "counterfactual": "blosum100", "seed": "42"}


@pytest.fixture
def estimates(tmp_path):
    return lambda **config: costs.Costs(Study(load_config(config, tmp_path / "none.yaml")))


def request(study, rule, attempt=1):
    resources = slurm.resources(rule, study, on_cluster=False)
    sized = {name: resources.pop(name)(JOB, attempt) for name in ("mem_mb", "runtime")}
    return sized | {name: find(JOB) for name, find in resources.items()}


def test_memory_and_time_follow_the_model_the_work_and_the_attempt(estimates):
    small, large = (estimates(preset="full", device="cpu", models=[name]) for name in ("esm2_8m", "esm2_650m"))
    first = request(small, "score_components")
    assert request(large, "score_components")["mem_mb"] > first["mem_mb"] + 2 * 2600  # twice its weights in float32
    assert request(large, "score_components")["runtime"] > 10 * first["runtime"]
    assert request(estimates(preset="demo", device="cpu"), "score_components")["runtime"] < first["runtime"]
    third = request(small, "score_components", attempt=3)
    assert (third["mem_mb"], third["runtime"]) == (4 * first["mem_mb"], 4 * first["runtime"])
    assert request(large, "score_components", attempt=9)["runtime"] == 1440


def test_a_local_folder_is_sized_from_its_own_config(estimates, checkpoint):
    tiny = estimates(models=[str(checkpoint("esm2")[0])]).of("score_components", JOB)
    assert tiny.gpu_mb < estimates().of("score_components", JOB).gpu_mb / 5


def test_one_section_of_the_config_places_every_job(estimates):
    site = {"account": "lab", "partition": "short", "gpu_partition": "fast", "gpu_type": "a100"}
    keys = ("slurm_account", "slurm_partition", "gpu", "gpu_model")

    def place(rule, **config):
        return [request(estimates(cluster=site, **config), rule)[key] for key in keys]

    assert place("score_components") == ["lab", "fast", 1, "a100"]
    assert place("build_pool") == place("score_components", device="cpu") == ["lab", "short", None, None]


def test_only_jobs_that_are_small_in_this_study_stay_on_the_login_node(estimates):
    demo, paper = estimates(), estimates(preset="paper")
    assert slurm.is_tiny("draw_pairs", paper) and slurm.is_tiny("find_consensus", demo)
    assert not slurm.is_tiny("find_consensus", paper) and not slurm.is_tiny("draw_examples", demo)


@pytest.mark.parametrize(("rule", "gpu"), [("score_components", 1), ("draw_pairs", None)])
def test_a_rule_without_an_estimate_gets_a_default_and_goes_to_a_node(estimates, monkeypatch, rule, gpu):
    monkeypatch.delitem(costs.FORWARDS if gpu else costs.CHORES, rule)
    assert request(estimates(), rule)["gpu"] == gpu and not slurm.is_tiny(rule, estimates())
