"""The controls behind the verdict."""

from collections.abc import Iterator

import pandas as pd

from plmcircuits.report.blocks import Block, Table
from plmcircuits.report.results import Results, subject, with_interval


def _shown(rows: pd.DataFrame, *first: str) -> pd.DataFrame:
    values = [with_interval(row.value, row.low, row.high) for row in rows.itertuples()]
    return rows[[*first, "control", "verdict"]].assign(
        value=values, threshold=rows["threshold"], measured=rows["detail"]
    )


def controls(results: Results) -> Iterator[Block]:
    caption = (
        "Each control shows its weakest comparison. Where there is a 95% interval, over homology groups, its lower end "
        "must reach the threshold. The identity across splits and the completeness error must stay below theirs."
    )
    for pool, rows in results.by_pool("controls"):
        yield Table(f"Controls: {subject(pool)}", _shown(rows.query("control != 'overall'")), caption, "verdict")
    if len(tests := results.table("control_tests", counterfactual=results.counterfactual)):
        caption = "Every comparison, for each seed that was tested. A row with no verdict only informs."
        yield Table("All comparisons", _shown(tests, "model", "task", "part"), caption, "verdict", folded=True)
