"""Steering: add vectors to a few heads, choose the strength on some prompts, and report on others. No torch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from plmcircuits.probes.probe import unit

_NEAR_BEST = 0.9  # the chosen strength is the weakest that has this share of the best effect


@dataclass(frozen=True)
class Condition:
    """Add `strength` times the `vectors` [head, d_head] to the `heads`; or, with none, a reference run's outputs."""

    method: str
    control: str
    heads: np.ndarray
    vectors: np.ndarray | None
    strength: float = 0.0

    def push(self, reference: np.ndarray) -> np.ndarray:
        """What is added, shaped like the reference run's outputs [prompt, head, d_head]."""
        source = reference if self.vectors is None else self.vectors[None]
        added = np.zeros_like(reference)
        added[:, self.heads] = self.strength * source[:, self.heads]
        return added


class Outcome(NamedTuple):
    """How far the class was taken up, and how right the answers stayed."""

    effect: float
    correct: float


type Trial = Callable[[Sequence[Condition]], list[Outcome]]


def arms(scores: np.ndarray, difference: np.ndarray, share: float, rng: np.random.Generator) -> list[Condition]:
    """Both methods on the heads with the top `scores` and on random ones; and random vectors of equal length."""
    count = max(1, round(share * len(scores)))
    top, random = np.argsort(-scores)[:count], rng.choice(len(scores), count, replace=False)
    noise = unit(rng.normal(size=difference.shape)) * np.linalg.norm(difference, axis=-1, keepdims=True)
    return [
        Condition("patching", "top heads", top, None),
        Condition("patching", "random heads", random, None),
        Condition("mean difference", "top heads", top, difference),
        Condition("mean difference", "random heads", random, difference),
        Condition("mean difference", "random direction", top, noise),
    ]


def choose_strength(effects: Mapping[float, float]) -> float:
    pushing = {strength: effect for strength, effect in effects.items() if strength > 0}
    enough = effects[0] + _NEAR_BEST * (max(pushing.values()) - effects[0])
    return min(strength for strength, effect in pushing.items() if effect >= min(enough, max(pushing.values())))


def dose_rows(
    conditions: Sequence[Condition], strengths: Sequence[float], validation: Trial, test: Trial
) -> list[dict[str, Any]]:
    """The dose curve on the validation prompts, then each method's chosen strength on the test prompts."""
    idle = replace(conditions[0], method="none", control="unsteered", strength=0.0)
    doses = [idle, *(replace(arm, strength=strength) for arm in conditions for strength in strengths if strength)]
    curve = list(zip(doses, validation(doses), strict=True))
    chosen = {"none": 0.0}
    for method in dict.fromkeys(arm.method for arm in conditions):
        own = [(c, o) for c, o in curve if c is idle or (c.method, c.control) == (method, "top heads")]
        chosen[method] = choose_strength({condition.strength: outcome.effect for condition, outcome in own})
    final = [idle, *(replace(arm, strength=chosen[arm.method]) for arm in conditions)]
    return [
        {
            "method": condition.method,
            "control": condition.control,
            "n_heads": len(condition.heads),
            "strength": condition.strength,
            "split": split,
            "chosen": condition.strength == chosen[condition.method],
            **outcome._asdict(),
        }
        for split, measured in (("validation", curve), ("test", zip(final, test(final), strict=True)))
        for condition, outcome in measured
    ]
