"""A study's settings: defaults, then the preset, then config.yaml, --configfile and --config, by the schema."""

import copy
import math
import re
import textwrap
from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from plmcircuits.errors import InputError, suggestion
from plmcircuits.files.text import read_lines
from plmcircuits.store.code import PACKAGE

type Schema = dict[str, Any]
type Config = dict[str, Any]

# A wheel carries the workflow inside the package; a checkout has it at the top.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").exists() else PACKAGE.parents[1]
CONFIG_FILE = Path("config.yaml")
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None, "null": None, "": None}


@cache
def schema() -> Schema:
    files = sorted((WORKFLOW / "rules/settings").glob("*.yaml"))
    return {"properties": {k: v for file in files for k, v in yaml.safe_load(file.read_bytes()).items()}}


def defaults_of(node: Schema) -> Any:
    if "default" in node:
        return copy.deepcopy(node["default"])
    return {
        key: defaults_of(child)
        for key, child in node["properties"].items()
        if "default" in child or "properties" in child
    }


def default(section: str, key: str) -> Any:
    return schema()["properties"][section]["properties"][key]["default"]


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, where YAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_config_file(path: Path) -> Config:
    text = "".join(read_lines(path, 1_000_000))
    # What word processors and the tab key do to a config. A quote inside a word, as in a path, stays.
    text = re.sub(r"(?<!\w)[“”„]|[“”](?!\w)", '"', re.sub(r"(?<!\w)‘|’(?!\w)", "'", text))
    text = textwrap.dedent(text.replace("\xa0", " ").expandtabs(2))
    try:
        content = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "not YAML"
        raise InputError(f"{path}{place}: {problem}. Write each setting once, as `key: value`.") from None
    if not isinstance(content, dict | None):
        raise InputError(f"{path}: not a list of settings. Write `key: value`, with a space after the colon.")
    return content or {}


def _number(text: str) -> float | str:
    try:
        number = float(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
    except ValueError:
        return text
    return number if math.isfinite(number) else text


def _as_meant(value: Any, node: Schema, key: str, origin: str) -> Any:
    """Read a value as people type it: 3 for [3], "0.9" for 0.9, ~ in a path. Unknown keys are refused."""
    types = node.get("type", [])
    if isinstance(value, dict) and ("properties" in node or "additionalProperties" in node):
        return _section(value, node, f"{key}." if key else "", origin)
    if value is None:
        return {} if "properties" in node else [] if types == "array" else None
    if "properties" in node:
        raise InputError(f"{origin}: {key} is a section. Indent its keys under it: {', '.join(node['properties'])}.")
    if isinstance(value, str):
        value = value.strip()
        word = _WORDS.get(value.lower(), value)
        if (word is None and "null" in types) or (isinstance(word, bool) and "boolean" in types):
            return word
    if "array" in types:
        is_list_text = isinstance(value, str) and not Path(value).expanduser().exists()
        numeric = node["items"].get("type") != "string"
        items = re.split(r"[,;\s]+" if numeric else "[,;]", value.strip("[]")) if is_list_text else value
        items = [_as_meant(i, node["items"], key, origin) for i in (items if isinstance(items, list) else [items])]
        if node.get("format") != "tuple" and (twice := [item for item in items if items.count(item) > 1]):
            raise InputError(f"{origin}: {key} lists {twice[0]!r} twice. Remove one.")
        return items
    if "integer" in types or "number" in types:
        number = _number(str(value)) if isinstance(value, str | float) else value
        return int(number) if isinstance(number, float) and number.is_integer() else number
    if "string" in types and isinstance(value, str | int | float) and not isinstance(value, bool):
        return str(value).lower() if "enum" in node else str(value)
    return value


def _section(values: Mapping[Any, Any], node: Schema, prefix: str, origin: str) -> Config:
    known, section = node.get("properties", {}), {}
    for key, value in values.items():
        if key not in known and "additionalProperties" not in node:
            homes = [f"{name}.{key}" for name, child in known.items() if key in child.get("properties", {})]
            cure = f"Did you mean {' or '.join(homes)}, indented in its section?" if homes else None
            raise InputError(f"{origin}: unknown key '{prefix}{key}'. {cure or suggestion(str(key), known)}")
        section[str(key)] = _as_meant(value, known.get(key) or node["additionalProperties"], f"{prefix}{key}", origin)
    return section


def _checked(values: Config, origin: str) -> Config:
    layer = _section(values, schema(), "", origin)
    if error := jsonschema.exceptions.best_match(jsonschema.Draft202012Validator(schema()).iter_errors(layer)):
        key = ".".join(str(part) for part in error.absolute_path if isinstance(part, str))
        is_choice = error.validator == "enum"
        cure = (
            suggestion(str(error.instance), map(str, error.validator_value))
            if is_choice
            else "`plmcircuits init` writes a config that explains each key."
        )
        raise InputError(f"{origin}: {key}: {error.message[:300]}. {cure}")
    return layer


def _merge(base: Config, layer: Config) -> Config:
    return base | {
        k: _merge(base[k], v) if isinstance(v, dict) and isinstance(base.get(k), dict) else v for k, v in layer.items()
    }


def load_config(overrides: Mapping[str, Any], file: Path = CONFIG_FILE, extra: Sequence[Path] = ()) -> Config:
    """The full settings. Mappings are merged key by key, and lists are replaced. `extra` are from --configfile."""
    own: Config = {}
    for path in [*([file] if file.exists() else []), *extra]:
        own = _merge(own, _checked(read_config_file(path), str(path)))
    own = _merge(own, _checked(dict(overrides), "--config"))
    defaults = defaults_of(schema())
    preset = WORKFLOW / "rules/presets" / f"{own.get('preset', defaults['preset'])}.yaml"
    return _merge(_merge(defaults, _checked(read_config_file(preset), str(preset))), own)


def flatten(config: Mapping[str, Any], prefix: str = "") -> Config:
    """The settings by dotted name."""
    flat: Config = {}
    for key, value in config.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat
