"""Neuron concepts."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from plmcircuits.report.blocks import Block, Note, Plot, Table
from plmcircuits.report.results import Results, stem, subject
from plmcircuits.report.style import COLOURS, GREY, panels, whole_numbers
from plmcircuits.report.tracks import draw_track

SELECTIVE = 0.75
_KINDS = ("amino acid", "repeat", "BLOSUM62", "other biochemical", "own", "special")
_COLOURS = dict(zip(_KINDS, COLOURS, strict=False))


def with_kinds(neurons: pd.DataFrame) -> pd.DataFrame:
    neurons = neurons.dropna(subset="concept")
    return neurons.assign(kind=neurons["category"].where(neurons["category"].isin(_KINDS), "other biochemical"))


def _by_layer(results: Results, pool: dict[str, str], circuit: pd.DataFrame) -> Plot:
    figure, [scatter, others, attribution] = panels(3, 3.3, 3.1)
    jitter = np.random.default_rng(0).uniform(-0.35, 0.35, len(circuit))
    kinds = circuit.assign(x=circuit["layer"] + jitter).query("kind != 'special'").groupby("kind")
    for kind, rows in sorted(kinds, key=lambda group: -len(group[1])):  # the rare kinds go on top
        scatter.scatter(rows["x"], rows["auroc"], s=6, color=_COLOURS[kind], linewidths=0, label=kind, rasterized=True)
    scatter.axhline(circuit["baseline_auroc"].median(), color=GREY, linestyle="--", linewidth=0.8)
    scatter.set(xlabel="layer", ylabel="AUROC of the best concept", title="concepts by layer")
    if scatter.collections:
        figure.legend(loc="outside upper center", ncols=5, markerscale=3)

    selective = circuit[circuit["auroc"] >= SELECTIVE]
    counts = selective.query("kind == 'other biochemical'")["concept"].value_counts().head(12)[::-1]
    others.barh(range(len(counts)), counts, color=_COLOURS["other biochemical"])
    others.set_yticks(range(len(counts)), [name.partition(" (")[0] for name in counts.index])
    others.set(xlabel=f"neurons with an AUROC of {SELECTIVE} or more", title="other biochemical concepts")

    scores = results.table("consensus", level="neurons", **pool).set_index("component")["mean_score"]
    scored = selective.assign(score=selective["component"].map(scores)).query("kind != 'special'")
    for kind, rows in scored.replace({"kind": {"other biochemical": "BLOSUM62"}}).groupby("kind"):
        means = rows.groupby("layer")["score"].mean()
        attribution.plot(means, "o-", color=_COLOURS[kind], label="all biochemical" if kind == "BLOSUM62" else kind)
    if attribution.lines:
        attribution.legend()
    attribution.axhline(0, color=GREY, linewidth=0.8)
    attribution.set(xlabel="layer", ylabel="mean score", title="the selective neurons")
    for axes in (scatter, others, attribution):
        whole_numbers(axes.xaxis)
    caption = (
        "Left: each consistent neuron's best concept, with the median over random tokens dashed and special-token "
        "neurons left out. Middle: the commonest classes that are no BLOSUM clique. Right: the mean attribution of "
        "the selective neurons; below zero they work against the answer."
    )
    return Plot(stem("concepts", pool), f"Neuron concepts: {subject(pool)}", figure, caption)


def _counts(results: Results, pool: dict[str, str], neurons: pd.DataFrame) -> Table:
    rows = neurons.assign(neurons=np.where(neurons["in_circuit"], "consistent", "outside the circuit"))
    kinds = rows.groupby(["neurons", "kind"])
    table = pd.DataFrame(
        {
            "count": kinds.size(),
            f"with {SELECTIVE} or more": kinds["auroc"].agg(lambda aurocs: (aurocs >= SELECTIVE).sum()),
            "median AUROC": kinds["auroc"].median(),
            "on random residue sets": kinds["random_set_auroc"].median(),
            "on random tokens": kinds["baseline_auroc"].median(),
        }
    )
    held_out = results.settings["concepts.held_out"]
    caption = (
        f"Concepts are chosen and scored on {'different' if held_out else 'the same'} proteins, and so are both "
        "baselines. Any neuron beats random tokens. A BLOSUM concept means something only where it beats the best "
        "random residue set."
    )
    return Table(f"Concepts against their baselines: {subject(pool)}", table.reset_index(), caption)


def _examples(pool: dict[str, str], rows: pd.DataFrame) -> Plot:
    figure, axes = panels(len(rows), 9.6, 0.95, columns=1)
    for ax, row in zip(axes, rows.itertuples(), strict=True):
        title = f"{row.component}: {row.concept} (AUROC {row.auroc:.2f})"
        title += "" if pd.isna(row.opposite) else f", and {row.opposite} with the other sign"
        draw_track(ax, f"<{row.sequence}>", row.activations, row.members, 0, title)
    caption = (
        f"The best neuron of each category along {rows['entry'].iloc[0]}, with the concept's tokens in orange. "
        "A neuron may mark them by being lower there. < and > are the start and end tokens, and _ is the mask."
    )
    return Plot(stem("neurons", pool), f"Example neurons: {subject(pool)}", figure, caption)


def neurons(results: Results) -> Iterator[Block]:
    for pool, rows in results.by_pool("neuron_concepts"):
        matched = with_kinds(rows)
        if len(circuit := matched.query("in_circuit")):
            yield _by_layer(results, pool, circuit)
            yield _counts(results, pool, matched)
        if len(examples := results.table("neuron_examples", **pool)):
            yield _examples(pool, examples)
        census = results.table("concepts", **pool)[["concept", "category", "members", "best_neuron", "best_auroc"]]
        caption = "Each concept's tokens, and its best consistent neuron, which may suit another concept better still."
        if len(own := census.query("category == 'own'")):
            yield Table(f"Your own concepts: {subject(pool)}", own, caption)
        yield Table(f"Every concept: {subject(pool)}", census, caption)
        skipped = results.table("concepts", skipped=True, **pool)
        if results.own_question:
            skipped = skipped.query("category != 'repeat'")
            yield Note("Not applicable without repeats: the two repeat concepts.")
        if len(skipped):
            least = results.settings["concepts.min_tokens"]
            yield Note(f"Skipped for having under {least} tokens in a class: {', '.join(skipped['concept'])}.")
