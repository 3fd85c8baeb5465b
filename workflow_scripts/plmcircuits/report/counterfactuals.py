"""What each counterfactual does, and the tasks that go past the paper's limits."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from plmcircuits import intervals
from plmcircuits.report.blocks import Block, Plot, Table
from plmcircuits.report.circuits import draw_curves
from plmcircuits.report.results import Results, counted, with_interval
from plmcircuits.report.style import COLOURS, GREY, panels

_SEGMENTS = {"source": COLOURS[0], "source where a control fits": COLOURS[5], "control": GREY}


def _flip_rates(results: Results) -> Iterator[Block]:
    for model, rates in results.table("flip_rates").groupby("model", sort=False):
        tasks = rates["task"].unique()
        figure, axes = panels(2 * len(tasks), max(3.3, 6 / len(tasks)), 2.5, columns=len(tasks))
        for index, ax in enumerate(axes):
            measure, task = ("flip_rate", "probability_drop")[index // len(tasks)], tasks[index % len(tasks)]
            rows = rates[rates["task"] == task]
            names = rows["counterfactual"].unique()
            for offset, (segment, colour) in enumerate(_SEGMENTS.items()):
                values = rows[rows["segment"] == segment].set_index("counterfactual")[measure].reindex(names)
                ax.bar(np.arange(len(names)) + 0.28 * (offset - 1), values, 0.28, color=colour, label=segment)
            ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
            counts = rows.groupby("segment")["entries"].first()
            title = f"{task}\n{counts['source']} entries, {counts.get('control', 0)} with a control"
            ax.set(title=title if measure == "flip_rate" else "", ylabel=measure.replace("_", " "), ylim=(-0.05, 1))
        figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
        caption = (
            "How often a corruption makes the prediction wrong, and how much probability the answer loses. The "
            "control corrupts a segment as long and as far from the mask as the source copy, on the other side; read "
            "it against the light bar, which covers the same entries. A low grey bar means that the model reads the "
            "repeat."
        )
        yield Plot(f"flip_rates_{model}", f"The ten counterfactuals: {model}", figure, caption)
        shown = rates[(rates["task"] == tasks[-1]) & (rates["segment"] == "source")]
        copies = shown["example"].str.split(expand=True).set_axis(["source copy", "corrupted"], axis=1)
        caption = (
            f"One source copy of the {tasks[-1]} task, and how often the residue aligned with the mask is changed."
        )
        table = pd.concat([shown["counterfactual"], copies, shown["partner_changed"]], axis=1)
        yield Table(f"What each counterfactual does: {model}", table, caption, folded=True)


def counterfactuals(results: Results) -> Iterator[Block]:
    yield from _flip_rates(results)
    for (model, task), points in results.table("faithfulness", level="nodes").groupby(["model", "task"], sort=False):
        if len(others := points[points["counterfactual"] != results.counterfactual]):
            figure, [axes] = panels(1, 5)
            shared = points[points["seed"].isin(others["seed"])]
            draw_curves(axes, shared, "counterfactual", "nodes", results.settings["target_faithfulness"])
            seeds = counted(shared["seed"].nunique(), "seed")
            caption = (
                f"Node circuits found and evaluated under each counterfactual, over {seeds}. "
                "The further left a dot, the smaller the circuit that this counterfactual needs."
            )
            title = f"Faithfulness by counterfactual: {model}, {task}"
            yield Plot(f"counterfactual_curves_{model}_{task}", title, figure, caption)


def _sweep(results: Results) -> Iterator[Block]:
    entries = results.query(
        """
        SELECT model, length, spacing, regexp_extract(entry, '_i([0-9.]+)_', 1)::DOUBLE AS identity,
               avg(correct::INT) AS accuracy, entry
        FROM accuracy JOIN repeats USING (task, entry) WHERE task = 'sweep' GROUP BY ALL ORDER BY ALL
        """
    )
    labels = {
        "length": "unit length",
        "identity": "identity of the copies (%)",
        "spacing": "residues between the copies",
    }
    figure, axes = panels(3)
    for ax, (column, label) in zip(axes, labels.items(), strict=True):
        for model, rows in entries.groupby("model"):
            points = rows.groupby(column)["accuracy"].agg(["mean", "sem"])
            ax.errorbar(points.index, points["mean"], 1.96 * points["sem"], marker="o", label=model)
        ax.set(xlabel=label, ylabel="accuracy", ylim=(0, 1.02))
    if len(entries):
        axes[0].legend()
        caption = (
            "Accuracy at the conserved positions of planted repeats, with 95% intervals. Each panel averages over the "
            "other two factors. Chance is 0.05."
        )
        yield Plot("sweep", "Accuracy by repeat length, identity and spacing", figure, caption)


def _copies(results: Results) -> Iterator[Block]:
    for (model, task), rows in results.table("copy_reading").groupby(["model", "task"], sort=False):
        closest = rows.sort_values(["identity", "nearness"], ascending=[False, True]).drop_duplicates("entry").index
        kinds = {
            "the nearest copy": rows["nearness"] == 1,
            "a further copy": rows["nearness"] > 1,
            "the most similar copy": rows.index.isin(closest),
            "a less similar copy": ~rows.index.isin(closest),
        }
        shares = [
            {"copy": kind, "copies": len(some)}
            | {
                label: with_interval(*intervals.ratio_of_sums(some[column], some["drop_all"], some["protein"].tolist()))
                for label, column in (("corrupting it alone", "drop_alone"), ("corrupting all but it", "drop_others"))
            }
            for kind, some in ((kind, rows[chosen]) for kind, chosen in kinds.items())
        ]
        caption = (
            "The drop in the answer's log-probability, as a share of the drop when all other copies are corrupted, "
            f"over {rows['entry'].nunique()} entries with 95% intervals over proteins. Near 1 and 0: the model reads "
            "this copy alone. Low in both columns: any copy will do."
        )
        yield Table(f"Which copy does the model read? {model}, {task}", pd.DataFrame(shares), caption)


def further_tasks(results: Results) -> Iterator[Block]:
    yield from _sweep(results)
    yield from _copies(results)
