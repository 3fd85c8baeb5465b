"""Head2Feat: attention over heads, trained to sort unlabelled items around class vectors (Eq. 3 to 10).

No function here is given an item's label.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from plmcircuits.probes.probe import Probe, Scaling

LOSSES = ("attention", "instance", "prototype")
SLOTS = 2
_KEY_WIDTH, _SHARED_WIDTH = 8, 32
_BIAS_SPEED = 3  # the head bias learns this much faster than the rest


def _unit(x: Tensor) -> Tensor:
    return functional.normalize(x, dim=-1)


def _random(rng: np.random.Generator, *shape: int) -> Tensor:
    """A map from the last axis but one that keeps lengths on average."""
    return torch.from_numpy(rng.normal(0, shape[-2] ** -0.5, shape)).float()


def _per_head(x: Tensor, maps: Tensor) -> Tensor:
    """[item, head, in] times [head, in, out]."""
    return torch.bmm(x.transpose(0, 1), maps).transpose(0, 1)


class Simple(nn.Module):
    """Heads keep their own coordinates and prototypes. Each slot owns half of the heads, with a learned bias."""

    def __init__(self, classes: Tensor, rng: np.random.Generator) -> None:
        super().__init__()
        _, heads, width = classes.shape
        self.prototypes = nn.Parameter(classes.clone())
        self.query = nn.Parameter(_random(rng, SLOTS, width, _KEY_WIDTH))
        self.key = nn.Parameter(_random(rng, width, _KEY_WIDTH))
        self.bias = nn.Parameter(torch.zeros(SLOTS, 1, heads))
        owner = torch.from_numpy(rng.permutation(heads) % SLOTS)
        self.foreign = (owner != torch.arange(SLOTS)[:, None])[:, None]

    def forward(self, items: Tensor, classes: Tensor, paired: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The attention [slot, item, head], and the cosines [slot, item, class] of the items and of their partners."""
        queries = (items @ self.query.transpose(0, 1).flatten(1)).unflatten(-1, (SLOTS, -1))
        match = (queries * (classes @ self.key)[paired, :, None]).sum(-1).permute(2, 0, 1) / _KEY_WIDTH**0.5
        attention = (_BIAS_SPEED * self.bias + match).masked_fill(self.foreign, -torch.inf).softmax(-1)
        prototypes = _unit(self.prototypes).permute(1, 2, 0)
        votes = _per_head(items, prototypes), _per_head(classes, prototypes)[paired]
        of_items, of_classes = (torch.einsum("sin,ink->sik", attention, vote) for vote in votes)
        return attention, of_items, of_classes

    def export(self, attention: Tensor) -> tuple[Tensor, Tensor | None]:
        return _unit(self.prototypes), None


class Paper(nn.Module):
    """A learned map for each head into one shared space, queries and values for each slot, and one shared key.

    The paper gives no starting point. From a random one the clusters get arbitrary names, so the first
    coordinates of each map start as the class vectors, and the prototypes as those coordinates' axes.
    """

    def __init__(self, classes: Tensor, rng: np.random.Generator) -> None:
        super().__init__()
        count, heads, d_head = classes.shape
        width = max(_SHARED_WIDTH, count)
        start = 0.3 * _random(rng, heads, d_head, width)
        start[..., :count] = classes.permute(1, 2, 0)
        self.projection = nn.Parameter(start)
        self.prototypes = nn.Parameter(torch.eye(count, width))
        self.query = nn.Parameter(_random(rng, SLOTS, width, width))
        self.key = nn.Parameter(_random(rng, width, width))
        self.value = nn.Parameter(torch.eye(width) + 0.3 * _random(rng, SLOTS, width, width))

    def forward(self, items: Tensor, classes: Tensor, paired: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        items, classes = (_unit(_per_head(x, self.projection)) for x in (items, classes))  # Eq. 3
        keys = torch.einsum("knd,sed->skne", classes @ self.key, self.query)  # Eq. 4, with both maps on the keys
        attention = ((items * keys[:, paired]).sum(-1) / items.shape[-1] ** 0.5).softmax(-1)  # Eq. 5
        mixed = (torch.einsum("sin,ind->sid", attention, x) @ self.value for x in (items, classes[paired]))
        of_items, of_classes = (_unit(x) @ _unit(self.prototypes).T for x in mixed)
        return attention, of_items, of_classes

    def export(self, attention: Tensor) -> tuple[Tensor, Tensor | None]:
        """Each head's prototypes, with the slots' values folded in by their share [slot, head] of that head."""
        shares = attention / attention.sum(0)
        return torch.einsum("sn,sde,ke->knd", shares, self.value, _unit(self.prototypes)), self.projection


VARIANTS: dict[str, type[Simple] | type[Paper]] = {"simple": Simple, "paper": Paper}


def sinkhorn(scores: Tensor, epsilon: float, rounds: int = 3) -> Tensor:
    """Eq. 8: soft labels [..., item, class] that give each class about the same share of the items."""
    plan = scores / epsilon
    for _ in range(rounds):
        plan = plan.log_softmax(-2).log_softmax(-1)
    return plan.exp()


def jensen_shannon(p: Tensor, q: Tensor) -> Tensor:
    def entropy(x: Tensor) -> Tensor:
        return -(x * x.clamp(min=1e-12).log()).sum(-1)

    return entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2


def losses(
    attention: Tensor, of_items: Tensor, of_classes: Tensor, paired: Tensor, temperature: float, epsilon: float
) -> dict[str, Tensor]:
    """Eq. 6, 9 and 7. Each slot learns the soft labels of the other."""
    targets = sinkhorn(of_items.detach(), epsilon).flip(0)
    return {
        "attention": jensen_shannon(attention, attention.roll(1, 1)).mean(),
        "instance": -(targets * (of_items / temperature).log_softmax(-1)).sum(-1).mean(),
        "prototype": functional.cross_entropy(of_classes.flatten(0, 1) / temperature, paired.repeat(SLOTS)),
    }


def fit(outputs: np.ndarray, vectors: np.ndarray, settings: Mapping[str, Any], rng: np.random.Generator) -> Probe:
    """Train on unlabelled `outputs` and class `vectors`. The probe's head weights are the mean attention."""
    scaling = Scaling.of(outputs)
    items, classes = torch.from_numpy(scaling.items(outputs)), torch.from_numpy(scaling.classes(vectors))
    network = VARIANTS[settings["variant"]](classes, rng)
    optimizer = torch.optim.Adam(network.parameters(), settings["rate"])
    size, temperature = min(settings["batch"], len(items)), settings["temperature"]
    with torch.enable_grad():
        for _ in range(settings["steps"]):
            batch = items[torch.from_numpy(rng.choice(len(items), size, replace=False))]
            paired = torch.from_numpy(rng.integers(len(classes), size=size))
            attention, of_items, of_classes = network(batch, classes, paired)
            parts = losses(attention, of_items, of_classes, paired, temperature, settings["epsilon"])
            optimizer.zero_grad()
            torch.stack([settings["weights"][name] * parts[name] for name in LOSSES]).sum().backward()
            optimizer.step()
    with torch.no_grad():
        partners = (torch.arange(len(items)) % len(classes)).split(size)
        chunks = [network(x, classes, paired)[0] for x, paired in zip(items.split(size), partners, strict=True)]
        attention = torch.cat(chunks, 1).mean(1)
        prototypes, projection = network.export(attention)
    return Probe(
        scaling,
        prototypes.detach().numpy() / temperature,
        attention.mean(0).numpy(),
        np.zeros(len(classes), np.float32),
        None if projection is None else projection.detach().numpy(),
    )
