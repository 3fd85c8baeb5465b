"""Sum up the logit lens and the edges by group."""

from plmcircuits.circuits.consistency import seeds_needed
from plmcircuits.heads import groups
from plmcircuits.stage import Input, Inputs, Output
from plmcircuits.store import codecs, tables


def main(
    head_clusters: Input,
    consensus: Input,
    component_lens: Input,
    edges: Inputs,
    share: float,
    seeds: int,
    logit_lens: Output,
    interactions: Output,
) -> None:
    labels = tables.read(head_clusters).set_index("component")["label"].to_dict()
    group_of = groups.group_of(labels, codecs.read_kept(consensus))
    logit_lens.write(groups.lens_by_group(tables.read(component_lens), group_of) if group_of else [])
    interactions.write(groups.interactions(tables.read(edges), group_of, seeds_needed(share, seeds)) if edges else [])
