"""The fixed split of a data set into training and test items. No torch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from plmcircuits.errors import InputError, warn
from plmcircuits.probes.inputs import Item
from plmcircuits.seeding import draw
from plmcircuits.sequences.homology import homology_groups


def sample_classes(items: Sequence[Item], per_class: int | None, seed: int, source: str) -> list[Item]:
    """At most `per_class` items of each class, spread over its folds and groups. Classes favour the same groups."""
    rows = pd.DataFrame(map(vars, sorted(items, key=lambda item: draw(seed, "probe sample", item.group or item.id))))
    for column in ("group", "fold"):
        rows = rows.iloc[rows.groupby(["label", column]).cumcount().to_numpy().argsort(kind="stable")]
    kept = set(rows.groupby("label").head(per_class or len(rows))["id"])
    if len(kept) < len(items):
        warn(f"{source}: using a sample of {len(kept):,} of {len(items):,} items; see probes.max_per_class")
    return [item for item in items if item.id in kept]


def _grouped(items: Sequence[Item], identity: float) -> list[Item]:
    """Where the table gives no group: homologous sequences, or equal texts, form one."""
    loose = [item for item in items if not item.group]
    contents = [item.content for item in loose]
    if loose and loose[0].kind == "sequence":
        numbers = homology_groups(contents, identity)
    else:
        numbers = pd.factorize(pd.Series([text.casefold() for text in contents]))[0].tolist()
    found = {item.id: f"found {number + 1}" for item, number in zip(loose, numbers, strict=True)}
    return [replace(item, group=item.group or found[item.id]) for item in items]


def _test_by_fold(items: Sequence[Item], share: float, source: str) -> list[bool]:
    """The fold named test, or else the last folds."""
    folds = sorted({item.fold for item in items}, key=lambda fold: (len(fold), fold))
    if len(folds) < 2:
        raise InputError(f"{source}: every item is in the fold {folds[0]!r}. Give two or more, or drop the column.")
    tested = ["test"] if "test" in folds else folds[-min(max(1, round(share * len(folds))), len(folds) - 1) :]
    return [item.fold in tested for item in items]


def _test_by_group(items: Sequence[Item], share: float, seed: int) -> list[bool]:
    """Deal whole groups, large ones first, to the side on which their main label is furthest below its share."""
    groups: dict[str, Counter[str]] = {}
    for item in items:
        groups.setdefault(item.group, Counter())[item.label] += 1
    train: Counter[str] = Counter()
    test: Counter[str] = Counter()
    tested = set()
    for name in sorted(groups, key=lambda name: (-groups[name].total(), draw(seed, "probe split", name))):
        [(label, _)] = groups[name].most_common(1)
        if test[label] / share < train[label] / (1 - share):
            tested.add(name)
        (test if name in tested else train).update(groups[name])
    return [item.group in tested for item in items]


def split_items(items: Sequence[Item], share: float, identity: float, seed: int, source: str) -> pd.DataFrame:
    """Rows of the table `probe_items`, with about `share` of them in the test split."""
    if len({item.label for item in items}) < 2:
        raise InputError(f"{source}: every item has the label {items[0].label!r}. A probe needs two or more classes.")
    grouped = _grouped(items, identity)
    tested = _test_by_fold(items, share, source) if items[0].fold else _test_by_group(grouped, share, seed)
    rows = pd.DataFrame(map(vars, grouped)).rename(columns={"id": "item", "group": "group_id"}).drop(columns="fold")
    rows["split"] = ["test" if is_test else "train" for is_test in tested]
    if len(crossing := rows.groupby("group_id").filter(lambda group: group["split"].nunique() > 1)):
        warn(
            f"{source}: the folds put {len(crossing)} items of one group, such as {crossing['item'].iloc[0]!r}, "
            "on both sides of the split, which inflates the accuracy"
        )
    for label, sides in rows.groupby("label")["split"]:
        if sides.nunique() < 2:
            raise InputError(
                f"{source}: the {len(sides)} item(s) labelled {label!r} all fall in the {sides.iloc[0]} split. Check "
                "the label's spelling, and give each class unrelated items for both sides, or remove it."
            )
    return rows
