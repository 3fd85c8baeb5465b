from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plmcircuits.amino_acids import STANDARD
from plmcircuits.sequences import counterfactuals, filters, homology, tasks
from plmcircuits.sequences.counterfactuals import COUNTERFACTUALS
from plmcircuits.sequences.screening import masked_positions
from plmcircuits.sequences.splits import split_pairs
from plmcircuits.sequences.synthetic import plant
from plmcircuits.types import Repeat
from support import random_sequence, repeat_pairs

RNG = np.random.default_rng(0)
#                          0    5    10   15   20
GAPPED = Repeat("g", "g", "MACDEFGHWWACDKEFAHW", (1, 10), ("ACD-EFGH", "ACDKEFAH"))


def test_table_4_of_the_paper():
    assert COUNTERFACTUALS["blosum100"]("KLRHQLSFYGVAFALG", RNG) == "RIKYEIAYFAISYSIA"
    assert COUNTERFACTUALS["opposite100"]("KLRHQLSFYGVAFALG", RNG) == "CDCCCDWPDIRWPWDI"
    assert COUNTERFACTUALS["blosum100"](STANDARD + "UOB", RNG) == "SKDEAEDAYVIRLYAASYFIXXD"
    assert COUNTERFACTUALS["opposite100"](STANDARD, RNG) == "WCWLECCICGDCDPFWGNDR"


@pytest.mark.parametrize("name", COUNTERFACTUALS)
@given(seed=st.integers(0, 1000), unit=st.integers(4, 20), copy=st.integers(0, 1))
def test_a_counterfactual_changes_its_share_of_the_source_copy_and_nothing_else(name, seed, unit, copy):
    repeat = plant("p", 120, unit, 5, 0.8, True, np.random.default_rng(seed))
    position = repeat.starts[copy] + 1
    pair = counterfactuals.make_pair(repeat, position, name, seed)
    changed = {i for i, (a, b) in enumerate(zip(pair.clean, pair.counterfactual, strict=True)) if a != b}
    assert changed <= set(range(*repeat.spans[1 - copy]))
    if percent := "".join(filter(str.isdigit, name)):
        assert len(changed) == max(1, int(percent) * unit // 100)
    edit = counterfactuals.random_edit(pair, seed)
    edited = {i for i in range(120) if edit[i] != pair.clean[i]}
    assert len(edited) == len(changed) and not edited & {*changed, position}


def test_the_control_segment_mirrors_the_source_across_the_masked_copy():
    repeat = Repeat("p", "p", "A" * 60, (5, 20), ("A" * 10,) * 2)
    assert counterfactuals.control_span(repeat, 22, either_side=False) == (35, 45)
    assert counterfactuals.control_span(repeat, 7, either_side=False) is None
    assert counterfactuals.control_span(repeat, 7, either_side=True) == (35, 45)


def test_position_classes():
    assert tasks.conserved(GAPPED) == [1, 2, 3, 4, 5, 7, 10, 11, 12, 14, 15, 17]
    assert tasks.beside_substitution(GAPPED) == [5, 7, 15, 17]
    assert tasks.beside_gap(GAPPED) == [3, 4, 12, 14]
    assert tasks.beside_insertion(GAPPED) == [12, 14]


@pytest.mark.parametrize("name", tasks.TASKS)
def test_every_task_masks_positions_of_its_copies_within_the_cap(name):
    masks = masked_positions(GAPPED, tasks.TASKS[name], 3, 0)
    assert 0 < len(masks) <= 3 and any(masks.values()) and set(masks) <= set(GAPPED.partners)


def test_balancing_keeps_the_close_repeats_and_a_fifth_as_many_from_each_other_bin():
    repeats = [plant(f"{i}_{n}", 50, 20, 0, i / 20, False, RNG) for i in range(10, 17) for n in range(10)]
    identities = [round(20 * repeat.identity) for repeat in filters.balance_identity(repeats, RNG)]
    assert np.bincount(identities)[10:].tolist() == [4, 4, 4, 4, 4, 10, 10]


@given(st.integers(0, 1000), st.integers(3, 12))
def test_splits_hold_every_pair_once_and_never_divide_a_group(seed, groups):
    pool = [replace(pair, group=str(i % groups)) for i, pair in enumerate(repeat_pairs([20] * 24))]
    splits = split_pairs(pool, 24, [0.5, 0.25, 0.25], np.random.default_rng(seed))
    assert sorted(p.id for members in splits.values() for p in members) == sorted(p.id for p in pool)
    assert all(splits.values()) and sum(len({p.group for p in members}) for members in splits.values()) == groups


def test_a_pool_of_exactly_the_sample_size_is_still_shuffled():
    pool = repeat_pairs([20] * 24)
    draws = [split_pairs(pool, 24, [0.5, 0.5, 0], np.random.default_rng(seed)) for seed in range(5)]
    assert len({frozenset(split["discovery"]) for split in draws}) == 5


def test_homologues_share_a_group_and_strangers_do_not():
    a, b = random_sequence(100, 1), random_sequence(100, 2)
    relative = "".join("A" if i % 3 == 0 else letter for i, letter in enumerate(a[:50] + a[55:]))
    assert homology.homology_groups([a, b, relative, b, "MKWCHHYT", "MKWCHHYA"], 0.3) == [0, 1, 0, 1, 2, 2]
    assert homology.highest_identity([relative], [b, a]) == pytest.approx(0.68, abs=0.04)
    assert homology.highest_identity([a], [b]) < 0.2


def test_field_report_02_a_selenocysteine_in_the_source_copy_becomes_x_and_shifts_nothing():
    repeat = Repeat("p", "p", "AUDWAUD", (0, 4), ("AUD", "AUD"))
    assert counterfactuals.make_pair(repeat, 6, "blosum100", 0).counterfactual == "SXEWAUD"
