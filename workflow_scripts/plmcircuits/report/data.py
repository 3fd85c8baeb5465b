"""The filter funnel and the accuracy."""

from collections.abc import Iterator

import pandas as pd

from plmcircuits.report.blocks import Block, Plot, Table
from plmcircuits.report.results import Results, with_interval
from plmcircuits.report.style import COLOURS, panels

_LISTED = 200


def _steps(results: Results, model: str, task: str) -> pd.DataFrame:
    stages = [("repeats", "all"), ("screen", model), (f"pool_{results.counterfactual}", model)]
    parts = [results.table("funnel", stage=stage, model=who, task=task) for stage, who in stages]
    steps = pd.concat([part for part in parts if len(part)], ignore_index=True)
    return steps[(steps.index == 0) | (steps["dropped"].fillna(0) > 0)]


def funnel(results: Results) -> Iterator[Block]:
    for model, pools in results.table("pools", counterfactual=results.counterfactual).groupby("model", sort=False):
        steps = {task: _steps(results, model, task) for task in pools["task"]}
        figure, axes = panels(len(steps), 7.5, 1, columns=1)
        heights = [len(rows) + 1.5 for rows in steps.values()]
        figure.set_figheight(0.22 * sum(heights) + 0.3)
        axes[0].get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]
        for ax, (task, rows) in zip(axes, steps.items(), strict=True):
            bars = ax.barh(range(len(rows)), rows["remaining"], color=COLOURS[0])
            dropped = ["" if pd.isna(n) else f"  (−{n:,})" for n in rows["dropped"]]
            ax.bar_label(bars, [f"{n:,}{d}" for n, d in zip(rows["remaining"], dropped, strict=True)], padding=3)
            ax.set_yticks(range(len(rows)), rows["reason"])
            ax.set(xticks=[], xlim=(0, 1.25 * max(rows["remaining"].max(), 1)), ylim=(len(rows) - 0.4, -0.6))
            ax.set_title(task, loc="left", fontweight="bold")
            ax.spines["bottom"].set_visible(False)
        caption = "Each bar is what is left after dropping the entries named beside it. The last is the pool."
        yield Plot(f"funnel_{model}", f"From entries to the pool: {model}", figure, caption)
    yield Table(
        "Every filter",
        results.table("funnel").drop(columns="step"),
        "All steps, with those that dropped nothing, the FASTA records, and the tasks that were only screened.",
    )
    if len(skipped := results.table("skipped_records")):
        caption = f"{len(skipped):,} in all, of which at most {_LISTED} are shown. The table skipped_records has all."
        yield Table("FASTA records that were skipped", skipped.head(_LISTED), caption)


def accuracy(results: Results) -> Iterator[Block]:
    rows = results.table("task_accuracy")
    shown = [with_interval(r.accuracy, r.low, r.high, ".1%") or "no entries" for r in rows.itertuples()]
    caption = "The share of masked positions that the model gets right, with a 95% interval, before any filter."
    if not results.own_question:
        caption += (
            " Synthetic and identical repeats are masked anywhere, approximate ones beside a substitution, and indel "
            "ones beside a gap. The baseline masks a random position of any protein. The proteins may have been in "
            "the model's training data; the synthetic ones were not."
        )
    yield Table("Masked-residue accuracy", rows[["model", "task", "entries"]].assign(accuracy=shown), caption)
