"""What a report is made of. Every string here is plain text, which the template escapes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """`name` is also the stem of the figure's files. The caption says how to read it."""

    name: str
    title: str
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Table:
    """`verdict_column` is shown as coloured badges. A long table starts folded in any case."""

    title: str
    frame: pd.DataFrame
    caption: str
    verdict_column: str | None = None
    folded: bool = False


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Card:
    title: str
    facts: list[str]
    png: bytes | None


@dataclass(frozen=True)
class Cards:
    title: str
    cards: list[Card]
    caption: str


type Block = Plot | Table | Note | Cards


@dataclass(frozen=True)
class Section:
    """`absent` is shown if the section yields no block."""

    id: str
    title: str
    blocks: Callable[..., Iterable[Block]] = field(repr=False)
    absent: str = "This part was not run."
    needs_repeats: bool = False
