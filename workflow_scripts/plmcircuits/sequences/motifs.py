"""PROSITE patterns, such as C-x(2,4)-[CH] or CxxC."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from plmcircuits.amino_acids import STANDARD
from plmcircuits.errors import InputError

_ELEMENT = re.compile(r"(X|[A-Z]|\[[A-Z]+\]|\{[A-Z]+\})(?:\((\d{1,4})(?:,(\d{1,4}))?\))?-?", re.ASCII)
_MAX_SPACINGS = 1000  # bounds the search's backtracking


@dataclass(frozen=True)
class Element:
    """The residues that may stand here (None for any), from `least` to `most` times."""

    allowed: str | None
    least: int
    most: int


@dataclass(frozen=True)
class Motif:
    elements: list[Element]
    pattern: re.Pattern[str]

    def matches(self, sequence: str) -> Iterator[list[range]]:
        """The positions of each element, for each place where the motif starts. Matches may overlap."""
        for match in self.pattern.finditer(sequence):
            yield [range(*match.span(group)) for group in range(1, len(self.elements) + 1)]


def _element(match: re.Match[str]) -> Element:
    text, least = match[1], int(match[2] or 1)
    allowed = "".join(r for r in STANDARD if r not in text) if text[0] == "{" else text.strip("[]")
    return Element(None if text == "X" else allowed, least, int(match[3] or least))


def parse_motif(text: str) -> Motif:
    whole = "".join(text.split()).upper().removesuffix(".")
    body = whole.removeprefix("<").removesuffix(">").strip("-")
    elements, at = [], 0
    while at < len(body):
        match = _ELEMENT.match(body, at)
        if not match or (element := _element(match)).least > element.most or element.allowed == "":
            raise InputError(
                f"The motif {text!r} cannot be read from {body[at : at + 12]!r} on. Write it as PROSITE does: "
                "letters, x, [ST] for either, {P} for any other, and (2) or (2,4) for repeats, as in C-x(2)-C."
            )
        elements.append(element)
        at = match.end()
    if math.prod(element.most - element.least + 1 for element in elements) > _MAX_SPACINGS:
        raise InputError(f"The motif {text!r} allows over {_MAX_SPACINGS} spacings. Narrow its ranges.")
    groups = "".join(f"({f'[{e.allowed}]' if e.allowed else '.'}{{{e.least},{e.most}}}?)" for e in elements)
    return Motif(elements, re.compile(f"(?={'^' * whole.startswith('<')}{groups}{'$' * whole.endswith('>')})"))
