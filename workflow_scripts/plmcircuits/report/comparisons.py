"""Circuits side by side: across tasks, counterfactuals and models."""

from collections.abc import Iterator

import pandas as pd

from plmcircuits.report.blocks import Block, Plot, Table
from plmcircuits.report.results import Results, with_spread
from plmcircuits.report.style import matrix, panels

_FIXED = {"task": ["model", "counterfactual"], "counterfactual": ["model", "task"], "model": ["task", "counterfactual"]}
_MEASURES = {
    "iou": "IoU",
    "recall": "recall",
    "faithfulness": "cross faithfulness",
    "head_iou": "IoU of the heads alone",
    "chance_head_iou": "the same by chance",
    "equal_size_faithfulness": "cross faithfulness at equal size",
}
_CAPTION = (
    "Means over seeds. Recall is the share of the column's circuit that the row's holds. Cross faithfulness is the "
    "row's circuit on the column's test pairs, relative to the column's own, so values above 1 are ordinary. The top "
    "row is the paper's; it flatters large circuits and counts the MLPs, which nearly every circuit has. Judge the "
    "heads' overlap against chance, and against the overlap between seeds under Controls."
)


def _matrices(axis: str, fixed: tuple[str, ...], rows: pd.DataFrame) -> Plot:
    names = rows["target"].unique()
    figure, axes = panels(len(_MEASURES), 3.3, 1.1 + 0.4 * len(names))
    for ax, (measure, title) in zip(axes, _MEASURES.items(), strict=True):
        means = rows.pivot_table(measure, "source", "target", dropna=False).reindex(index=names, columns=names)
        matrix(ax, means, title, limits=(0, 1.3 if "faithfulness" in measure else 1))
    return Plot(f"across_{axis}s_{'_'.join(fixed)}", f"Across {axis}s: {', '.join(fixed)}", figure, _CAPTION)


def comparisons(results: Results) -> Iterator[Block]:
    every = results.table("comparisons")
    for axis, keys in _FIXED.items():
        for fixed, rows in every[every["axis"] == axis].groupby(keys, sort=False):
            yield _matrices(axis, fixed, rows)
    if len(every):
        cells = every.query("source != target").groupby(["axis", "model", "task", "source", "target"], sort=False)
        spread = cells[["iou", "recall", "head_iou", "faithfulness", "equal_size_iou"]].agg(with_spread).reset_index()
        yield Table("The same with their spread", spread, "Mean ± standard deviation over seeds.", folded=True)
