"""Fit each method for one seed, and say which labels it used. A `Training` never holds a test item."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from plmcircuits.probes import baselines, head2feat, ipa
from plmcircuits.probes.data import ProbeData, exemplar_means
from plmcircuits.probes.probe import Probe, Scaling
from plmcircuits.seeding import generator

ALL_LABELS = "all training labels"


@dataclass(frozen=True)
class Training:
    """One seed's draw of the training items. `names` are the class names' outputs, if the model reads text."""

    outputs: np.ndarray
    labels: np.ndarray
    contents: list[str]
    names: np.ndarray | None
    settings: Mapping[str, Any]
    seed: int

    @classmethod
    def draw(cls, data: ProbeData, settings: Mapping[str, Any], seed: int) -> "Training":
        rows = data.draw_training(generator(seed, "probe training"))
        return cls(data.outputs[rows], data.labels[rows], data.contents(rows), data.names, settings, seed)

    def shuffled(self) -> "Training":
        return replace(self, labels=generator(self.seed, "shuffled labels").permutation(self.labels))

    @cached_property
    def _classes(self) -> tuple[np.ndarray, np.ndarray]:
        """The class vectors, and a mask of the items that are no part of them."""
        if self.names is not None:
            return self.names, np.ones(len(self.labels), bool)
        return exemplar_means(self.outputs, self.labels, self.settings["exemplars"], generator(self.seed, "exemplars"))

    @cached_property
    def _influence(self) -> np.ndarray:
        scaling = Scaling.of(self.outputs)
        return ipa.influence(scaling.items(self.outputs), scaling.classes(self._classes[0]))

    @property
    def head_f1(self) -> np.ndarray:
        return ipa.head_f1(self._influence, self.labels)

    @cached_property
    def ranking(self) -> np.ndarray:
        return ipa.rank_heads(self._influence, self.labels)

    def ipa(self, top: int | None) -> Probe:
        temperature = self.settings["head2feat"]["temperature"]
        return ipa.vote_of(self.ranking[:top], Scaling.of(self.outputs), self._classes[0], temperature)

    def head2feat(self, variant: str | None = None, **weights: float) -> Probe:
        """Every variant and mix of losses starts from the same random numbers."""
        given = self.settings["head2feat"]
        settings = given | {"variant": variant or given["variant"], "weights": given["weights"] | weights}
        return head2feat.fit(self.outputs, self._classes[0], settings, generator(self.seed, "head2feat"))

    def fit(self, method: str) -> Probe:
        """One of the four methods that users name."""
        if method == "linear":
            return baselines.linear(self.outputs, self.labels)
        if method == "kmeans":
            return baselines.kmeans(self.outputs, self._classes[0], generator(self.seed, "kmeans"))
        return self.ipa(self.settings["top_heads"]) if method == "ipa" else self.head2feat()

    def labels_used(self, method: str) -> str:
        vectors = "class names" if self.names is not None else f"{self.settings['exemplars']} examples a class"
        if method in ("linear", "composition", "majority"):
            return ALL_LABELS
        if method in ("ipa", "ipa_top1", "head2feat_tuned"):
            return f"{vectors}; {ALL_LABELS} to pick {'heads' if 'ipa' in method else 'loss weights'}"
        return f"{vectors}, to name the clusters" if method == "kmeans" else f"{vectors} only"

    def search(self, grid: list[float]) -> tuple[Probe, list[dict[str, Any]]]:
        """The mix of losses that does best on the training items, whose labels Head2Feat does not see.

        Adam ignores the scale of a loss, so only one of the mixes with the same ratios is tried. Ties go to the
        most even mix.
        """
        mixes = sorted(product(grid, repeat=3), key=lambda mix: np.abs(np.log(mix)).sum())
        by_ratio: dict[tuple[float, ...], tuple[float, ...]] = {}
        for mix in mixes:
            by_ratio.setdefault(tuple(np.round(np.log(mix) - np.log(mix[0]), 6)), mix)
        weights = [dict(zip(head2feat.LOSSES, mix, strict=True)) for mix in by_ratio.values()]
        unseen = self._classes[1] | ~self._classes[1].any()  # in a tiny table every item is an exemplar
        probes = [self.head2feat(None, **mix) for mix in weights]
        scores = [(probe.predict(self.outputs) == self.labels)[unseen].mean() for probe in probes]
        best = int(np.argmax(scores))
        return probes[best], [mix | {"validation": scores[i], "chosen": i == best} for i, mix in enumerate(weights)]
