"""Draw one seed's pairs from the pool, and split them."""

from plmcircuits.seeding import generator
from plmcircuits.sequences.splits import split_pairs
from plmcircuits.stage import Input, Output
from plmcircuits.store import codecs


def main(pool: Input, size: int, shares: list[float], seed: int, pairs: Output) -> None:
    splits = split_pairs(codecs.read_pool(pool), size, shares, generator(seed, "splits"))
    pairs.write(codecs.pair_row(pair) | {"split": name} for name, members in splits.items() for pair in members)
