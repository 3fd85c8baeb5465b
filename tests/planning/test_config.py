import re

import pytest
import yaml
from plmcircuits.errors import InputError
from plmcircuits.planning.config import load_config
from plmcircuits.planning.study import Study
from plmcircuits.planning.template import config_text
from support import run_study


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **overrides):
        (tmp_path / "config.yaml").write_bytes(text.encode(encoding))
        return Study(load_config(overrides, tmp_path / "config.yaml")).config

    return load


def test_own_keys_override_the_preset_which_overrides_the_defaults(load):
    assert load("")["seeds"] == [42, 43, 44, 45, 46]
    assert load("preset: demo", preset="smoke")["seeds"] == [42, 43]
    config = load("seeds: [7]\nscan: {min_length: 20}", preset="smoke", scan={"shards": "3"})
    assert (config["seeds"], *map(config["scan"].get, ["min_length", "max_length", "shards"])) == ([7], 20, 90, 3)


def test_the_template_with_every_key_switched_on_gives_the_defaults(load):
    text = re.sub(r"^# (?= *\w+:)", "", config_text(), flags=re.MULTILINE)
    assert "seeds" in yaml.safe_load(text)
    assert load(text, preset="full") == load("preset: full")


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("seeds: 3", "seeds", [3]),
        ("seeds: 1, 2 3", "seeds", [1, 2, 3]),
        ("seeds: ['1', 2.0]", "seeds", [1, 2]),
        ("models: esm2_35m", "models", ["esm2_35m"]),
        ("models: esm2_8m, esm2_35m", "models", ["esm2_8m", "esm2_35m"]),
        ("target_faithfulness: 90%", "target_faithfulness", 0.9),
        ("target_faithfulness: 9e-1", "target_faithfulness", 0.9),
        ("device: CPU", "device", "cpu"),
        ("preset: “smoke”", "preset", "smoke"),
        ("pairs:", "pairs", None),
        ("attribution:\n\tsteps: 7\r\n", "attribution", {"steps": 7}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_values_are_read_as_people_type_them(load, text, key, value, encoding):
    assert load(text, encoding)[key] == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "target_faithfullness: 0.9",
            "config.yaml: unknown key 'target_faithfullness'. Did you mean 'target_faithfulness'",
        ),
        ("scan: {max_lenght: 9}", "'scan.max_lenght'. Did you mean 'max_length'"),
        ("steps: 9", "Did you mean attribution.steps"),
        ("preset: smok", "Did you mean 'smoke'"),
        ("tasks: [aproximate]", "Did you mean 'approximate'"),
        ("seeds: [1, 1]", "lists 1 twice"),
        ("seeds: [1]\nseeds: [2]", "line 2: 'seeds' is set twice"),
        ("seeds: []", "seeds"),
        ("seeds: [a]", "seeds: 'a' is not of type 'integer'"),
        ("target_faithfulness: 85", "greater than the maximum"),
        ("seeds: [1", "line 1"),
        ("seeds:3", "space after the colon"),
        ("format_version: 2", "format_version"),
    ],
)
def test_a_bad_config_is_refused_with_its_cure(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text)


def test_the_workflow_refuses_a_misspelt_key_in_one_line(tmp_path):
    result = run_study(tmp_path, "-n", "--config", "seed=3", status=2)
    assert result.stderr.splitlines()[-1] == "error: --config: unknown key 'seed'. Did you mean 'seeds'?"
