"""How figures look: one type size, colours that colour-blind readers can tell apart, and text as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]  # Okabe and Ito
GREY = "#999999"
SIGNED = "RdBu_r"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.markersize": 4,
    "savefig.dpi": 200,
    "text.parse_math": False,  # a $ in a user's label is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "plmcircuits",
    "pdf.fonttype": 42,
}


def panels(count: int = 1, width: float = 3.3, height: float = 2.8, columns: int = 3) -> tuple[Figure, list[Axes]]:
    """A figure of `count` axes, each of about the given size in inches."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def matrix(axes: Axes, values: pd.DataFrame, title: str, form: str = ".2f", limits: Sequence[float] = ()) -> None:
    """A small heatmap with each value written in its cell."""
    array = values.to_numpy(dtype=float)
    low, high = limits or (0, np.nanmax(np.abs(array), initial=1e-9))
    axes.imshow(array, cmap="Blues", vmin=low, vmax=high, aspect="auto")
    for (row, column), value in np.ndenumerate(array):
        colour = "white" if value > low + 0.6 * (high - low) else "black"
        axes.text(column, row, "" if np.isnan(value) else f"{value:{form}}", ha="center", va="center", color=colour)
    axes.set_xticks(range(array.shape[1]), map(str, values.columns), rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(array.shape[0]), map(str, values.index))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title(title)


def group_colour(name: str) -> str:
    """One colour for a head type or another group, in every figure."""
    named = ["induction", "relative position", "AA-biased", "MLPs", "unclassified 2", "unclassified 3"]
    return COLOURS[named.index(name)] if name in named else "black" if name == "residual stream" else GREY


def whole_numbers(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(integer=True))
