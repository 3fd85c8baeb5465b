"""Pool a data set's head outputs, from either kind of model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from plmcircuits.models.encoder import Encoder
from plmcircuits.probes.protein_heads import mean_heads
from plmcircuits.seeding import sample

if TYPE_CHECKING:
    from plmcircuits.models.text import TextModel

# A saved probe keeps the outputs for these inputs, to recognise its model. Changing them breaks saved probes.
_CANARY_SEQUENCE = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"
_CANARY_TEXT = "The river runs past the old mill."


def pool_proteins(model: Encoder, ids: Sequence[str], sequences: Sequence[str]) -> dict[str, np.ndarray]:
    canary = mean_heads(model, ["canary"], [_CANARY_SEQUENCE])
    return {"items": mean_heads(model, ids, sequences), "canary": canary}


def pool_texts(
    model: "TextModel", texts: Sequence[str], classes: Sequence[str], reading: Mapping[str, Any]
) -> dict[str, np.ndarray]:
    """Texts and class names go through the same template."""

    def pooled(parts: Sequence[str]) -> np.ndarray:
        return model.pooled_heads([reading["template"].replace("{}", part) for part in parts], reading["pooling"])

    return {
        "items": pooled(model.shorten(texts, reading["max_tokens"])),
        "names": pooled(classes),
        "canary": model.pooled_heads([_CANARY_TEXT], "mean"),
    }


def own_answers(
    model: "TextModel", test: pd.DataFrame, question: str | None, count: int, max_tokens: int, rng: np.random.Generator
) -> list[dict[str, str]]:
    """For a sample of the items, the class name with which the model's answer is likeliest to start."""
    classes = sorted(set(test["label"]))
    asked = test.iloc[sample(list(range(len(test))), count, rng)]
    if asked.empty:
        return []
    options = f"Which fits best: {', '.join(classes)}? Answer with that name alone."
    texts = model.shorten(asked["content"].tolist(), max_tokens)
    prompts = [question.replace("{}", text) if question else f"{text}\n\n{options}" for text in texts]
    best = model.reply_log_probs(prompts, classes).argmax(1)
    return [{"item": item, "answer": classes[index]} for item, index in zip(asked["item"], best, strict=True)]
