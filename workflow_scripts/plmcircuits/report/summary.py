"""The finding, in a sentence for each model and task."""

from dataclasses import dataclass

from plmcircuits.report.results import Results, with_interval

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
    shape, first = results.shape(pool["model"]), quality.iloc[0]
    interval = with_interval(first["test"], first["test_low"], first["test_high"], ".0%")
    pairs = "untouched" if results.settings["splits.shares"][2] else "validation"
    missed = "" if quality["reached_target"].all() else " Not every search reached its target."
    return (
        f"On {task}, {pool['model']} recovers {quality['test'].mean():.0%} of the effect on {pairs} pairs with "
        f"{quality['fraction'].mean():.0%} of its nodes; {kept.str.startswith('a').sum()} of "
        f"{shape.layers * shape.heads} heads and {kept.str.startswith('m').sum()} of {shape.layers} MLPs recur "
        f"across {len(quality)} seed(s). Seed {first['seed']} alone, with its 95% interval: {interval}.{missed}"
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
    return f"{_SIZED_DOWN[settings['preset']]}: {', '.join(limits)}. Set `preset: full` for the published sizes."
