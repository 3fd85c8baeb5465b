"""Steer a text model's replies toward a class. The judge sees only characters, never the model."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from plmcircuits.models.text import TextModel
from plmcircuits.probes import ipa, steering
from plmcircuits.probes.data import ProbeData

type Prompts = Sequence[tuple[str, list[str]]]


def train_judge(texts: Sequence[str], labels: Sequence[str]) -> Pipeline:
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True, max_features=20_000)
    return make_pipeline(grams, LogisticRegression(max_iter=1000, class_weight="balanced")).fit(texts, labels)


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def holds_answer(reply: str, answers: Sequence[str]) -> bool | None:
    """Whether an answer stands in the reply as whole words, whatever the case and accents. None if there is none."""
    patterns = (rf"(?<![a-z0-9]){re.escape(_plain(answer))}(?![a-z0-9])" for answer in answers)
    return any(re.search(pattern, _plain(reply)) for pattern in patterns) if answers else None


class TextTrial:
    """One split's prompts. `replies` collects every reply, for people to read."""

    def __init__(
        self, model: TextModel, judge: Pipeline, prompts: Prompts, target: str, instruction: str, steps: int
    ) -> None:
        self.model, self.judge, self.prompts, self.target, self.steps = model, judge, prompts, target, steps
        self.replies: list[dict[str, Any]] = []
        request = instruction.replace("{}", target)
        [replies], reference = model.generate([f"{request} {prompt}" for prompt, _ in prompts], steps)
        self.reference = reference.numpy()
        self.prompted = self._judged(replies, "prompt", "unsteered", 0.0)

    def _judged(self, replies: list[str], method: str, control: str, strength: float) -> steering.Outcome:
        verdicts = [str(v) if reply else None for v, reply in zip(self.judge.predict(replies), replies, strict=True)]
        right = [holds_answer(reply, answers) for reply, (_, answers) in zip(replies, self.prompts, strict=True)]
        arm = {"method": method, "control": control, "strength": strength}
        self.replies += [
            arm | {"prompt": prompt, "reply": reply, "judged": verdict, "correct": is_right}
            for (prompt, _), reply, verdict, is_right in zip(self.prompts, replies, verdicts, right, strict=True)
        ]
        known = [is_right for is_right in right if is_right is not None]
        return steering.Outcome(verdicts.count(self.target) / len(replies), sum(known) / (len(known) or np.nan))

    def __call__(self, conditions: Sequence[steering.Condition]) -> list[steering.Outcome]:
        def push(step: int) -> torch.Tensor:
            return torch.from_numpy(np.stack([condition.push(self.reference[step]) for condition in conditions]))

        replies, _ = self.model.generate([prompt for prompt, _ in self.prompts], self.steps, len(conditions), push)
        return [self._judged(own, c.method, c.control, c.strength) for c, own in zip(conditions, replies, strict=True)]


def steer(
    model: TextModel,
    data: ProbeData,
    prompts: Prompts,
    target: str,
    settings: Mapping[str, Any],
    rng: np.random.Generator,
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Rows of `steering` and of `steering_replies`. The prompts alternate between validation and test."""
    assert data.names is not None
    train = data.draw_training(rng)
    wanted = np.array(data.classes) == target
    origin = np.array(data.classes) == settings["steer_from"] if settings["steer_from"] else ~wanted
    positive, negative = (data.outputs[train[side[data.labels[train]]]] for side in (wanted, origin))
    scores = ipa.contrastive_influence(positive, negative, data.names[wanted][0] - data.names[origin].mean(0))
    arms = steering.arms(scores, positive.mean(0) - negative.mean(0), settings["head_share"], rng)

    judge = train_judge(data.contents(train), data.items["label"].iloc[train].tolist())
    trials = {
        split: TextTrial(model, judge, prompts[first::2], target, settings["instruction"], settings["tokens"])
        for first, split in enumerate(("validation", "test"))
    }
    rows = steering.dose_rows(arms, settings["strengths"], *trials.values())
    asked = {"method": "prompt", "control": "unsteered", "n_heads": 0, "strength": 0.0, "chosen": True}
    rows += [asked | {"split": split} | trial.prompted._asdict() for split, trial in trials.items()]
    return rows, [reply | {"split": split} for split, trial in trials.items() for reply in trial.replies]
