"""Contrastive IPA on a text model: which heads carry the difference between two words, on sets of text pairs."""

from collections.abc import Mapping, Sequence

import pandas as pd

from plmcircuits.models.text import TextModel
from plmcircuits.probes import ipa
from plmcircuits.probes.probe import flat_heads, head_columns


def contrast(
    model: TextModel, sets: Mapping[str, list[tuple[str, str]]], poles: Sequence[str], pooling: str, max_tokens: int
) -> pd.DataFrame:
    """Rows of `probe_contrasts`: each head's influence from all of a set's pairs, and from its first pair alone."""
    words = model.pooled_heads(poles, pooling)
    [prototype] = flat_heads(words[:1] - words[1:])
    parts = []
    for name, pairs in sets.items():
        texts = model.shorten([text for pair in pairs for text in pair], max_tokens)
        outputs = flat_heads(model.pooled_heads(texts, pooling))
        scores = {
            "score": ipa.contrastive_influence(outputs[::2], outputs[1::2], prototype),
            "first_pair": ipa.contrastive_influence(outputs[:1], outputs[1:2], prototype),
        }
        parts.append(head_columns(*words.shape[1:3]).assign(pair_set=name, pairs=len(pairs), **scores))
    return pd.concat(parts)
