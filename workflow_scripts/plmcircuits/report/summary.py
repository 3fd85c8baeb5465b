"""The finding, in a sentence for each model and task."""

from dataclasses import dataclass

import pandas as pd

from plmcircuits.report.results import Results, counted

_TASKS = {"pairs": "your pairs", "indel": "repeats with indels", "multicopy": "repeats of three or more copies"}
_SIZED_DOWN = {
    "demo": "This is the demo, sized for two cores",
    "smoke": "This is the smoke test, which shows that the workflow runs and is too small to learn from",
}


@dataclass(frozen=True)
class Finding:
    text: str
    verdict: str | None
    reason: str | None


def _circuit_sentence(results: Results, pool: dict[str, str], task: str) -> str:
    quality = results.table("circuit_quality", level="nodes", **pool)
    kept = results.table("consensus", level="nodes", kept=True, **pool)["component"]
    shape = results.shape(pool["model"])
    test, low, high = quality[["test", "test_low", "test_high"]].mean()
    interval = "too few groups for an interval" if pd.isna(low) else f"95% interval {low:.0%} to {high:.0%}"
    pairs = "untouched" if results.settings["splits.shares"][2] else "validation"
    missed = "" if quality["reached_target"].all() else " Not every search reached its target."
    return (
        f"On {task}, {quality['fraction'].mean():.0%} of {pool['model']}'s nodes recover {test:.0%} of the effect on "
        f"{pairs} pairs ({interval}; means over {counted(len(quality), 'seed')}). "
        f"{kept.str.startswith('a').sum()} of {shape.layers * shape.heads} heads and {kept.str.startswith('m').sum()} "
        f"of {shape.layers} MLPs are consistent.{missed}"
    )


def findings(results: Results) -> list[Finding]:
    found = []
    for pool, rows in results.by_pool("pools"):
        task, [obstacle] = _TASKS.get(pool["task"], f"{pool['task']} repeats"), rows["obstacle"].fillna("")
        if obstacle:
            text = f"On {task}, no circuit was found in {pool['model']}: {obstacle}."
        else:
            text = _circuit_sentence(results, pool, task)
        overall = results.table("controls", control="overall", **pool)
        found.append(Finding(text, *(next(iter(overall[column]), None) for column in ("verdict", "detail"))))
    return found


def caveat(results: Results) -> str | None:
    """What a small preset gave up."""
    settings = results.settings
    if settings["preset"] not in _SIZED_DOWN:
        return None
    limits = [f"at most {settings['splits.size']} pairs a seed"]
    if not results.own_question:
        limits += [
            f"proteins of up to {settings['scan.max_length']} residues",
            f"synthetic ones of {settings['synthetic.length']}",
            f"at most {settings['screen.max_masks'] or 'all'} masks an entry",
            "and looser filters than the paper's",
        ]
    return f"{_SIZED_DOWN[settings['preset']]}: {', '.join(limits)}. The preset full has the published sizes."
