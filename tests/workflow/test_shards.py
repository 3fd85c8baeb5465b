import pandas as pd
import pytest
from support import run_study

pytestmark = pytest.mark.slow


def test_results_do_not_depend_on_the_number_of_shards(tmp_path):
    def study(scan_shards, screen_shards):
        run_study(
            tmp_path,
            "accuracy",
            preset="smoke",
            tasks=["approximate"],
            accuracy_tasks=[],
            scan={"max_length": 200, "shards": scan_shards},
            screen={"max_entries": 40, "max_masks": 1, "shards": screen_shards},
        )
        results = tmp_path / "results"
        families = [pd.read_parquet(results / f"work/families/gapless/shard{i}.parquet") for i in range(scan_shards)]
        screens = [
            pd.read_parquet(results / f"accuracy/esm2_8m/approximate/shard{i}.parquet") for i in range(screen_shards)
        ]
        assert all(len(shard) for shard in families + screens)
        whole = [pd.read_parquet(results / table) for table in ("repeats", "task_accuracy", "funnel", "work/solved")]
        return [pd.concat(screens).sort_values(["entry", "position"], ignore_index=True), *whole]

    for one, several in zip(study(1, 1), study(2, 2), strict=True):
        pd.testing.assert_frame_equal(one, several, check_exact=True)
