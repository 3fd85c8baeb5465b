"""The probes: the paper's Table 2 with its baselines, the heads that each method picks, and Head2Feat's map."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm

from plmcircuits.report.blocks import Block, Plot, Table
from plmcircuits.report.results import Results, over_seeds, with_interval, with_spread
from plmcircuits.report.style import COLOURS, SIGNED, matrix, panels, whole_numbers

_METHODS = {
    "majority": "Majority class",
    "composition": "Composition and length",
    "prompted": "The model's own answer",
    "linear": "Linear probe",
    "kmeans": "k-means",
    "ipa_top1": "IPA, best head",
    "ipa": "IPA, top heads",
    "ipa_all": "IPA, all heads (nearest prototype)",
    "head2feat": "Head2Feat",
}
_VARIANTS = {
    "head2feat": "as set",
    "head2feat_paper": "the paper's architecture",
    "head2feat_simple": "the simple architecture",
    "head2feat_no_attention": "no attention loss",
    "head2feat_no_instance": "no instance loss",
    "head2feat_no_prototype": "no prototype loss",
    "head2feat_tuned": "searched loss weights",
}
_MARKERS = "os^vD<>PX*"
_DRAWN_CLASSES = 20
_TOP_SHARE = 0.05  # the paper compares the top 50 of about 1,000 heads


def by_dataset(results: Results, name: str) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
    for (model, dataset), rows in results.table(name).groupby(["model", "dataset"], sort=False):
        yield {"model": model, "dataset": dataset}, rows


def named(kind: str, title: str, keys: dict[str, str]) -> tuple[str, str]:
    """A plot's file name and title."""
    return f"{kind}_{keys['model']}_{keys['dataset']}", f"{title}: {keys['model']}, {keys['dataset']}"


def _summary(rows: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    lines = []
    for method, name in names.items():
        if (own := rows[(rows["method"] == method) & (rows["split"] == "test")]).empty:
            continue
        real = own[~own["shuffled"]].pivot(index="seed", columns="metric", values="value")
        shuffled, first = own.query("shuffled and metric == 'accuracy'")["value"], real.iloc[0]
        spreads = {metric: with_spread(real[metric]) for metric in real if real[metric].count()}
        lines.append(
            {
                "method": name,
                "labels used": own["labels_used"].iloc[0],
                "accuracy": spreads["accuracy"],
                "first seed": with_interval(first["accuracy"], first["accuracy_low"], first["accuracy_high"]),
                "shuffled": with_spread(shuffled) if len(shuffled) else "",
                "ARI": spreads["ari"],
                "length ARI": spreads["length_ari"],
                "silhouette": spreads.get("silhouette"),
                "items": int(first["items"]),
            }
        )
    return pd.DataFrame(lines).map(lambda cell: cell.replace(" ± ", "\xa0±\xa0") if isinstance(cell, str) else cell)


def _draw_heads(axes: Axes, rows: pd.DataFrame, title: str, marked: int = 0, signed: bool = False) -> None:
    scores = rows.pivot_table(index="layer", columns="head", values="score").to_numpy()
    colours = {"cmap": SIGNED, "norm": CenteredNorm()} if signed else {"cmap": "Blues"}
    axes.figure.colorbar(axes.imshow(scores, aspect="auto", origin="lower", **colours))
    layers, heads = np.unravel_index(np.argsort(-scores, axis=None)[:marked], scores.shape)
    axes.scatter(heads, layers, s=12, color="black", edgecolors="white", linewidths=0.6)
    axes.set(title=title, xlabel="head", ylabel="layer")
    for axis in (axes.xaxis, axes.yaxis):
        whole_numbers(axis)


def _heads(results: Results, keys: dict[str, str]) -> Plot:
    rows, top = results.table("probe_heads", **keys), results.settings["probes.top_heads"]
    figure, axes = panels(2, 4.2, max(2.4, 0.9 + 0.1 * rows["layer"].nunique()))
    _draw_heads(axes[0], rows[rows["method"] == "ipa"], "IPA: F1 of each head alone", top)
    _draw_heads(axes[1], rows[rows["method"] == "head2feat"], "Head2Feat: weight", top)
    caption = (
        f"Means over seeds on the training items, with a dot on the top {top}. A head that separates the classes "
        "need not be one that the model uses for them: only steering and patching test that."
    )
    return Plot(*named("probe_heads", "The heads that the probes pick", keys), figure, caption)


def _map(results: Results, keys: dict[str, str]) -> Iterator[Plot]:
    rows = results.table("probe_predictions", **keys)
    seed = rows["seed"].iloc[0]
    classes = dict(iter(rows[rows["seed"] == seed].groupby("label")))
    if len(classes) > _DRAWN_CLASSES:
        return
    names = [name if len(name) <= 28 else f"{name[:27]}…" for name in classes]
    figure, [left, right] = panels(2, max(4.8, 0.5 * len(names)), max(3.6, 0.3 * len(names)))
    means = pd.DataFrame([np.mean(list(own["probabilities"]), 0) for own in classes.values()], names, names)
    matrix(left, means, "Mean probability", limits=(0, 1))
    left.set(xlabel="predicted", ylabel="true class")
    dots = [
        right.scatter(own["x"], own["y"], s=9, color=COLOURS[i % len(COLOURS)], marker=_MARKERS[i % len(_MARKERS)])
        for i, own in enumerate(classes.values())
    ]
    right.legend(dots, names, loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=2)
    right.set(title="Test items by true class", xticks=[], yticks=[], xlabel="component 1", ylabel="component 2")
    caption = (
        f"The test items under seed {seed}. Probabilities are not calibrated. The map shows the first two principal "
        "components of the class scores, so classes that overlap here may part in a third."
    )
    yield Plot(*named("probe_map", "Head2Feat's predictions", keys), figure, caption)


def probes(results: Results) -> Iterator[Block]:
    for keys, rows in by_dataset(results, "probe_metrics"):
        subject = f"{keys['model']}, {keys['dataset']}"
        yield Table(
            f"Held-out accuracy: {subject}",
            _summary(rows, _METHODS),
            f"{over_seeds(rows)}. The first seed has a 95% interval over groups. "
            f"IPA's top heads are {results.settings['probes.top_heads']}. Shuffled is the accuracy after "
            "a fit on shuffled labels: chance, except for IPA on text, whose class names still inform. A length ARI "
            "near the ARI means that a method sorts by length. The silhouette shows how tight the predicted classes "
            "are, right or wrong.",
        )
        yield _heads(results, keys)
        yield from _map(results, keys)
        caption = "The same items, with one change to Head2Feat in each row."
        for best in results.table("probe_search", chosen=True, **keys).head(1).itertuples():
            caption += (
                f" On seed {best.seed} the search chose attention {best.attention:g}, instance {best.instance:g} and "
                f"prototype {best.prototype:g}; the table probe_search has every mix."
            )
        variants = _summary(rows, _VARIANTS)[["method", "labels used", "accuracy", "first seed", "ARI"]]
        yield Table(f"Head2Feat's parts: {subject}", variants, caption)


def contrasts(results: Results) -> Iterator[Block]:
    for keys, rows in by_dataset(results, "probe_contrasts"):
        sets = {name: own.set_index("component") for name, own in rows.groupby("pair_set", sort=False)}
        (first_name, first), *_ = sets.items()
        top = max(1, round(_TOP_SHARE * len(first)))
        figure, axes = panels(min(len(sets), 6), 3.2, max(2.4, 0.9 + 0.08 * rows["layer"].nunique()))
        for ax, (name, own) in zip(axes, sets.items(), strict=False):
            _draw_heads(ax, own, name, top, signed=True)
            ax.images[0].set_clim(-rows["score"].abs().max(), rows["score"].abs().max())
        caption = (
            "How far the positive texts exceed the negative ones along the difference between the two poles, in each "
            f"head. A dot marks the top {top} heads. At most six sets are drawn."
        )
        yield Plot(*named("contrast", "Contrastive influence", keys), figure, caption)
        best = first["score"].nlargest(top).index
        lines = [
            {
                "set": name,
                "pairs": int(own["pairs"].iloc[0]),
                "correlation": own["score"].corr(first["score"]),
                "shared top heads": f"{len(best.intersection(own['score'].nlargest(top).index))} of {top}",
                "influence there": own["score"][best].mean(),
                "one pair against all": own["first_pair"].corr(own["score"]),
            }
            for name, own in sets.items()
        ]
        yield Table(
            f"Do the sets light the same heads: {keys['model']}, {keys['dataset']}",
            pd.DataFrame(lines),
            f"Each set beside the first, {first_name}: the correlation over all heads, and the mean influence in the "
            "first set's top heads. The last column correlates a set's first pair alone with all of its pairs.",
        )
