"""The one policy on letters. A letter is kept as it is or the sequence is refused, so positions never shift."""

import re

LETTERS = "ACDEFGHIKLMNPQRSTVWYXBZUO"  # each has a token of its own in every ESM model
_NUCLEOTIDES = frozenset("ACGTUN")
_CURES = {
    "-": "an alignment gap; remove the gaps",
    ".": "an alignment gap; remove the gaps",
    "*": "a stop inside the sequence; cut it there",
    "J": "not a token of the models; write I, L or X",
}
_UPPER = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ")  # str.upper turns ß into SS


def tidy(text: str) -> str:
    """Upper case, without white space or one final stop."""
    return "".join(text.split()).translate(_UPPER).removesuffix("*")


def fault(sequence: str, also: str = "") -> str | None:
    """Why a tidied sequence is unusable, with the cure. `also` lists further characters to accept."""
    if not sequence:
        return "the sequence is empty"
    if bad := re.search(f"[^{LETTERS}{also}]", sequence):
        return f"{bad[0]!r} at position {bad.start() + 1} is {_CURES.get(bad[0], 'not an amino acid')}"
    if len(sequence) >= 20 and _NUCLEOTIDES.issuperset(sequence) and len(set(sequence)) >= 3:
        return "this is DNA or RNA; translate it first"
    return None
