"""Read a probe data set and fix its split."""

from plmcircuits.probes import inputs, splits
from plmcircuits.stage import MaybeSource, Output


def main(
    table: MaybeSource,
    dataset: str,
    classes: list[str],
    max_per_class: int | None,
    test_share: float,
    identity: float,
    data_seed: int,
    probe_items: Output,
) -> None:
    source = str(table or dataset)
    items = inputs.of_classes(inputs.read_set(table), classes, source)
    drawn = splits.sample_classes(items, max_per_class, data_seed, source)
    probe_items.write(splits.split_items(drawn, test_share, identity, data_seed, source))
