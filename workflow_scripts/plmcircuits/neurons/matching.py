"""Give each neuron its best concept, choosing on some proteins and scoring on others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from plmcircuits.models.encoder import Encoder
from plmcircuits.neurons.activations import neuron_activations
from plmcircuits.neurons.auroc import match
from plmcircuits.sequences.concepts import IGNORED, MEMBER, OTHER, Concept, random_residue_sets
from plmcircuits.sequences.examples import Example

_HELD_FLOATS = 2**29  # 2 GB of activations at a time; more neurons take more passes


def _labels(concepts: Sequence[Concept], examples: Sequence[Example]) -> np.ndarray:
    return np.stack([np.concatenate([concept.label(example) for example in examples]) for concept in concepts])


def _shuffled(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The paper's baseline: as many members as each concept has, drawn from the tokens that it does not ignore."""
    shuffled = labels.copy()
    for row in shuffled:
        row[row != IGNORED] = rng.permutation(row[row != IGNORED])
    return shuffled


def assign(choosing: np.ndarray, scoring: np.ndarray, floors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[neuron, 2]: the best and second-best concept on `choosing`, and their `scoring` values. Ties go to the first."""
    allowed = np.where(choosing >= floors, choosing, -1)
    top = np.argsort(-allowed, axis=1, kind="stable")[:, :2]
    return top, np.where(np.take_along_axis(allowed, top, 1) < 0, np.nan, np.take_along_axis(scoring, top, 1))


@dataclass(frozen=True)
class Matcher:
    """The labels of the concepts, of their shuffles and of random residue sets, on the two sets of examples."""

    concepts: list[Concept]
    halves: list[list[Example]]
    labels: list[np.ndarray]
    floors: np.ndarray  # the least AUROC of each row of the labels; infinite for a skipped one

    @classmethod
    def build(
        cls, concepts: list[Concept], halves: list[list[Example]], min_tokens: int, rng: np.random.Generator
    ) -> "Matcher":
        """One half serves to choose and to score alike, as in the paper."""
        chance, labels = random_residue_sets(rng), []
        for half in halves:
            real = _labels(concepts, half)
            labels.append(np.concatenate([real, _shuffled(real, rng), _labels(chance, half)]))
        fewest = np.min([(rows == kind).sum(1) for rows in labels for kind in (MEMBER, OTHER)], 0)
        floors = [concept.min_auroc for concept in (*concepts, *concepts, *chance)]
        return cls(concepts, halves, labels, np.where(fewest >= min_tokens, floors, np.inf))

    def census(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "concept": c.name,
                "category": c.category,
                "members": (row == MEMBER).sum(),
                "others": (row == OTHER).sum(),
            }
            | {"skipped": bool(np.isinf(floor))}
            for c, row, floor in zip(self.concepts, self.labels[0], self.floors, strict=False)
        )

    def _describe(self, activations: list[torch.Tensor], device: torch.device) -> pd.DataFrame:
        matches = [match(values, labels, device) for values, labels in zip(activations, self.labels, strict=True)]
        # A neuron may mark its concept by going negative. The direction is part of the choice.
        choosing, scoring = (np.where(matches[0].positive, m.auroc, 1 - m.auroc) for m in (matches[0], matches[-1]))
        count = len(self.concepts)
        (top, real), (_, shuffled), (_, chance) = (
            assign(choosing[:, part], scoring[:, part], self.floors[part])
            for part in (slice(count), slice(count, 2 * count), slice(2 * count, None))
        )
        names, categories = np.array([(concept.name, concept.category) for concept in self.concepts]).T
        best = {"concept": names[top[:, 0]], "category": categories[top[:, 0]], "auroc": real[:, 0]}
        best["chosen_auroc"] = choosing[np.arange(len(top)), top[:, 0]]
        rest = {"runner_up": names[top[:, 1]], "runner_up_auroc": real[:, 1]}
        baselines = {"baseline_auroc": shuffled[:, 0], "random_set_auroc": chance[:, 0]}
        described = pd.DataFrame(best | rest | baselines)
        return described.where(described["auroc"].notna(), axis=0)

    def best_concepts(self, model: Encoder, neurons: np.ndarray) -> pd.DataFrame:
        """A row for each (layer, neuron) of `neurons` [n, 2], which are sorted by layer."""
        per_pass = max(_HELD_FLOATS // sum(labels.shape[1] for labels in self.labels), 1)
        parts = []
        for start in range(0, len(neurons), per_pass):
            some = neurons[start : start + per_pass]
            activations = [neuron_activations(model, [e.pair for e in half], some) for half in self.halves]
            parts.append(self._describe(activations, model.device))
        names = {
            "component": [f"m{layer}.n{n}" for layer, n in neurons],
            "layer": neurons[:, 0],
            "neuron": neurons[:, 1],
        }
        return pd.concat(parts, ignore_index=True).assign(**names)


def example_rows(
    model: Encoder, matched: pd.DataFrame, concepts: list[Concept], example: Example
) -> list[dict[str, object]]:
    """The circuit's best neuron in each category, along one example."""
    best = (
        matched.query("in_circuit").dropna(subset="auroc").sort_values("chosen_auroc", ascending=False, kind="stable")
    )
    best = best.drop_duplicates("category").sort_values(["layer", "neuron"])
    if best.empty:
        return []
    activations = neuron_activations(model, [example.pair], best[["layer", "neuron"]].to_numpy())
    by_name = {(concept.name, concept.category): concept for concept in concepts}
    return [
        {"component": row.component, "concept": row.concept, "auroc": row.auroc, "activations": values}
        | {"entry": example.pair.id, "sequence": example.masked}
        | {"members": (by_name[row.concept, row.category].label(example) == MEMBER).tolist()}
        for row, values in zip(best.itertuples(), activations.tolist(), strict=True)
    ]
