"""Load the study's tables, its settings and its provenance into one database."""

import json

from plmcircuits.stage import Inputs, Output, Settings
from plmcircuits.store import database, records
from plmcircuits.store.schema import declared


def _row(path: str, record: records.Record) -> dict[str, object]:
    known = record | {"path": path, "sha256": record["outputs"][path]}
    values = {column: known.get(column) for column in declared()["provenance"].columns}
    return {column: json.dumps(value) if isinstance(value, dict) else value for column, value in values.items()}


def main(files: Inputs, study: Settings, settings: Output, provenance: Output, results: Output) -> None:
    settings.write({"setting": name, "value": json.dumps(value)} for name, value in study.items())
    provenance.write(_row(path, record) for path, record in records.lineage(files).items())
    database.build(results.draft, [*files, settings.draft, provenance.draft])
