"""The report's view of the database."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import duckdb
import pandas as pd

from plmcircuits.types import Shape


class Results:
    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self.database = database

    def query(self, sql: str, *values: object) -> pd.DataFrame:
        return self.database.execute(sql, values).df()

    def table(self, name: str, **equal: object) -> pd.DataFrame:
        """A table's rows, in their stored order, where each named column has the given value."""
        where = " AND ".join(f'"{column}" = ?' for column in equal) or "true"
        return self.query(f"SELECT * FROM {name} WHERE {where} ORDER BY rowid", *equal.values())

    def by_pool(self, name: str, **equal: object) -> Iterator[tuple[dict[str, str], pd.DataFrame]]:
        """A table's rows for each model and task, under the main counterfactual."""
        rows = self.table(name, counterfactual=self.counterfactual, **equal)
        for (model, task), group in rows.groupby(["model", "task"], sort=False):
            yield {"model": model, "task": task, "counterfactual": self.counterfactual}, group

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {row.setting: json.loads(row.value) for row in self.table("settings").itertuples()}

    @property
    def own_question(self) -> bool:
        return bool(self.settings["pairs"])

    @property
    def counterfactual(self) -> str:
        return "given" if self.own_question else self.settings["counterfactual"]

    def shape(self, model: str) -> Shape:
        [row] = self.table("models", model=model).itertuples()
        return Shape(row.layers, row.heads, row.d_model, row.neurons)


def stem(kind: str, pool: dict[str, str]) -> str:
    return f"{kind}_{pool['model']}_{pool['task']}"


def subject(pool: dict[str, str]) -> str:
    return f"{pool['model']}, {pool['task']}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def over_seeds(rows: pd.DataFrame) -> str:
    """How a table's caption explains `with_spread`."""
    seeds = rows["seed"].nunique()
    return "One seed" if seeds == 1 else f"Mean ± standard deviation over {seeds} seeds"


def with_interval(value: float, low: float, high: float, form: str = ".2f") -> str:
    if pd.isna(value):
        return ""
    return f"{value:{form}}" if pd.isna(low) else f"{value:{form}} ({low:{form}} to {high:{form}})".replace(" ", "\xa0")


def with_spread(values: pd.Series, form: str = ".2f") -> str:
    """The mean and the standard deviation over seeds."""
    return f"{values.mean():{form}}" + (f" ± {values.std():{form}}" if values.count() > 1 else "")
