"""The circuit as a diagram, the interactions between its groups, and the logit lens."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from plmcircuits.heads.groups import edge_ends
from plmcircuits.report.blocks import Block, Plot, Table
from plmcircuits.report.results import Results, stem, subject
from plmcircuits.report.style import group_colour, matrix, panels, whole_numbers

type Place = tuple[float, float]  # column and row
type Connection = tuple[tuple[str, str], float]  # (source, target), and the summed score

_HEADS, _EDGES = 18, 30
_LENS = {"probability": "probability of the answer", "accuracy": "top-1 accuracy"}


def _places(nodes: list[str]) -> dict[str, Place]:
    """Columns from the input to the logits, skipping unused layers. The MLPs run along the bottom."""
    depth = {name: 2 * int(name[1:].partition(".")[0]) + name.startswith("m") for name in nodes}
    columns = {value: index for index, value in enumerate(sorted(set(depth.values())), 1)}
    places = {"input": (0.0, 0.0), "logits": (len(columns) + 1.0, 0.0)}
    for name in nodes:
        row = 0 if name.startswith("m") else 1 + [other for other in nodes if depth[other] == depth[name]].index(name)
        places[name] = (columns[depth[name]], row)
    return places


def _strongest(connections: list[Connection]) -> list[Connection]:
    """The strongest of all, and each node's strongest way in and out, so that none is drawn alone."""
    ranked = sorted(connections, key=lambda connection: -abs(connection[1]))
    best = {(side, node): ends for ends, _ in ranked[::-1] for side, node in enumerate(ends)}
    return [connection for rank, connection in enumerate(ranked) if rank < _EDGES or connection[0] in best.values()]


def _bend(start: Place, end: Place) -> float:
    """Within a row, a line goes around the nodes between its ends: below the MLPs, and above the heads."""
    span = end[0] - start[0]
    if start[1] != end[1] or span == 1:
        return 0.04
    return 0.22 if start[1] == 0 else -0.9 / span


def _diagram(results: Results, pool: dict[str, str], nodes: pd.DataFrame) -> Plot:
    labels = results.table("head_clusters", **pool).set_index("component")["label"].to_dict()
    strongest = nodes.sort_values("all_seed_score", key=abs, ascending=False)["component"]
    heads, mlps = (strongest[strongest.str.startswith(kind)].head(n).tolist() for kind, n in (("a", _HEADS), ("m", 6)))
    places = _places(heads + mlps)
    edges = results.table("consensus", level="edges", kept=True, **pool)
    weights = edges["all_seed_score"].groupby(list(edge_ends(edges["component"]))).sum()
    drawn = _strongest([(ends, weight) for ends, weight in weights.items() if set(ends) <= set(places)])

    columns, rows = np.max(list(places.values()), 0)
    figure, [axes] = panels(1, 9.8, 1.9 + 0.5 * rows)
    for (source, target), weight in drawn[::-1]:
        strength = (abs(weight) / abs(drawn[0][1])) ** 0.5
        ends = places[source], places[target]
        style = {
            "linewidth": 0.3 + 4 * strength,
            "alpha": 0.25 + 0.5 * strength,
            "color": "#b2182b" if weight > 0 else "#2166ac",
        }
        axes.add_patch(FancyArrowPatch(*ends, arrowstyle="-", connectionstyle=f"arc3,rad={_bend(*ends)}", **style))
    kinds = {name: "MLPs" if name in mlps else labels.get(name, "unclassified") for name in heads + mlps}
    for name, (x, y) in places.items():
        colour = group_colour(kinds[name]) if name in kinds else "black"
        box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": colour, "linewidth": 1.8}
        axes.text(x, y, name, ha="center", va="center", fontsize=8 if columns < 16 else 6, bbox=box)
    keys = [Line2D([], [], color=group_colour(kind), linewidth=2, label=kind) for kind in sorted(set(kinds.values()))]
    figure.legend(handles=keys, loc="outside upper center", ncols=6)
    axes.set(xlim=(-0.5, columns + 0.5), ylim=(-0.9 - 0.12 * rows, rows + 0.5))
    axes.set_axis_off()
    caption = (
        f"The {len(heads)} strongest consistent heads and {len(mlps)} strongest MLPs, with the strongest consistent "
        "connections among them and each one's strongest way in and out (q, k and v summed). Information flows from "
        "left to right. A red line helps the answer, a blue one works against it, and width grows with the score."
    )
    return Plot(stem("diagram", pool), f"The circuit: {subject(pool)}", figure, caption)


def diagram(results: Results) -> Iterator[Block]:
    explained = results.table("component_lens")["task"].unique()
    for pool, nodes in results.by_pool("consensus", level="nodes", kept=True):
        if pool["task"] in explained and len(nodes) > 1:
            yield _diagram(results, pool, nodes)


def _interactions(pool: dict[str, str], rows: pd.DataFrame) -> Iterator[Block]:
    between = sorted({*rows["source_group"], *rows["target_group"]} - {"input", "MLPs", "logits"})
    sources, targets = ["input", *between, "MLPs"], [*between, "MLPs", "logits"]
    figure, axes = panels(3, 3.3, 3)
    views = [
        ("positive", "value", "1000 × mean of positive edges", ".0f"),
        ("positive", "total", "sum of positive edges", ".2f"),
        ("negative", "total", "size of the negative sum", ".2f"),
    ]
    for ax, (sign, column, title, form) in zip(axes, views, strict=True):
        cells = rows[rows["sign"] == sign].pivot(index="source_group", columns="target_group", values=column)
        matrix(ax, cells.reindex(index=sources, columns=targets).fillna(0).abs(), title, form)
    caption = (
        "Edges from the row's group to the column's that recur across seeds with a steady sign. The mean, on the "
        "left, is the paper's measure and favours groups with few edges; the sums show the whole flow. A group of "
        "one is left out."
    )
    yield Plot(stem("interactions", pool), f"Group interactions: {subject(pool)}", figure, caption)
    shown = rows[["source_group", "target_group", "sign", "edges", "value", "total"]]
    yield Table(
        "The interactions with their edge counts", shown, "The value is 1000 times the mean score.", folded=True
    )


def mechanism(results: Results) -> Iterator[Block]:
    for pool, rows in results.by_pool("interactions"):
        yield from _interactions(pool, rows)
    for pool, rows in results.by_pool("logit_lens"):
        figure, axes = panels(2, 4.2, 3)
        for ax, (measure, label) in zip(axes, _LENS.items(), strict=True):
            for group, points in rows.groupby("group_name"):
                ax.plot(points["layer"], points[measure], "o-", color=group_colour(group), label=group)
            ax.set(xlabel="layer", ylabel=label)
            whole_numbers(ax.xaxis)
        axes[0].legend()
        caption = (
            "Each group's output at the mask, read alone through the model's output head. This shows what a component "
            "points to, not how much it adds, so read it beside the edges into the logits."
        )
        yield Plot(stem("logit_lens", pool), f"Logit lens: {subject(pool)}", figure, caption)
