"""The published values beside the run's, and where the run departs from the paper's code."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import yaml

from plmcircuits.report.blocks import Block, Table
from plmcircuits.report.results import Results
from plmcircuits.store.schema import declared

_NAMES = {"esm3": "ESM-3 1.4B", "esmc": "ESM-C 600M"}


def _value(results: Results, sql: str, model: str) -> object:
    [name] = re.findall(r"FROM (\w+)", sql)
    keys = {"model": model, "counterfactual": results.counterfactual}
    keys = {key: value for key, value in keys.items() if key in declared()[name].keys}
    limited = f"WITH {name} AS (FROM main.{name} WHERE {' AND '.join(f'{key} = ?' for key in keys)}) {sql}"
    return next(iter(results.query(limited, *keys.values()).iloc[:, 0]), None)


def published(results: Results) -> Iterator[Block]:
    if results.own_question:
        return
    paper = yaml.safe_load((Path(__file__).parent / "published.yaml").read_bytes())
    models = results.table("models")["model"]
    rows = [
        {"quantity": value["what"]}
        | {f"published, {name}": value.get(family) for family, name in _NAMES.items()}
        | {f"this run, {model}": _value(results, value["sql"], model) for model in models}
        for value in paper["values"]
    ]
    caption = (
        "From Kesten-Pomeranz et al. (arXiv 2602.23179) and their project page. Unless a task is named, values are for "
        "approximate repeats. Only the same model at the same sizes should agree; a blank was not published or not run."
    )
    yield Table("Published values beside this run's", pd.DataFrame(rows, dtype=object), caption)
    departures = [
        {
            "here": item["here"],
            "setting": item.get("setting"),
            "for the paper's code": json.dumps(item["paper"]) if "paper" in item else None,
        }
        for item in paper["departures"]
        if "setting" not in item or results.settings[item["setting"]] != item["paper"]
    ]
    caption = "Where a departure can move a published number, the setting restores the behaviour of the paper's code."
    yield Table("This run's departures from the paper", pd.DataFrame(departures), caption)
