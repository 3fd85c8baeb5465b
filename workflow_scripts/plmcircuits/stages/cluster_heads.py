"""Sort the consistent heads into types."""

from plmcircuits.heads import clustering
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs, tables


def main(
    job: Job,
    head_features: Input,
    consensus: Input,
    clusters: int,
    floors: dict[str, float],
    head_clusters: Output,
    cluster_quality: Output,
    cluster_profiles: Output,
) -> None:
    rows = tables.read(head_features)
    rows = rows[rows["component"].isin(codecs.read_kept(consensus)) & rows["clustered"]]
    if rows.empty:
        for output in job.outputs.values():
            output.write([])
        return
    features = rows.pivot(index=["layer", "head", "component"], columns="feature", values="value")
    features = features[rows["feature"].unique()]
    assigned = clustering.cluster_heads(features, clusters, floors)
    head_clusters.write(assigned.reset_index())
    cluster_quality.write(clustering.cluster_quality(features))
    cluster_profiles.write(clustering.cluster_profiles(features, assigned["label"]))
