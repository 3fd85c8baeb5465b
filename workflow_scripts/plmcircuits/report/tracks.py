"""Values along a sequence: attribution by residue, and example neurons."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from plmcircuits.report.blocks import Block, Note, Plot
from plmcircuits.report.results import Results, stem, subject
from plmcircuits.report.style import COLOURS, GREY, panels

_LETTERED = 170  # longer sequences get position numbers in place of letters
_PARTS = {"input": "input", "heads": "all heads", "mlps": "all MLPs"}


def draw_track(
    axes: Axes, letters: str, values: Sequence[float], marked: Sequence[bool], first: int, title: str
) -> None:
    """A bar for each token, coloured where marked. `first` is the position of the first one."""
    positions = np.arange(first, first + len(letters))
    for chosen, colour in ((np.array(marked), COLOURS[1]), (~np.array(marked), GREY)):
        axes.vlines(
            positions[chosen], 0, np.asarray(values)[chosen], colors=colour, linewidth=min(6, 480 / len(letters))
        )
    axes.axhline(0, color="black", linewidth=0.5)
    axes.set_xlim(first - 1, first + len(letters))
    axes.set_title(title, loc="left", fontsize=9)
    if len(letters) <= _LETTERED:
        axes.set_xticks([])
        size, under = min(8, 900 / len(letters)), axes.get_xaxis_transform()
        for position, letter in enumerate(letters, first):
            axes.text(
                position, -0.03, letter, fontsize=size, family="monospace", transform=under, ha="center", va="top"
            )


def residues(results: Results) -> Iterator[Block]:
    drawn = set()
    for pool, scores in results.by_pool("residue_scores"):
        for number, (entry, rows) in enumerate(scores.groupby("entry", sort=False), 1):
            drawn |= {entry, entry.rpartition("/")[0]}
            letters = "".join(rows["residue"].mask(rows["masked"], "_"))
            edited = (rows["residue"] != rows["replacement"]).tolist()
            figure, axes = panels(3, 9.6, 1.2, columns=1)
            for ax, (part, title) in zip(axes, _PARTS.items(), strict=True):
                draw_track(ax, letters, rows[part], edited, 1, title)
            caption = (
                f"Attribution at each residue; the mask (_) is at position {rows.query('masked')['position'].item()}. "
                "Orange marks what the counterfactual changes, and up helps the answer. The input row shows which "
                "edits matter, and the other two where the model carries their effect. Choose the proteins with "
                "the setting highlight."
            )
            yield Plot(
                f"{stem('residues', pool)}_{number}", f"Attribution along {entry}: {subject(pool)}", figure, caption
            )
    if drawn and (absent := [name for name in results.settings["highlight"] if name not in drawn]):
        yield Note(f"Not drawn, since no pair that the model solves has that id: {', '.join(absent)}.")
