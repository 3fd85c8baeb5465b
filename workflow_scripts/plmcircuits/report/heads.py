"""Head types, attention maps, and a card for each consistent head."""

import io
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.image import imsave

from plmcircuits.report.blocks import Block, Card, Cards, Note, Plot, Table
from plmcircuits.report.results import Results, stem, subject
from plmcircuits.report.style import COLOURS, group_colour, panels, whole_numbers

_ATTENDS = 0.2  # of a head's attention from the mask; uniform attention would give about 0.01


def head_table(results: Results, pool: dict[str, str]) -> pd.DataFrame:
    """The consistent heads with their type, scores and features, strongest first."""
    features = results.table("head_features", **pool).pivot(index="component", columns="feature", values="value")
    scores = results.table("consensus", level="nodes", **pool).set_index("component")[["n_seeds", "all_seed_score"]]
    heads = results.table("head_clusters", **pool).set_index("component").join([scores, features], how="inner")
    return heads.sort_values("all_seed_score", key=abs, ascending=False)


def _attending(results: Results, pool: dict[str, str], heads: pd.DataFrame) -> Note:
    column, what = ("aligned_attention", "the aligned residue of the other copy")
    if results.own_question:
        column, what = ("edit_attention", "the residues that the counterfactual changes")
    found = heads[column][heads[column] >= _ATTENDS].sort_values(ascending=False)
    listed = ", ".join(f"{name} ({share:.0%})" for name, share in found.items()) or "none"
    return Note(
        f"{subject(pool)}: of {len(heads)} consistent heads, those that give at least {_ATTENDS:.0%} of the mask's "
        f"attention to {what} are: {listed}."
    )


def _image(row: pd.Series) -> np.ndarray:
    return np.reshape(row["pixels"], (row["side"], row["side"]))


def _examples(results: Results, pool: dict[str, str], heads: pd.DataFrame, maps: pd.DataFrame) -> Plot:
    leading = "edit_attention" if results.own_question else "aligned_attention"
    chosen = list(
        dict.fromkeys(heads[feature].idxmax() for feature in (leading, "relative_position", "amino_acid_bias"))
    )
    figure, axes = panels(len(chosen), 3.3, 3.3)
    entry, tokens, position = maps.iloc[0][["entry", "tokens", "position"]]
    copies = results.table("repeats", task=pool["task"], entry=entry)
    for ax, name in zip(axes, chosen, strict=True):
        ax.imshow(
            _image(maps.loc[name]), cmap="Greys", vmin=0, vmax=255, extent=(-0.5, tokens - 0.5, tokens - 0.5, -0.5)
        )
        for copy in copies.itertuples():
            for edge in (*(copy.starts - 0.5), *(copy.ends + 0.5)):
                ax.axhline(edge, color=COLOURS[1], linewidth=0.5, linestyle="--")
                ax.axvline(edge, color=COLOURS[1], linewidth=0.5, linestyle="--")
        ax.plot(-0.5, position, ">", color=COLOURS[0], clip_on=False, markersize=7)
        ax.set(title=f"{name} ({heads.loc[name, 'label']})", xlabel="attended position", ylabel="attending position")
    caption = (
        f"On {entry}: the heads with the most attention from the mask to its source, the steadiest offset, and the "
        "strongest amino-acid bias. Darker is more attention, on a square-root scale. The triangle marks the mask's "
        "row."
    )
    if len(copies):
        caption += (
            " Dashes bound the copies: an induction head draws a diagonal in the blocks where one copy meets the other."
        )
    return Plot(stem("attention", pool), f"Example attention maps: {subject(pool)}", figure, caption)


def _clusters(results: Results, pool: dict[str, str], heads: pd.DataFrame) -> Plot:
    figure, [scatter, elbow, silhouette] = panels(3, 3.3, 3)
    for label, members in heads.groupby("label"):
        scatter.scatter(members["x"], members["y"], s=18, color=group_colour(label), label=f"{label} ({len(members)})")
    scatter.set(xlabel="first principal component", ylabel="second principal component", title="the heads")
    figure.legend(loc="outside upper center", ncols=4)
    quality = results.table("cluster_quality", **pool)
    elbow.plot(quality["k"], quality["inertia"], "o-", color="black")
    elbow.set(xlabel="clusters", ylabel="inertia", title="elbow")
    silhouette.plot(quality["k"], quality["silhouette"], "o-", color="black")
    silhouette.set(xlabel="clusters", ylabel="silhouette", title="silhouette")
    for axes in (elbow, silhouette):
        whole_numbers(axes.xaxis)
    caption = (
        "k-means on the standardised features of the consistent heads. A bend in the elbow and a peak in the "
        "silhouette suggest the number of types. k-means always returns clusters, so one is named only if its scores "
        "earn the name."
    )
    return Plot(stem("head_clusters", pool), f"Head types: {subject(pool)}", figure, caption)


def _profiles(results: Results, pool: dict[str, str]) -> Table:
    rows = results.table("cluster_profiles", **pool)
    rows["shown"] = [f"{r.mean:.3f}" + ("" if pd.isna(r.sd) else f" ± {r.sd:.3f}") for r in rows.itertuples()]
    tests = rows.groupby("feature", sort=False)[["welch_f", "welch_p"]].first().set_axis(["Welch F", "p"], axis=1)
    table = rows.pivot(index="feature", columns="label", values="shown").join(tests, how="right").reset_index()
    caption = (
        "Mean ± standard deviation. The ANOVA tests the features that made the clusters, so it only describes them: "
        "a small p is no evidence that the types are real."
    )
    return Table(
        f"Cluster profiles: {subject(pool)}", table.assign(feature=table["feature"].str.replace("_", " ")), caption
    )


def _cards(results: Results, pool: dict[str, str], heads: pd.DataFrame, maps: pd.DataFrame) -> Cards:
    cards = []
    for name, head in heads.iterrows():
        png = io.BytesIO()
        imsave(png, _image(maps.loc[name]) // 16, cmap="Greys", vmin=0, vmax=15, format="png")
        seeds = f"{head['n_seeds']} of {len(results.settings['seeds'])} seeds"
        cards.append(Card(name, [head["label"], f"score {head['all_seed_score']:+.3f}", seeds], png.getvalue()))
    caption = f"Strongest first, each with its attention on {maps['entry'].iloc[0]}: rows attend to columns."
    return Cards(f"The consistent heads: {subject(pool)}", cards, caption)


def heads(results: Results) -> Iterator[Block]:
    for pool, _ in results.by_pool("head_clusters"):
        table, maps = head_table(results, pool), results.table("attention_maps", **pool).set_index("component")
        yield _attending(results, pool, table)
        yield _examples(results, pool, table, maps)
        yield _clusters(results, pool, table)
        yield _profiles(results, pool)
        members = table.sort_values(["layer", "head"]).reset_index().groupby("label")["component"].agg(", ".join)
        yield Table(
            f"Cluster members: {subject(pool)}",
            members.reset_index(),
            "A name describes its cluster, not every member.",
        )
        if results.own_question:
            yield Note("Not applicable without repeats: the induction and repeat-focus features, and their outliers.")
        elif len(outliers := table.query("focus_outlier").sort_values("repeat_focus", ascending=False)):
            caption = (
                "Heads whose attention is sharper inside the repeat than outside, by over 1.5 IQR above the upper "
                "quartile."
            )
            shown = outliers[["label", "repeat_focus", "induction", "all_seed_score"]].reset_index()
            yield Table(f"Repeat-focus outliers: {subject(pool)}", shown, caption)
        else:
            yield Note("Repeat-focus outliers: no consistent head is over 1.5 IQR above the upper quartile.")
        yield _cards(results, pool, table, maps)
