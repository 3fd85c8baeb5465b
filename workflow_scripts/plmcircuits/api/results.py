"""Queries on a study's database."""

import os
from pathlib import Path

import pandas as pd

from plmcircuits.store.database import DATABASE, run_query


def sql(query: str, database: str | os.PathLike[str] = DATABASE) -> pd.DataFrame:
    """The result of a read-only query. It can neither change the database nor reach other files."""
    with run_query(query, Path(database).expanduser()) as result:
        return result.df()
