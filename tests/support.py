"""What tests share besides fixtures: paths, small random checkpoints, and the commands as a user runs them."""

import io
import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import yaml
from plmcircuits.amino_acids import STANDARD
from plmcircuits.sequences.counterfactuals import make_pair
from plmcircuits.sequences.synthetic import plant

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests/data"
REFERENCE = DATA / "reference"
BIN = Path(sys.executable).parent


def cli(*arguments, cwd=None, status=0, env=None, program=BIN / "plmcircuits"):
    command = [program, *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=os.environ | (env or {}))
    assert result.returncode == status, result.stdout[-2000:] + result.stderr[-5000:]
    assert "Traceback" not in result.stderr, result.stderr[-5000:]
    return result


def tsv(text):
    return pd.read_csv(io.StringIO(text), sep="\t", keep_default_na=False)


def run_study(folder, *arguments, status=0, **config):
    """`plmcircuits run` in the folder, after writing its config.yaml if any keys are given."""
    folder.mkdir(parents=True, exist_ok=True)
    if config:
        (folder / "config.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(config, default=str))))
    return cli("run", *arguments, cwd=folder, status=status)


def planned_jobs(result):
    """The jobs of a dry run, counted by rule."""
    return Counter(re.findall(r"^(?:local)?rule (\w+):", result.stdout + result.stderr, re.MULTILINE))


def query(folder, sql):
    with duckdb.connect(folder / "results/results.duckdb", read_only=True) as database:
        return database.sql(sql).df()


def random_sequence(length, seed):
    return "".join(np.random.default_rng(seed).choice(list(STANDARD), length))


def repeat_pairs(lengths, seed=0, unit=8, counterfactual="blosum100"):
    rng = np.random.default_rng(seed)
    repeats = [plant(f"p{i}", length, unit, 3, 1, True, rng) for i, length in enumerate(lengths)]
    return [make_pair(r, r.starts[1] + unit // 2, counterfactual, seed) for r in repeats]


def write_pairs(path, pairs):
    from plmcircuits.files.pairs import cells

    pd.DataFrame(map(cells, pairs)).to_csv(path, sep="\t", index=False)
    return path


def save_random_checkpoint(family, folder, seed=0, layers=3, heads=4, width=32):
    """A small model built by the upstream package, with no gain at 1 and no bias at 0 to hide a mistake."""
    import torch

    torch.manual_seed(seed)
    if family == "esm2":
        from transformers import EsmConfig, EsmForMaskedLM

        sizes = {"hidden_size": width, "num_hidden_layers": layers, "num_attention_heads": heads}
        tokens = {"vocab_size": 33, "pad_token_id": 1, "mask_token_id": 32, "token_dropout": True}
        config = EsmConfig(
            **sizes, **tokens, intermediate_size=2 * width, position_embedding_type="rotary", layer_norm_eps=1e-5
        )
        model = EsmForMaskedLM(config)
    elif family == "esmc":
        from esm.models.esmc.config import EsmcConfig
        from esm.models.esmc.model import EsmcForMaskedLM

        model = EsmcForMaskedLM(EsmcConfig(hidden_size=width, num_attention_heads=heads, num_hidden_layers=layers))
    else:
        from plmcircuits.models.esm3 import build

        model = build(width, heads, 4, layers)
    with torch.no_grad():
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter.add_(0.2 * torch.randn_like(parameter))
            else:
                parameter.normal_(std=parameter.shape[1] ** -0.5)
        if family == "esmc":
            model.lm_head[-1].bias[4:24] += 3  # so that it predicts amino acids, and is right by chance
    folder.mkdir(parents=True, exist_ok=True)
    if family == "esm3":
        torch.save(model.state_dict(), folder / "weights.pth")
        (folder / "config.json").write_text(json.dumps({"n_heads": heads}))
    else:
        model.save_pretrained(folder)
    return model.eval()
