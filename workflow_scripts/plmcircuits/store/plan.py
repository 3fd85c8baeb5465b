"""What the runs of a study set out to make, so that an audit can tell what is missing or was left behind."""

import json
from typing import Any

from plmcircuits.errors import InputError
from plmcircuits.files.atomic import write_json
from plmcircuits.store.schema import RESULTS

FORMAT_VERSION = 1
CONFIG, PLAN = RESULTS / "config.json", RESULTS / "plan.json"


def read_plan() -> dict[str, str]:
    """For each output, the stamp that it should be made with."""
    try:
        plan = json.loads(PLAN.read_bytes())
        if plan["format_version"] == FORMAT_VERSION:
            return dict(plan["stamps"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{PLAN}: missing, damaged or from a newer plmcircuits. Run the workflow in this folder first.")


def write_plan(config: dict[str, Any], stamps: dict[str, str]) -> None:
    """Runs under one config add up, whatever their targets."""
    try:
        earlier = read_plan() if json.loads(CONFIG.read_bytes()) == config else {}
    except (OSError, ValueError):
        earlier = {}
    write_json(CONFIG, config)
    write_json(PLAN, {"format_version": FORMAT_VERSION, "stamps": earlier | stamps})
