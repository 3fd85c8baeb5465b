"""Users' own checkpoints, whole and broken."""

import json
import os
import shutil
from types import SimpleNamespace

import plmcircuits
import pytest
import torch
from plmcircuits import InputError
from plmcircuits.models import hub
from plmcircuits.models.batches import make_batch
from plmcircuits.models.cache import checkpoint_folder
from plmcircuits.models.esm2 import load_upstream
from safetensors.torch import load_file, save_file
from support import repeat_pairs

PAIRS = repeat_pairs([30])


@pytest.fixture
def copy(checkpoint, tmp_path):
    return lambda family: shutil.copytree(checkpoint(family)[0], tmp_path / "my fine-tuned model")


def rewrite(folder, change):
    [file] = [*folder.glob("*.safetensors"), *folder.glob("*.pth")]
    state = (
        torch.load(file) if file.suffix == ".pth" else {key: value.clone() for key, value in load_file(file).items()}
    )
    change(
        state, [key for key, value in sorted(state.items()) if value.ndim == 2 and ("ffn" in key or ".1." in key)][-1]
    )
    torch.save(state, file) if file.suffix == ".pth" else save_file(state, file, {"format": "pt"})


@pytest.mark.parametrize("family", ["esm2", "esmc", "esm3"])
def test_field_report_12_a_fine_tuned_folder_loads_and_a_missing_key_is_named(copy, family):
    folder = copy(family)
    before = plmcircuits.attribute(PAIRS, folder)["score"]
    rewrite(folder, lambda state, key: state[key].mul_(1.5))
    assert (plmcircuits.attribute(PAIRS, folder)["score"] - before).abs().max() > 1e-4
    rewrite(folder, lambda state, key: state.pop(key))
    with pytest.raises(InputError, match=r"my fine-tuned model.*(lacks|[Mm]issing|incomplete).*(layer|block).*[Ss]ave"):
        plmcircuits.load_model(folder)


def test_field_report_12_gated_weights_get_the_cure(monkeypatch):
    def refuse(*_, **__):
        error = OSError()
        error.response = SimpleNamespace(status_code=401)
        raise error

    monkeypatch.setattr(hub, "snapshot_download", refuse)
    with pytest.raises(InputError, match=r"biohub/ESMC-600M.*gated.*hf auth login"):
        plmcircuits.load_model("esmc_600m")


def test_cut_off_weights_an_unknown_architecture_and_a_wrong_name(copy, tmp_path):
    folder = copy("esm2")
    os.truncate(folder / "model.safetensors", 5000)
    with pytest.raises(InputError, match=r"not a whole esm2 checkpoint.*download it again"):
        plmcircuits.load_model(folder)
    (folder / "config.json").write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(InputError, match="unknown architecture 'bert'"):
        plmcircuits.load_model(folder)
    with pytest.raises(InputError, match="Did you mean 'esm2_8m'"):
        plmcircuits.load_model("esm2-8m")


def test_a_variant_that_the_encoder_would_get_wrong_fails_the_logit_check(copy):
    config = copy("esm2") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"layer_norm_eps": 0.1}))
    with pytest.raises(InputError, match="logits differ from upstream's"):
        plmcircuits.load_model(config.parent)


@pytest.mark.parametrize(("family", "name"), [("esm2", "pytorch_model.bin"), ("esm3", "weights.pth")])
def test_loading_never_runs_a_checkpoints_code(copy, tmp_path, family, name):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    folder = copy(family)
    (folder / "model.safetensors").unlink(missing_ok=True)
    torch.save({"weight": Trap()}, folder / name)
    with pytest.raises(InputError, match="could run code"):
        plmcircuits.load_model(folder)
    assert not (tmp_path / "ran").exists()


def test_nor_kernels_from_the_hub(checkpoint):
    assert not load_upstream(checkpoint("esm2")[0]).use_kernels


@pytest.mark.parametrize("unit", [1, 19])
@torch.no_grad()
def test_field_report_07_the_paths_ends_are_the_plain_runs_with_1_and_20_masks(esm2_8m, unit):
    batch, upstream = (
        make_batch(esm2_8m, repeat_pairs([50], unit=unit, counterfactual="mask100")),
        load_upstream(checkpoint_folder("esm2_8m")),
    )
    assert ((batch.clean == 32).sum(), (batch.corrupt == 32).sum()) == (1, unit + 1)
    for share, tokens in ((1, batch.clean), (0, batch.corrupt)):
        point = torch.lerp(esm2_8m.embed(batch.corrupt), esm2_8m.embed(batch.clean), share)
        torch.testing.assert_close(
            esm2_8m.run(point, batch.frame), batch.frame.pick(upstream(tokens).logits), atol=1e-3, rtol=0
        )
