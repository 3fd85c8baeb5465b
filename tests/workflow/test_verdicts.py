"""Whole studies whose right answer is known, asked as a user's own question."""

from dataclasses import replace

import pytest
from browser import opened
from planted import planted_pairs, save_planted
from plmcircuits.sequences.counterfactuals import random_edit
from support import query, repeat_pairs, run_study, write_pairs

pytestmark = pytest.mark.slow

HOSTILE = ["<script>alert(1)</script>", 'it\'s "q"; DROP TABLE pairs', "../../up", "$(touch pwned)", "=1+1", "$x^{"]


def verdicts(folder):
    return query(folder, "FROM controls").groupby("control")["verdict"].agg(set).to_dict()


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Two checkpoints of one shape, in a folder with a space, on pairs with hostile ids."""
    folder = tmp_path_factory.mktemp("planted") / "my study"
    models = [save_planted(folder / "base", 1, 2), save_planted(folder / "fine tuned $(x)", 1, 3)]
    pairs = planted_pairs(40)
    pairs[: len(HOSTILE)] = [replace(pair, id=name) for pair, name in zip(pairs, HOSTILE, strict=False)]
    (folder / "sites.csv").write_text("id,position,concept\n" + "".join(f"{p.id},3,{HOSTILE[0]}\n" for p in pairs[6:]))
    own = {"pairs": write_pairs(folder / "my pairs.tsv", pairs), "annotations": "sites.csv", "highlight": HOSTILE}
    run_study(folder, preset="full", models=models, seeds=[1, 2], search={"ranking": "signed"}, **own)
    return folder


def test_exactly_the_planted_heads_are_recovered_and_the_verdict_is_pass(planted):
    kept = query(planted, "FROM consensus WHERE level = 'nodes'").groupby("model")["component"].agg(set).to_dict()
    assert kept == {"base": {"input", "a0.h1", "a1.h2"}, "fine_tuned_x": {"input", "a0.h1", "a1.h3"}}
    assert len(verdicts(planted)) == 7 and all(found == {"pass"} for found in verdicts(planted).values())
    edges = query(planted, "FROM consensus WHERE level = 'edges' AND model = 'base'")["component"]
    assert set(edges) == {"input->a0.h1.v", "a0.h1->a1.h2.k", "input->a1.h2.v", "a1.h2->logits"}


def test_field_report_14_the_report_and_the_database_state_the_ranking(planted):
    assert query(planted, "FROM settings WHERE setting = 'search.ranking'")["value"].item() == '"signed"'
    assert "ranked by their signed attribution" in (planted / "results/report.html").read_text()


def test_own_annotations_become_concepts(planted):
    own = query(planted, "FROM concepts WHERE category = 'own'")
    assert set(own["concept"]) == {HOSTILE[0]} and (own["others"] == 24 * own["members"]).all()


def test_two_checkpoints_are_compared(planted):
    rows = query(planted, "FROM comparisons WHERE axis = 'model' AND source != target")
    assert len(rows) == 4
    assert rows["head_iou"].tolist() == pytest.approx([1 / 3] * 4)
    assert rows["faithfulness"].abs().max() < 0.01


def test_hostile_ids_stay_text_and_parts_that_need_repeats_are_marked(planted):
    assert set(query(planted, "FROM residue_scores")["entry"]) == set(HOSTILE)
    assert not [path for path in planted.parent.rglob("*") if path.name in ("pwned", "up")]
    with opened(planted / "results/report.html") as page:
        assert all(f"Attribution along {name}" in page.locator("#residues").inner_text() for name in HOSTILE)
        assert "Not applicable" in page.locator("#counterfactuals").inner_text()
        assert page.locator("#across_models_pairs_given").count() == 1


def test_random_weights_do_not_pass(tmp_path, checkpoint):
    pairs = [replace(pair, foil="B") for pair in repeat_pairs([30] * 60)]
    table = write_pairs(tmp_path / "pairs.tsv", pairs)
    run_study(tmp_path, "quick", preset="smoke", models=[checkpoint("esmc")[0]], pairs=table)
    assert "No circuit found" in (tmp_path / "results/quick/report.html").read_text()


def test_a_counterfactual_that_misses_the_repeat_ends_with_no_effect_to_explain(tmp_path):
    pairs = [
        replace(pair, counterfactual=random_edit(pair, 1, spare=range(pair.position - 24, pair.position + 7)))
        for pair in repeat_pairs([60] * 20, unit=14)
    ]
    run_study(tmp_path, preset="smoke", seeds=[1], pairs=write_pairs(tmp_path / "pairs.tsv", pairs))
    assert query(tmp_path, "FROM task_accuracy")["accuracy"].item() > 0.8
    found = verdicts(tmp_path)
    assert (found["gap"], found["random_circuits"], found["overall"]) == ({"fail"}, {"not run"}, {"fail"})
    assert "no effect to explain" in (tmp_path / "results/report.html").read_text()
