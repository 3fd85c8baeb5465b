"""Steering's dose curves and test results, and the bridge from the probes to the circuits."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from plmcircuits.report.blocks import Block, Note, Plot, Table
from plmcircuits.report.probes import by_dataset, named
from plmcircuits.report.results import Results, over_seeds, subject, with_spread
from plmcircuits.report.style import COLOURS, panels

_LINES = {"top heads": "o-", "random heads": "--", "random direction": ":"}
_MEASURES = {
    True: {"effect": "replies judged to be the target", "correct": "replies with the right answer"},
    False: {"effect": "probability of the target", "correct": "probability of the true residue"},
}
_PICKERS = {"ipa": "IPA", "head2feat": "Head2Feat", "contrastive ipa": "Contrastive IPA", "ap-ig": "AP-IG"}


def _draw_doses(axes: Axes, rows: pd.DataFrame, measure: str) -> None:
    unsteered = rows.loc[rows["method"] == "none", measure].mean()
    for (method, control), own in rows[rows["control"] != "unsteered"].groupby(["method", "control"], sort=False):
        curve = own.groupby("strength")[measure].mean()
        curve.loc[0.0] = unsteered
        colour = COLOURS[int(method == "patching")]
        axes.plot(curve.sort_index(), _LINES[control], label=f"{method}, {control}", color=colour)
    axes.set_xlabel("strength")


def _doses(keys: dict[str, str], rows: pd.DataFrame, is_text: bool) -> Plot:
    targets = rows[rows["split"] == "validation"].groupby("target", sort=False)
    figure, axes = panels(2 * len(targets), 4.2, 2.6 + 0.5 / len(targets), columns=2)
    for index, (target, own) in enumerate(targets):
        for ax, (measure, meaning) in zip(axes[2 * index :], _MEASURES[is_text].items(), strict=False):
            _draw_doses(ax, own, measure)
            ax.set(title=f"Toward {target}", ylabel=meaning)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    caption = (
        "Means over seeds on the validation prompts. Patching adds the heads' outputs from a run that shows the "
        "target; the mean difference adds the target's mean output minus the others'. Both use training labels to "
        "pick the heads. "
    ) + (
        "The judge is a character n-gram classifier fitted on the training texts. It does not notice nonsense."
        if is_text
        else "For a class, the target is the residues that its training proteins are richer in than the others."
    )
    return Plot(*named("steering", "Dose curves", keys), figure, caption)


def steering(results: Results) -> Iterator[Block]:
    for keys, rows in by_dataset(results, "steering"):
        replies = results.table("steering_replies", split="test", **keys)
        is_text, title = not replies.empty, f"{keys['model']}, {keys['dataset']}"
        yield _doses(keys, rows, is_text)
        arms = rows[rows["split"] == "test"].groupby(["target", "method", "control"], sort=False)
        summary = pd.DataFrame(
            {"strength": arms["strength"].agg(lambda chosen: ", ".join(f"{value:g}" for value in chosen.unique()))}
            | {meaning: arms[measure].agg(with_spread) for measure, meaning in _MEASURES[is_text].items()}
        )
        yield Table(
            f"Steering on new prompts: {title}",
            summary.replace(r"^nan.*", "", regex=True).reset_index(),
            f"{over_seeds(rows)}, with {rows['n_heads'].max()} heads changed. "
            "Each seed takes the weakest strength with 90% of its best effect on the validation prompts, and "
            "the controls get the same." + " Prompt is the unsteered model, told to do it." * is_text,
        )
        if is_text:
            shown = replies[(replies["seed"] == replies["seed"].iloc[0]) & ~replies["control"].str.startswith("random")]
            columns = ["target", "method", "prompt", "reply", "judged", "correct"]
            yield Table(f"The replies: {title}", shown[columns], "The first seed's, on the test prompts.")


def _picked(rows: pd.DataFrame, top: int) -> pd.DataFrame:
    sized = pd.concat(
        {
            f"top {top}": rows[rows["n_heads"].eq(top) | rows["n_heads"].ne(rows["circuit_heads"])],
            "as the circuit": rows[rows["n_heads"].eq(rows["circuit_heads"])],
        },
        names=["size"],
    )
    arms = sized.assign(picked_by=sized["method"].replace(_PICKERS)).groupby(["size", "picked_by"], sort=False)
    columns = {
        "heads": arms["n_heads"].agg(with_spread, ".0f"),
        "in the circuit": arms["overlap"].agg(with_spread, ".1f"),
        "by chance": arms["chance"].mean().map("{:.1f}".format),
        "largest p": arms["p_value"].max().map("{:.1g}".format),
        "faithfulness": arms["faithfulness"].agg(with_spread),
        "removed": arms["removed"].agg(with_spread),
    }
    return pd.DataFrame(columns).reset_index()


def bridge(results: Results) -> Iterator[Block]:
    for pool, rows in results.by_pool("bridge"):
        for row in rows[rows["obstacle"].notna()].itertuples():
            yield Note(f"Nothing to compare for {subject(pool)}, seed {row.seed}: {row.obstacle}.")
        if len(measured := rows[rows["obstacle"].isna()]):
            yield Table(
                f"Do the probes find the circuit's heads: {subject(pool)}",
                _picked(measured, results.settings["probes.top_heads"]),
                f"{over_seeds(measured)}; the random rows also vary over their draws. The probes "
                "see only forward passes on the discovery repeats: IPA and Head2Feat with the masked residue as the "
                "class, and contrastive IPA with clean minus counterfactual. AP-IG built the circuit, so its overlap "
                "is the ceiling. p is hypergeometric. On the test pairs, faithfulness keeps these heads and every "
                "MLP; removed is the share of the effect lost when only these heads are patched.",
            )
