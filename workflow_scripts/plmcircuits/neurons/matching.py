"""Give each neuron its best concept, choosing on some proteins and scoring on others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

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


@dataclass(frozen=True)
class Aurocs:
    """[neuron, row of the labels], on the half that chooses and on the half that scores.

    A neuron may mark its concept by going negative. That direction, `positive`, is part of the choice.
    """

    neurons: np.ndarray  # [neuron, 2]: layer and index
    choosing: np.ndarray
    scoring: np.ndarray
    positive: np.ndarray

    @property
    def names(self) -> np.ndarray:
        return np.array([f"m{layer}.n{index}" for layer, index in self.neurons])

    def best(self, allowed: np.ndarray, axis: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The allowed choice along an axis, the first on a tie, and its score. That is NaN if none is allowed."""
        index = np.where(allowed, self.choosing, -1).argmax(axis, keepdims=True)
        score = np.take_along_axis(np.where(allowed, self.scoring, np.nan), index, axis)
        return index.squeeze(axis), score.squeeze(axis)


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

    def measure(self, model: Encoder, neurons: np.ndarray) -> Aurocs:
        """For (layer, neuron) rows that are sorted by layer."""
        per_pass = max(_HELD_FLOATS // sum(labels.shape[1] for labels in self.labels), 1)
        parts = []
        for some in np.split(neurons, range(per_pass, len(neurons), per_pass)):
            matches = [
                match(neuron_activations(model, [example.pair for example in half], some), labels, model.device)
                for half, labels in zip(self.halves, self.labels, strict=True)
            ]
            positive = matches[0].positive
            parts.append([*(np.where(positive, m.auroc, 1 - m.auroc) for m in (matches[0], matches[-1])), positive])
        return Aurocs(neurons, *map(np.concatenate, zip(*parts, strict=True)))

    def by_neuron(self, aurocs: Aurocs) -> pd.DataFrame:
        count, columns, rows = len(self.concepts), np.arange(len(self.floors)), np.arange(len(aurocs.neurons))
        allowed = aurocs.choosing >= self.floors
        real, shuffled, chance = (allowed & (np.minimum(columns // count, 2) == part) for part in range(3))
        top, auroc = aurocs.best(real)
        names, categories = np.array([(concept.name, concept.category) for concept in self.concepts]).T

        def named(column: str, among: np.ndarray) -> dict[str, object]:
            index, score = aurocs.best(among)
            return {column: pd.Series(names[index]).where(among.any(1)), f"{column}_auroc": score}

        return pd.DataFrame(
            {"component": aurocs.names, "layer": aurocs.neurons[:, 0], "neuron": aurocs.neurons[:, 1]}
            | {"concept": pd.Series(names[top]).where(real.any(1)), "category": categories[top], "auroc": auroc}
            | {"chosen_auroc": aurocs.choosing[rows, top]}
            | named("runner_up", real & (columns != top[:, None]))
            | named("opposite", real & (aurocs.positive != aurocs.positive[rows, top][:, None]))
            | {"baseline_auroc": aurocs.best(shuffled)[1], "random_set_auroc": aurocs.best(chance)[1]}
        )

    def by_concept(self, aurocs: Aurocs, candidates: np.ndarray) -> pd.DataFrame:
        """Each concept's tokens, and its best neuron among the `candidates`, even if that prefers another concept."""
        count, skipped = len(self.concepts), np.isinf(self.floors)
        top, auroc = (column[:count] for column in aurocs.best(candidates[:, None] & ~skipped, axis=0))
        return pd.DataFrame(
            {"concept": [c.name for c in self.concepts], "category": [c.category for c in self.concepts]}
            | {"members": (self.labels[0][:count] == MEMBER).sum(1), "others": (self.labels[0][:count] == OTHER).sum(1)}
            | {"skipped": skipped[:count], "best_neuron": pd.Series(aurocs.names[top]).mask(np.isnan(auroc))}
            | {"best_auroc": auroc}
        )


def example_rows(
    model: Encoder, matched: pd.DataFrame, concepts: list[Concept], example: Example
) -> list[dict[str, object]]:
    """Along one example: the circuit's best neuron in each category, and its best with two opposite concepts."""
    ranked = (
        matched.query("in_circuit").dropna(subset="concept").sort_values("chosen_auroc", ascending=False, kind="stable")
    )
    two_sided = ranked.query("category == 'amino acid' and opposite_auroc >= 0.9").nlargest(1, "opposite_auroc")
    shown = pd.concat([ranked.drop_duplicates("category").assign(opposite=None), two_sided]).sort_values(
        ["layer", "neuron"]
    )
    if shown.empty:
        return []
    activations = neuron_activations(model, [example.pair], shown[["layer", "neuron"]].to_numpy())
    by_name = {(concept.name, concept.category): concept for concept in concepts}
    return [
        {"component": row.component, "concept": row.concept, "opposite": row.opposite, "auroc": row.auroc}
        | {"entry": example.pair.id, "sequence": example.masked, "activations": values}
        | {"members": (by_name[row.concept, row.category].label(example) == MEMBER).tolist()}
        for row, values in zip(shown.itertuples(), activations.tolist(), strict=True)
    ]
