"""Pool each protein's head outputs once, for every method and seed."""

from plmcircuits.model_stage import open_model
from plmcircuits.probes.data import save_arrays
from plmcircuits.probes.pooling import pool_proteins
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import tables


def main(job: Job, probe_items: Input, pooled: Output) -> None:
    items = tables.read(probe_items)
    arrays = pool_proteins(open_model(job), items["item"].tolist(), items["content"].tolist())
    save_arrays(pooled.draft, "pooled", arrays, {"reading": {}})
