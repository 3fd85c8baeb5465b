import pytest
from browser import opened
from plmcircuits.report.contents import SECTIONS
from support import query

pytestmark = pytest.mark.slow


def test_the_report_opens_offline_with_every_section_filled(smoke):
    report = smoke / "results/report.html"
    assert report.stat().st_size < 5e6
    with opened(report) as page:
        assert page.locator("section").evaluate_all("all => all.map(s => s.id)") == [section.id for section in SECTIONS]
        [unasked] = page.locator(".absent").all_inner_texts()  # the smoke study loads no text model
        assert "probe_contrasts" in unasked
        mean = query(smoke, "SELECT avg(test) FROM circuit_quality WHERE task = 'synthetic'").iloc[0, 0]
        assert (
            f"nodes recover {mean:.0%} of the effect on untouched pairs (95% interval"
            in page.locator(".finding").first.inner_text()
        )
        assert "smoke test" in page.locator(".caveat").inner_text()
        assert query(smoke, "FROM models")["weights_sha256"][0][:12] in page.locator("#methods").inner_text()
        names = page.locator("figure").evaluate_all("all => all.map(figure => figure.id)")
        assert page.locator("#heads .card img").count() == len(query(smoke, "FROM head_clusters"))
    saved = {path.name for path in (smoke / "results/figures").glob("[!.]*")}
    assert saved == {f"{name}.{kind}" for name in names for kind in ("svg", "pdf")}


def test_the_heads_said_to_attend_to_the_aligned_residue_do_so_in_their_maps(smoke):
    maps = query(
        smoke,
        """FROM attention_maps JOIN repeats USING (task, entry) JOIN head_features USING (task, component)
        WHERE feature = 'aligned_attention' AND value >= 0.2""",
    )
    assert len(maps) >= 2
    for head in maps.itertuples():
        offset = head.starts[1] - head.starts[0]
        partner = head.position + (offset if head.position <= head.ends[0] else -offset)
        assert head.pixels.reshape(head.side, head.side)[head.position].argmax() == partner
        assert f"{head.component} ({head.value:.0%})" in (smoke / "results/report.html").read_text()


def test_a_circuit_compared_with_itself_scores_one(smoke):
    rows = query(smoke, "FROM comparisons")
    assert set(rows["axis"]) == {"task", "counterfactual"}
    assert (rows.query("source == target")[["iou", "recall", "faithfulness", "equal_size_iou"]] == 1).all(axis=None)
    assert (rows.query("source != target")["iou"] < 1).all()
    assert query(smoke, "FROM flip_rates")["counterfactual"].nunique() == 10
