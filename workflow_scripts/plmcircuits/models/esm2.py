"""ESM-2 checkpoints, read through `transformers`."""

from pathlib import Path

import torch
from transformers import EsmForMaskedLM
from transformers.utils import logging

from plmcircuits.errors import InputError
from plmcircuits.models import folding
from plmcircuits.models.folding import Conversion, affine, after_norm, stored
from plmcircuits.models.tokens import FIRST_LETTER, LETTERS, PAD


def load_upstream(folder: Path) -> EsmForMaskedLM:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    # transformers would otherwise fetch kernels from the hub and run them.
    no_code = {"weights_only": True, "local_files_only": True, "use_kernels": False}
    model, loading = EsmForMaskedLM.from_pretrained(folder, dtype=torch.float32, output_loading_info=True, **no_code)
    # transformers fills a missing weight with random numbers, and says so only in its log.
    if missing := sorted(key for key in loading["missing_keys"] if "contact_head" not in key and "inv_freq" not in key):
        raise InputError(
            f"{folder}: the checkpoint lacks {len(missing)} weight(s), such as {missing[0]}. Save the whole model "
            "from EsmForMaskedLM, with its language-model head and any adapters merged."
        )
    return model.eval()


def convert(folder: Path) -> Conversion:
    model = load_upstream(folder)
    config, state = model.config, model.state_dict()
    if config.position_embedding_type != "rotary" or config.emb_layer_norm_before:
        raise InputError(f"{folder}: this is ESM-1, which has no rotary positions. Use ESM-2, ESM-C or ESM-3.")
    vocabulary = folder / "vocab.txt"
    if vocabulary.exists() and vocabulary.read_text().split()[FIRST_LETTER:][: len(LETTERS)] != list(LETTERS):
        raise InputError(f"{vocabulary}: not ESM's amino-acid vocabulary. Use a model that keeps it.")
    weights = {
        "embedding": state["esm.embeddings.word_embeddings.weight"].clone(),
        # The stored frequencies differ a little from the formula's.
        "frequencies": next(value for key, value in state.items() if key.endswith("inv_freq")).float().clone(),
    }
    for layer in range(config.num_hidden_layers):
        block = f"esm.encoder.layer.{layer}"
        q, k, v = (affine(state, f"{block}.attention.self.{part}") for part in ("query", "key", "value"))
        attention_norm, mlp_norm = (affine(state, f"{block}.attention.LayerNorm"), affine(state, f"{block}.LayerNorm"))
        weights |= folding.attention_inputs(layer, config.num_attention_heads, attention_norm, q, k, v)
        weights |= stored(f"{layer}.out", affine(state, f"{block}.attention.output.dense"))
        weights |= stored(f"{layer}.up", after_norm(mlp_norm, affine(state, f"{block}.intermediate.dense")))
        weights |= stored(f"{layer}.down", affine(state, f"{block}.output.dense"))
    weights |= folding.output_head(
        affine(state, "esm.encoder.emb_layer_norm_after"),
        affine(state, "lm_head.dense"),
        affine(state, "lm_head.layer_norm"),
        (state["lm_head.decoder.weight"], state["lm_head.bias"]),
    )
    return Conversion(weights, config.token_dropout, lambda tokens: model(tokens, attention_mask=tokens != PAD).logits)
