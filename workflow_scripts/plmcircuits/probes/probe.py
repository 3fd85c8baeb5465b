"""What every method fits: a weighted vote of the heads. No torch.

Pooled head outputs are [item, head, d_head], with the heads of all layers in one axis.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def flat_heads(pooled: np.ndarray) -> np.ndarray:
    """[item, layer, head, d_head] to [item, head, d_head]."""
    return pooled.reshape(len(pooled), -1, pooled.shape[-1])


def head_columns(layers: int, heads: int) -> pd.DataFrame:
    """The `component`, `layer` and `head` of each place on the heads' axis."""
    rows = [(f"a{layer}.h{head}", layer, head) for layer in range(layers) for head in range(heads)]
    return pd.DataFrame(rows, columns=["component", "layer", "head"])


@dataclass(frozen=True)
class Scaling:
    """Each coordinate's mean and spread over the training items, [head, d_head]. It uses no label."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, outputs: np.ndarray) -> "Scaling":
        return cls(outputs.mean(0), outputs.std(0) + 1e-6)

    def items(self, outputs: np.ndarray) -> np.ndarray:
        return unit((outputs - self.mean) / self.spread)

    def classes(self, vectors: np.ndarray) -> np.ndarray:
        """Centred on their own mean: class names share an offset from running text that would swamp the rest."""
        return unit((vectors - vectors.mean(0)) / self.spread)


@dataclass(frozen=True)
class Probe:
    """A class's score is `bias` plus the sum over heads of `weights` times <scaled output, prototype>.

    With a `projection` [head, d_head, width], each scaled output is projected and normalised again first.
    """

    scaling: Scaling
    prototypes: np.ndarray  # [class, head, d_head or width]
    weights: np.ndarray  # [head]
    bias: np.ndarray  # [class]
    projection: np.ndarray | None = None

    def scores(self, outputs: np.ndarray) -> np.ndarray:
        """[item, class]."""
        x = self.scaling.items(outputs)
        if self.projection is not None:
            x = unit((x.swapaxes(0, 1) @ self.projection).swapaxes(0, 1))
        weighted = self.prototypes * self.weights[:, None]
        return x.reshape(len(x), -1) @ weighted.reshape(len(weighted), -1).T + self.bias

    def predict(self, outputs: np.ndarray) -> np.ndarray:
        return self.scores(outputs).argmax(1)

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """The softmax of the scores. It is not calibrated."""
        return softmax(self.scores(outputs), axis=1)
