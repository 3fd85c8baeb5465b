"""Group the solved pairs, test that there is an effect to explain, and keep the pairs that flip."""

from collections.abc import Sequence
from dataclasses import replace

from plmcircuits.circuits import verdicts
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.sequences.homology import homology_groups
from plmcircuits.stage import Input, Inputs, Output, Settings
from plmcircuits.store import codecs, tables
from plmcircuits.types import Pair


def _groups(pairs: Sequence[Pair], proteins: Sequence[str], by: str, identity: float) -> list[str]:
    """The user's own group where there is one."""
    own = [pair.group for pair in pairs]
    if all(own) or by == "entry":
        found = [pair.id for pair in pairs]
    elif by == "protein":
        found = list(proteins)
    else:
        found = [f"family{number}" for number in homology_groups([pair.clean for pair in pairs], identity)]
    inherited = {name: group for name, group in zip(found, own, strict=True) if group}
    return [group or inherited.get(name, name) for name, group in zip(found, own, strict=True)]


def main(
    effects: Input,
    flips: Inputs,
    grouping: Settings,
    min_pairs: int,
    min_gap: float,
    pool: Output,
    pools: Output,
    control_tests: Output,
    funnel: Output,
) -> None:
    measured, pairs = tables.read(effects), codecs.read_pool(effects)
    groups = _groups(pairs, measured["protein"].tolist(), **grouping)
    pairs = [replace(pair, group=group) for pair, group in zip(pairs, groups, strict=True)]
    gap = verdicts.gap_tests(measured, groups, min_gap)

    steps = Funnel()
    steps.start("pairs", len(pairs))
    for path in flips:
        flipped = set(tables.read(path).query("flipped")["entry"])
        pairs = [pair for pair in pairs if pair.id in flipped]
        steps.step(f"still right under the counterfactual ({path.stem})", len(pairs))
    families = len({pair.group for pair in pairs})
    obstacle = None
    if any(test["verdict"] == verdicts.FAIL for test in gap):
        obstacle = verdicts.NO_EFFECT
    elif len(pairs) < min_pairs or families < 3:
        obstacle = f"the pool is too small ({len(pairs)} pairs in {families} groups; it needs {min_pairs} in 3)"
        if len(pairs) >= min_pairs:
            obstacle += ", so add unrelated proteins, or give the pairs groups of your own"

    pool.write([] if obstacle else map(codecs.pair_row, pairs))
    pools.write([{"pairs": len(pairs), "groups": families, "obstacle": obstacle}])
    control_tests.write(gap)
    funnel.write(steps.rows)
