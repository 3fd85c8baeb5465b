import numpy as np
import plmcircuits
import pytest
import torch
from plmcircuits.models.cache import checkpoint_folder
from plmcircuits.models.esm2 import load_upstream
from plmcircuits.models.tokens import PAD, tokenize
from support import random_sequence


def masked(length, masks, seed):
    letters = list(random_sequence(length, seed))
    for position in np.random.default_rng(seed).choice(length, masks, replace=False):
        letters[position] = "_"
    return "".join(letters)


SEQUENCES = [masked(70, 1, 0), masked(45, 20, 1), masked(12, 1, 2), "MKXBZUO_AC"]


def ours(model, sequences, **options):
    tokens = torch.from_numpy(tokenize(sequences))
    return model.run(model.embed(tokens), model.frame(tokens.shape[1], tokens != PAD), **options)


@torch.no_grad()
def assert_matches(model, upstream):
    padded = ours(model, SEQUENCES)
    for row, sequence in zip(padded, SEQUENCES, strict=True):
        [expected] = upstream(torch.from_numpy(tokenize([sequence])))
        assert expected.std() > 0.1
        torch.testing.assert_close(ours(model, [sequence])[0], expected, atol=1e-3, rtol=0)
        torch.testing.assert_close(row[: len(expected)], expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("name", ["esm2_8m", "esm2_35m"])
def test_real_esm2_logits_match_upstream_alone_and_padded(name):
    upstream = load_upstream(checkpoint_folder(name))
    assert_matches(plmcircuits.load_model(name, device="cpu"), lambda tokens: upstream(tokens).logits)


@pytest.mark.parametrize("family", ["esm2", "esmc", "esm3"])
def test_random_checkpoint_logits_match_upstream(checkpoint, family):
    folder, upstream = checkpoint(family)

    def logits(tokens):
        return upstream(sequence_tokens=tokens).sequence_logits if family == "esm3" else upstream(tokens).logits

    assert_matches(plmcircuits.load_model(folder, device="cpu"), logits)


def test_tokens_are_those_of_both_upstream_tokenisers():
    from esm.tokenization import EsmSequenceTokenizer
    from transformers import AutoTokenizer

    sequence = "ACDEFGHIKLMNPQRSTVWYXBZUO_"
    for upstream in (EsmSequenceTokenizer(), AutoTokenizer.from_pretrained(checkpoint_folder("esm2_8m"))):
        assert tokenize([sequence])[0].tolist() == upstream.encode(sequence.replace("_", "<mask>"))


def test_esm3_geometric_attention_is_zero_without_coordinates(checkpoint):
    _, upstream = checkpoint("esm3")
    seen = []
    with upstream.transformer.blocks[0].geom_attn.register_forward_hook(lambda *call: seen.append(call[2])):
        upstream(sequence_tokens=torch.from_numpy(tokenize(SEQUENCES[:1])))
    assert seen[0].numel() and not seen[0].any()


def test_field_report_11_attention_maps_sum_to_one_skip_padding_and_leave_the_logits(tiny):
    maps = []

    def tap(site, layer, value):
        maps.extend([value] * (site == "pattern"))
        return value

    torch.testing.assert_close(ours(tiny, SEQUENCES, tap=tap, patterns=True), ours(tiny, SEQUENCES), atol=1e-4, rtol=0)
    assert len(maps) == tiny.shape.layers
    torch.testing.assert_close(maps[-1][2, :, :, :14].sum(-1), torch.ones(tiny.shape.heads, 72))


def test_computing_one_position_gives_that_position(tiny):
    tokens, position = torch.from_numpy(tokenize(SEQUENCES)), torch.tensor([70, 1, 5, 8])
    only = tiny.run(tiny.embed(tokens), tiny.frame(72, tokens != PAD, position))
    torch.testing.assert_close(only[:, 0], ours(tiny, SEQUENCES)[range(4), position], atol=1e-4, rtol=0)
