"""Comparisons with fixed thresholds, and the verdict that they add up to. No torch."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from plmcircuits import intervals
from plmcircuits.intervals import Estimate

type Test = dict[str, Any]

PASS, FAIL, NOT_RUN = "pass", "fail", "not run"
CONTROLS = ("gap", "random_circuits", "necessity", "exact_patching", "stability", "leakage")
COLUMNS = ("control", "value", "low", "high", "threshold", "verdict", "detail")
NO_EFFECT = "there is no effect to explain"
NAN = float("nan")


def _test(control: str, detail: str, value: Estimate | float, threshold: float, verdict: str | None) -> Test:
    estimate = value if isinstance(value, Estimate) else Estimate(float(value), NAN, NAN)
    return {"control": control, **estimate._asdict(), "threshold": threshold, "verdict": verdict, "detail": detail}


def at_least(control: str, detail: str, value: Estimate | float, threshold: float) -> Test:
    """Passes if the value, or the lower end of its interval where it has one, exceeds or meets the threshold."""
    judged = value.low if isinstance(value, Estimate) else value
    verdict = NOT_RUN if math.isnan(judged) else PASS if judged >= threshold else FAIL
    return _test(control, detail, value, threshold, verdict)


def at_most(control: str, detail: str, value: float, threshold: float) -> Test:
    verdict = NOT_RUN if math.isnan(value) else PASS if value <= threshold else FAIL
    return _test(control, detail, value, threshold, verdict)


def for_information(control: str, detail: str, value: Estimate | float) -> Test:
    return _test(control, detail, value, NAN, None)


def not_run(control: str, reason: str) -> Test:
    return _test(control, reason, NAN, NAN, NOT_RUN)


def gap_tests(effects: pd.DataFrame, groups: Sequence[str], min_gap: float) -> list[Test]:
    """On all solved entries. After the filter on flips, any counterfactual would seem to work."""
    if len(set(groups)) < 2:
        return [not_run("gap", f"the model solves {len(effects)} entries in fewer than two groups")]
    drop = intervals.mean(effects["clean"] - effects["corrupt"], groups)
    tests = [at_least("gap", "drop in the metric under the counterfactual", drop, min_gap)]
    edited = effects.assign(group=groups).dropna(subset="control")
    lead = intervals.mean(edited["control"] - edited["corrupt"], edited["group"].tolist())
    detail = "drop under the counterfactual beyond that under a control edit"
    if math.isnan(lead.low):
        return [*tests, for_information("gap", "too few pairs leave room for a control edit", NAN)]
    return [*tests, at_least("gap", detail, lead, min_gap)]


def _margin(test: Mapping[str, Any]) -> tuple[int, float]:
    """Orders tests from the clearest failure to the clearest pass."""
    judged = test["value"] if pd.isna(test["low"]) else test["low"]
    distance = 0.0 if test["verdict"] == NOT_RUN else abs(judged - test["threshold"])
    return (FAIL, NOT_RUN, PASS).index(test["verdict"]), -distance if test["verdict"] == FAIL else distance


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def judge(tests: Sequence[Test], obstacle: str | None, missed_target: int) -> list[Test]:
    """Each control as its weakest test, then `overall`. `missed_target` counts the seeds whose search fell short."""
    rows = []
    for control in CONTROLS:
        judged = [test for test in tests if test["control"] == control and test["verdict"]]
        rows.append(min(judged, key=_margin) if judged else not_run(control, obstacle or "not asked for"))
    failed, skipped = ([row["control"] for row in rows if row["verdict"] == kind] for kind in (FAIL, NOT_RUN))
    verdict = FAIL if failed else NOT_RUN if {"gap", "random_circuits"} & set(skipped) else PASS

    if obstacle:
        opening = f"No circuit found, as {obstacle}"
    elif "random_circuits" in failed:
        opening = "No circuit found that beats random ones"
    else:
        openings = {PASS: "The circuit holds", FAIL: "Do not rely on this circuit", NOT_RUN: "The circuit is untested"}
        opening = openings[verdict]
    clauses = [f"{_listed(names)} {what}" for names, what in ((failed, "failed"), (skipped, "did not run")) if names]
    shortfall = f", though {missed_target} seed(s) missed the target faithfulness" if missed_target else ""
    link = ", but" if verdict == PASS and skipped else ":"
    sentence = f"{opening}{link} {'; '.join(clauses) or 'all six controls passed'}{shortfall}."
    return [*rows, _test("overall", sentence, NAN, NAN, verdict)]
