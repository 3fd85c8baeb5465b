"""Against the stored output of SEG and RADAR."""

import numpy as np
import pandas as pd
import plmcircuits
import pytest
from plmcircuits.sequences import filters, finders, radar
from plmcircuits.sequences.seg import mask_low_complexity
from plmcircuits.sequences.tasks import beside_substitution
from plmcircuits.types import Protein, Repeat
from support import DATA, cli, random_sequence, tsv

PROTEINS = pd.read_csv(DATA / "oracle_proteins.tsv.gz", sep="\t", keep_default_na=False, index_col="id")
FAMILIES = pd.read_csv(DATA / "oracle_families.tsv.gz", sep="\t")
STRONG = FAMILIES.query("verdict == 'pass' and blosum62 >= 50")


def spans(text):
    return tuple(tuple(map(int, span.split("-"))) for span in text.split(",") if span)


def family(row):
    return finders.Family(spans(row.spans), tuple(row.alignments.upper().replace(".", "-").split(",")), 0)


def as_repeat(name, found):
    return Repeat(name, name, PROTEINS.sequence[name], tuple(start for start, _ in found.spans), found.rows)


def recall(rows, find, measure=lambda repeat: {c for c in repeat.columns if None not in c}):
    shares = []
    for row in rows.itertuples():
        found = [f for f in find(mask_low_complexity(PROTEINS.sequence[row.id]), 40) if len(f.spans) == 2]
        if wanted := set(measure(as_repeat(row.id, family(row)))):
            shares.append(len(wanted & {x for f in found for x in measure(as_repeat(row.id, f))}) / len(wanted))
    return np.mean(shares)


@pytest.fixture(scope="module")
def fasta(tmp_path_factory):
    path = tmp_path_factory.mktemp("oracle") / "proteins.fasta"
    path.write_text("".join(f">{name}\n{sequence}\n" for name, sequence in PROTEINS.sequence.items()))
    return path


def test_seg_gives_the_oracles_mask(fasta):
    masks = {name: set() for name in PROTEINS.index}
    for row in tsv(cli("seg", fasta).stdout).itertuples():
        masks[row.id] |= set(range(row.start - 1, row.end))
    assert masks == {name: {i for s in spans(text) for i in range(*s)} for name, text in PROTEINS.seg.items()}


def test_strong_gapless_repeats_are_recalled():
    gapless = STRONG.query("kind != 'indel'")
    assert recall(gapless, finders.similar_pairs) >= 0.9
    assert recall(gapless, finders.similar_pairs, beside_substitution) >= 0.9
    assert recall(gapless, finders.gapless_families) >= 0.65


def test_the_gapped_finder_recalls_more_of_radars_indel_repeats():
    indels = STRONG.query("kind == 'indel'")
    assert recall(indels, finders.gapped_families) > recall(indels, finders.gapless_families) > 0.5


def test_the_command_spells_its_spans_and_rarely_fires_on_shuffles(fasta):
    every, kept = (tsv(cli("repeats", fasta, *flag).stdout) for flag in (["--keep-all"], []))
    assert 0 < len(kept) < len(every) == len(every.merge(kept, how="outer"))
    for row in every.itertuples():
        sequence = PROTEINS.sequence[row.id]
        assert (sequence[row.start1 - 1 : row.end1], sequence[row.start2 - 1 : row.end2]) == (
            row.aligned1,
            row.aligned2,
        )
    assert PROTEINS.query("set == 'shuffled'").index.isin(every["id"]).mean() <= 0.01


def test_planted_copies_and_gaps_are_found():
    unit, (a, b, c, d) = "WCHMFYDKRNQEWPCTHIYM", (random_sequence(15, seed) for seed in range(4))
    [three] = finders.gapless_families(a + unit + b + unit + c + unit + d, 40)
    assert len(three.spans) == 3 and all(unit in row for row in three.rows)
    [found] = plmcircuits.repeats([("p", a + unit + b + unit[:10] + "GG" + unit[10:] + c)], gapped=True, keep_all=True)
    assert f"{unit[:10]}--{unit[10:]}" in found.aligned1 and f"{unit[:10]}GG{unit[10:]}" in found.aligned2


@pytest.mark.parametrize("seed", range(5))
def test_exact_words_equal_a_brute_force_search(seed):
    s = "".join(np.random.default_rng(seed).choice(list("ACD"), 40))
    expected = {
        s[i : i + n]
        for i in range(40)
        for j in range(i + 1, 40)
        for n in range(4, 41 - j)
        if s[i : i + n] == s[j : j + n] and (i == 0 or s[i - 1] != s[j - 1]) and (j + n == 40 or s[i + n] != s[j + n])
    }
    assert set(finders.exact_words(s, 4)) == expected


def test_the_filters_give_the_stored_verdicts_on_radars_families():
    for name, rows in FAMILIES.groupby("id"):
        protein, families = Protein(name, PROTEINS.sequence[name]), [family(row) for row in rows.itertuples()]
        entries = filters.entries_of(protein, families, filters.Wanted(strict=False))
        passing = rows.query("verdict == 'pass'")
        assert [tuple(entry.spans) for entry in entries] == [spans(text) for text in passing.spans]
        assert [filters.is_isolated(entry, strict=False) for entry in entries] == (passing.isolated == 1).tolist()


def test_radars_raw_output_parses_to_the_stored_families():
    parsed = dict(radar.read_radar(DATA / "radar_sample.txt"))
    assert len(parsed) == 14
    for name, families in parsed.items():
        expected = [family(row) for row in FAMILIES[FAMILIES.id == name].itertuples()]
        assert [f[:2] for f in families] == [f[:2] for f in expected]
