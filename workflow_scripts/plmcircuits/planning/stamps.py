"""Stamps: the input that makes a job rerun when, and only when, its code or its settings change.

A stamp is a JSON file named after its content, so a running job's settings never change under it.
"""

import ast
from functools import cache
from pathlib import Path
from typing import Any

from plmcircuits.files import digests
from plmcircuits.files.atomic import write_json
from plmcircuits.store.code import code_digest, source_of
from plmcircuits.store.schema import FORMAT_VERSION, declared
from plmcircuits.store.sources import STAMPS


@cache
def _code(rule: str) -> dict[str, object]:
    """The stage's code, and the schemas of the tables that its parameters name."""
    module = f"plmcircuits.stages.{rule}"
    names = {node.arg for node in ast.walk(ast.parse(source_of(module).read_bytes())) if isinstance(node, ast.arg)}
    schemas = {name: table.all_columns for name, table in declared().items() if name in names}
    return {"code": code_digest(module), "schemas": digests.of_value([FORMAT_VERSION, schemas])}


def write_stamp(rule: str, settings: dict[str, Any], variant: str = "", **environment: object) -> Path:
    """`variant` separates the jobs of one rule whose settings differ."""
    content = {"rule": rule, "settings": settings, **_code(rule), **environment}
    path = STAMPS / rule / variant / f"{digests.of_value(content)[:16]}.json"
    if not path.exists():
        write_json(path, content)
    return path
