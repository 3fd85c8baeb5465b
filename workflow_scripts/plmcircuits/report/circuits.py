"""Faithfulness curves, the chosen circuits, and the map of the consensus."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import SymLogNorm
from matplotlib.ticker import FormatStrFormatter, PercentFormatter

from plmcircuits.circuits.graph import Graph
from plmcircuits.report.blocks import Block, Plot, Table
from plmcircuits.report.results import Results, stem, subject, with_interval, with_spread
from plmcircuits.report.style import COLOURS, GREY, SIGNED, panels, whole_numbers

_AXES = {"nodes": "share of the nodes", "neurons": "share of each MLP's neurons", "edges": "share of the edges"}
_KINDS = {"heads": r"a\d+\.h\d+", "MLPs": r"m\d+", "neurons": r"m\d+\.n\d+", "edges": r".+->.+"}


def draw_curves(axes: Axes, points: pd.DataFrame, by: str, level: str, target: float) -> None:
    """One level's mean over seeds at each grid size, a band of one standard deviation, and each seed's circuit."""
    colours = dict(zip(points[by].unique(), cycle(COLOURS)))  # the same at every level
    for name, rows in points[points["level"] == level].groupby(by, sort=False):
        grid = rows[rows["on_grid"]].groupby("fraction")["faithfulness"].agg(["mean", "std"]).fillna(0)
        chosen, colour = rows[rows["chosen"]], colours[name]
        axes.plot(grid.index, grid["mean"], color=colour, label=name)
        band = grid["mean"] - grid["std"], grid["mean"] + grid["std"]
        axes.fill_between(grid.index, *band, color=colour, alpha=0.2, linewidth=0)
        axes.plot(chosen["fraction"], chosen["faithfulness"], "o", color=colour, markeredgecolor="white", markersize=6)
    axes.axhline(target, color=GREY, linestyle="--", linewidth=0.8)
    axes.set(xlabel=_AXES[level], ylabel="faithfulness", xscale="linear" if level == "nodes" else "log")
    axes.xaxis.set_major_formatter(PercentFormatter(1, None if level == "nodes" else 1))
    axes.legend(loc="lower right" if level == "nodes" else "upper left")


def faithfulness(results: Results) -> Iterator[Block]:
    points = results.table("faithfulness", counterfactual=results.counterfactual)
    quality = results.table("circuit_quality", counterfactual=results.counterfactual)
    for model, of_model in points.groupby("model", sort=False):
        figure, axes = panels(of_model["level"].nunique(), 3.4 if of_model["level"].nunique() > 1 else 5)
        for ax, level in zip(axes, of_model["level"].unique(), strict=True):
            draw_curves(ax, of_model, "task", level, quality.loc[quality["level"] == level, "target"].iloc[0])
            ax.set_title(level)
        caption = (
            "Faithfulness is the share of the gap between the clean and the counterfactual input that a circuit "
            "recovers when everything else is held at its counterfactual value: 0 for the empty circuit and 1 for "
            "the whole model. Lines are means over seeds on the validation pairs, bands one standard deviation, dots "
            "the chosen circuits and the dashes the target. Above 1 is not better: it means that components which "
            f"hold the answer back were left out. Components are ranked by {results.settings['search.ranking']} score."
        )
        yield Plot(f"faithfulness_{model}", f"Faithfulness by circuit size: {model}", figure, caption)
    if quality.empty:
        return
    by_level = quality.groupby(["model", "task", "level"], sort=False)
    summary = pd.DataFrame(
        {
            "size": by_level["size"].agg(with_spread, ",.0f"),
            "share": by_level["fraction"].agg(with_spread, ".1%"),
            "validation": by_level["validation"].agg(with_spread),
            "test": by_level["test"].agg(with_spread),
            "reached the target": by_level["reached_target"].agg(lambda hit: f"{hit.sum()} of {len(hit)}"),
        }
    )
    yield Table(
        "The chosen circuits",
        summary.reset_index(),
        "Mean ± standard deviation over seeds. A size is nodes (with the input and the logits), neurons in each MLP, "
        "or edges before pruning. It is chosen on the validation pairs, so only the test value is unbiased.",
    )
    each = quality[
        ["model", "task", "level", "seed", "size", "components", "stays_above", "area", "validation"]
    ].assign(
        test=[with_interval(r.test, r.test_low, r.test_high) for r in quality.itertuples()],
        single_pairs=[f"{r.pair_q1:.2f} to {r.pair_q3:.2f}" for r in quality.itertuples()],
        test_pairs=quality["test_pairs"],
    )
    yield Table(
        "Each seed's circuit",
        each,
        "Test faithfulness with a 95% interval over groups, and its quartiles over single pairs. Components counts "
        "what is kept, after pruning; stays above is the size from which the curve no longer dips under the target.",
        folded=True,
    )


def _consensus_map(results: Results, pool: dict[str, str], rows: pd.DataFrame) -> Plot:
    shape = results.shape(pool["model"])
    nodes = rows.set_index("component").reindex(Graph(shape).sources[1:])
    scores = nodes["all_seed_score"].to_numpy(dtype=float).reshape(shape.layers, -1)
    kept = nodes["kept"].eq(True).to_numpy().reshape(shape.layers, -1)
    figure, [axes] = panels(1, 7.5, max(2.2, 0.9 + 0.17 * shape.layers))
    limit = max(np.nanmax(np.abs(scores), initial=0), 1e-6)
    image = axes.imshow(scores, cmap=SIGNED, norm=SymLogNorm(limit / 30, vmin=-limit, vmax=limit), aspect="auto")
    layers, units = np.nonzero(kept)
    axes.scatter(units, layers, s=14, color="black", edgecolors="white", linewidths=0.6)
    axes.axvline(shape.heads - 0.5, color="black", linewidth=0.8)
    axes.set_xticks(range(shape.heads + 1), [*map(str, range(shape.heads)), "MLP"])
    whole_numbers(axes.yaxis)
    axes.set(xlabel="head", ylabel="layer", ylim=(-0.5, shape.layers - 0.5))
    ticks = [-limit, -limit / 10, 0, limit / 10, limit]
    figure.colorbar(image, label="mean score", ticks=ticks, format=FormatStrFormatter("%.2g"))
    caption = (
        "A dot marks a consistent component, one that most seeds select. Red helps the answer and blue works against "
        "it, on a logarithmic scale; blank cells were selected by no seed."
    )
    return Plot(stem("consensus", pool), f"The consensus circuit: {subject(pool)}", figure, caption)


def _recurrence(results: Results, kind: str, pattern: str) -> pd.DataFrame:
    return results.query(
        """
        WITH sizes AS (
            SELECT model, task, seed, count(*) AS n FROM circuits
            WHERE counterfactual = $1 AND regexp_full_match(component, $2) GROUP BY ALL
        ), spread AS (
            SELECT model, task, printf('%.0f ± %.0f', avg(n), coalesce(stddev(n), 0)) AS per_circuit
            FROM sizes GROUP BY ALL
        )
        SELECT model, task, $3 AS kind, per_circuit, count(*) FILTER (kept) AS consistent, count(*) AS ever_selected,
               avg(in_top::INT) FILTER (kept) AS rank_overlap
        FROM consensus JOIN spread USING (model, task)
        WHERE counterfactual = $1 AND regexp_full_match(component, $2) GROUP BY ALL ORDER BY ALL
        """,
        results.counterfactual,
        pattern,
        kind,
    )


def consensus(results: Results) -> Iterator[Block]:
    maps = [_consensus_map(results, pool, rows) for pool, rows in results.by_pool("consensus", level="nodes")]
    yield from maps
    if maps:
        yield Table(
            "How much recurs across seeds",
            pd.concat([_recurrence(results, kind, pattern) for kind, pattern in _KINDS.items()]),
            f"Consistent means in at least {results.settings['consensus.share']:.0%} of the seeds' circuits. "
            "Rank overlap is the share of those that the mean score over all seeds would also rank at the top.",
        )
