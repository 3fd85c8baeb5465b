"""The mechanism in groups: the input, the head clusters, the consistent MLPs and the logits. No torch."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from plmcircuits.circuits.graph import INPUT, LOGITS


def group_of(head_labels: Mapping[str, str], consistent: Iterable[str]) -> dict[str, str]:
    return dict(head_labels) | {name: "MLPs" for name in consistent if name.startswith("m")}


def lens_by_group(lens: pd.DataFrame, groups: Mapping[str, str]) -> pd.DataFrame:
    names = lens["component"].map(groups).mask(lens["component"].str.startswith("residual"), "residual stream")
    members = lens.assign(group_name=names).groupby(["group_name", "layer"], as_index=False)
    return members.agg(members=("accuracy", "size"), probability=("probability", "mean"), accuracy=("accuracy", "mean"))


def edge_ends(components: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The node that each edge leaves, and the node that it enters."""
    return components.str.replace(r"->.*", "", regex=True), components.str.replace(r".*->|\.[qkv]$", "", regex=True)


def interactions(edges: pd.DataFrame, groups: Mapping[str, str], min_seeds: int) -> pd.DataFrame:
    """From the edge consensus: the edges in enough circuits whose score has one sign in all seeds, by group."""
    sizes = Counter(groups.values())
    named = {name: group for name, group in groups.items() if sizes[group] > 1} | {INPUT: INPUT, LOGITS: LOGITS}
    steady = edges[(edges["n_seeds"] >= min_seeds) & edges["sign_agrees"]]
    sources, targets = edge_ends(steady["component"])
    signs = np.where(steady["all_seed_score"] > 0, "positive", "negative")
    steady = steady.assign(source_group=sources.map(named), target_group=targets.map(named), sign=signs)
    cells = steady.groupby(["source_group", "target_group", "sign"])["all_seed_score"]
    return pd.DataFrame({"value": 1000 * cells.mean(), "edges": cells.size(), "total": cells.sum()}).reset_index()
