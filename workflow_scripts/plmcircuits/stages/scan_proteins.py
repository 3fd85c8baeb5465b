"""Mask one shard of the proteins with SEG, and find their repeat families."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.progress import progress
from plmcircuits.sequences import radar
from plmcircuits.sequences.finders import FINDERS, Family
from plmcircuits.sequences.seg import mask_low_complexity
from plmcircuits.stage import Input, MaybeSource, Output, Settings
from plmcircuits.store import tables
from plmcircuits.types import Protein

type Finder = Callable[[list[Protein]], dict[str, list[Family]]]


def _saved(path: Path, proteins: Path, shard: int, shards: int) -> Finder:
    wanted = {row["protein"] for block in tables.read_groups(proteins, shard, shards) for row in block}
    saved = {name: families for name, families in radar.read_radar(path) if name in wanted}
    if missing := sorted(wanted - set(saved)):
        raise InputError(
            f"{path}: no output for {len(missing)} of the proteins, such as {missing[0]!r}. "
            "Set `proteins` to the FASTA file that RADAR was run on."
        )
    return lambda _: saved


def _builtin(name: str, threshold: int, masked: list[Protein]) -> dict[str, list[Family]]:
    return {protein.id: FINDERS[name](protein.sequence, threshold) for protein in masked}


def main(
    proteins: Input, finder: str, options: Settings, saved: MaybeSource, shard: int, shards: int, families: Output
) -> None:
    find: Finder
    if saved:
        find = _saved(saved, proteins, shard, shards)
    elif finder == "radar":
        find = partial(radar.run_radar, options["program"], seed=options["seed"])
    else:
        find = partial(_builtin, finder, options["threshold"])
    with families.writer() as append:
        for block in progress(tables.read_groups(proteins, shard, shards), "scanning", "blocks"):
            found = find([Protein(row["protein"], mask_low_complexity(row["sequence"])) for row in block])
            append(
                row
                | {"starts": [s for s, _ in f.spans], "ends": [e for _, e in f.spans], "rows": f.rows, "score": f.score}
                for row in block
                for f in found.get(row["protein"], [])
            )
