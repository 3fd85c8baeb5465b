"""The commented config.yaml, written from the schema so that each default is stated once."""

import json
import textwrap
from collections.abc import Iterator

from plmcircuits.planning.config import Schema, schema

_ACTIVE = ("format_version", "preset")
_OPENING = """\
# A study's settings. Remove the # before a key, and before its section, to set it.
# The values shown are the defaults. The preset overrides some of them, and your keys override the preset.
"""


def _value(node: Schema) -> str:
    return json.dumps(node["default"]).replace('"', "")


def _section(node: Schema, indent: str) -> Iterator[str]:
    for key, child in node["properties"].items():
        remark = f"  # {child['description']}" if "description" in child else ""
        if "default" in child:
            yield f"# {indent}{key}: {_value(child)}{remark}"
        else:
            yield f"# {indent}{key}:{remark}"
            yield from _section(child, indent + "  ")


def config_text() -> str:
    lines = [_OPENING]
    for key, node in schema()["properties"].items():
        lines += textwrap.wrap(node["description"], 110, initial_indent="## ", subsequent_indent="## ")
        if "default" in node:
            lines.append(f"{'' if key in _ACTIVE else '# '}{key}: {_value(node)}")
        else:
            lines += [f"# {key}:", *_section(node, "  ")]
        lines.append("")
    return "\n".join(lines)
