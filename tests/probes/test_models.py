"""Pooling, steering and generation, against the upstream models run one input at a time."""

from contextlib import contextmanager

import numpy as np
import plmcircuits
import pytest
import torch
from plmcircuits import InputError
from plmcircuits.models import text as text_models
from plmcircuits.models.tokens import MASK_TOKEN, tokenize
from plmcircuits.probes.protein_heads import masked_heads, mean_heads
from plmcircuits.probes.steer_protein import pushed_probabilities
from support import repeat_pairs

TEXTS = ["a", "a much longer text, with ñ", "middling"]


@pytest.fixture(scope="module")
def reader(llama):
    return text_models.TextModel(llama[0], torch.device("cpu"), "float32")


@contextmanager
def hooked(module, hook):
    with module.register_forward_pre_hook(lambda _, inputs: hook(inputs[0])), torch.no_grad():
        yield


def prompt_tokens(reader, prompt):
    return torch.tensor([[0, *reader.tokenizer.encode(f"Question: {prompt}\nAnswer:\n", add_special_tokens=False)]])


def test_a_text_model_runs_no_kernels_from_the_hub(reader):
    assert not reader.network.use_kernels


@pytest.mark.parametrize("pooling", ["mean", "last"])
def test_pooled_text_heads_are_slices_of_the_output_projections_input(reader, llama, pooling):
    pooled, upstream, seen = reader.pooled_heads(TEXTS, pooling), llama[1], []
    with hooked(upstream.model.layers[2].self_attn.o_proj, seen.append):
        for text in TEXTS:
            upstream(torch.tensor([[0, *reader.tokenizer.encode(f" {text}", add_special_tokens=False)]]))
    expected = [z[0, 1:, 8:16].mean(0) if pooling == "mean" else z[0, -1, 8:16] for z in seen]
    np.testing.assert_allclose(pooled[:, 2, 1], torch.stack(expected), atol=1e-5)


def test_a_long_text_is_cut_with_a_warning(reader, capsys):
    assert reader.shorten(["abc", "abcdefgh", "</s></s>"], 5) == ["abc", "abcd", "</s>"]
    assert "first 5 tokens of 2 of 3 texts" in capsys.readouterr().err


def test_steered_and_plain_replies_are_upstreams_greedy_ones(reader, llama, monkeypatch):
    monkeypatch.setattr(text_models, "_ROWS", 4)  # two batches
    upstream, added = llama[1], torch.zeros(2, 3, 12, 8)
    added[1, :, 5] = 4 * torch.randn(3, 8, generator=torch.Generator().manual_seed(0))
    replies, _ = reader.generate(TEXTS, 6, 2, lambda step: added)
    for variant, prompt in np.ndindex(2, 3):

        def push(z, vector=added[variant, prompt, 5]):
            z[:, -1, 8:16] += vector

        tokens = prompt_tokens(reader, TEXTS[prompt])
        with hooked(upstream.model.layers[1].self_attn.o_proj, push):
            expected = upstream.generate(tokens, max_new_tokens=6, do_sample=False)[0, tokens.shape[1] :]
        assert replies[variant][prompt] == reader.tokenizer.decode(expected, skip_special_tokens=True).strip()
    assert replies[0] == reader.generate(TEXTS, 6)[0][0] != replies[1]


def test_a_replys_log_probability_is_upstreams(reader, llama):
    replies = ["yes", "not at all"]
    actual = reader.reply_log_probs(TEXTS, replies)
    for prompt, reply in np.ndindex(3, 2):
        start, wanted = prompt_tokens(reader, TEXTS[prompt]), reader.tokenizer.encode(replies[reply])
        tokens = torch.cat([start, torch.tensor([wanted])], 1)
        labels = tokens.masked_fill(torch.arange(tokens.shape[1]) < start.shape[1], -100)
        assert actual[prompt, reply] == pytest.approx(
            -llama[1](tokens, labels=labels).loss.item() * len(wanted), abs=1e-3
        )


def test_a_protein_model_is_refused_as_a_text_model(checkpoint):
    with pytest.raises(InputError, match="not a Llama-style text model"):
        text_models.TextModel(checkpoint("esm2")[0], torch.device("cpu"), "float32")


def test_protein_heads_and_their_steering_are_upstreams(checkpoint):
    (folder, upstream), pairs = checkpoint("esm2"), repeat_pairs([30, 32, 31])
    model, projection = plmcircuits.load_model(folder, device="cpu"), upstream.esm.encoder.layer[1].attention.output
    added = np.zeros((3, 12, 8), np.float32)
    added[:, 6] = 5 * np.random.default_rng(0).normal(size=(3, 8))
    means = mean_heads(model, ["p"] * 3, [pair.clean for pair in pairs])
    masked, steered = masked_heads(model, pairs), pushed_probabilities(model, pairs, added)
    for index, pair in enumerate(pairs):
        tokens, at, seen = torch.from_numpy(tokenize([pair.clean])), pair.position + 1, []

        def push(z, vector=added[index, 6], at=at, seen=seen):
            seen.append(z[0, :, 16:24].clone())
            z[0, at, 16:24] += torch.from_numpy(vector)

        with hooked(projection.dense, push):
            upstream(tokens)
            logits = upstream(tokens.index_fill(1, torch.tensor([at]), MASK_TOKEN)).logits
        np.testing.assert_allclose(means[index, 1, 2], seen[0][1:-1].mean(0), atol=1e-4)
        np.testing.assert_allclose(masked[index, 1, 2], seen[1][at], atol=1e-4)
        np.testing.assert_allclose(steered[index], logits[0, at].softmax(-1), atol=1e-4)
