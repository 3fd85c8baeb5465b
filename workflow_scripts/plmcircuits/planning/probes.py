"""What a config asks of the probes: which data sets, on which models."""

from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

from plmcircuits.amino_acids import STANDARD
from plmcircuits.errors import InputError, suggestion
from plmcircuits.models.catalog import MAX_RESIDUES, Checkpoint, resolve
from plmcircuits.planning.config import Config, defaults_of, schema
from plmcircuits.planning.study import Study, existing_file
from plmcircuits.probes import inputs
from plmcircuits.store.code import PACKAGE

EMBEDDED_PROMPTS = PACKAGE / "data/steering_prompts.tsv"
BUILT_IN: dict[str, dict[str, Config]] = {
    "probe_sets": {
        "go_functions": {
            "table": str(PACKAGE / "data/protein_classes.tsv.gz"),
            "steer_to": ["transmembrane_transporter", "K"],
        },
        "countries": {
            "table": None,
            "model": "HuggingFaceTB/SmolLM2-360M-Instruct",
            "template": "Geography: {} is located on the continent of",
            "pooling": "last",
            "question": "On which continent is {}? Answer Africa, Americas, Asia, Europe or Oceania.",
        },
    },
    "probe_contrasts": {
        "france_italy": {"table": str(PACKAGE / "data/france_italy.tsv"), "poles": ["France", "Italy"]},
    },
}


def entry_defaults(section: str) -> Config:
    return defaults_of(schema()["properties"][section]["additionalProperties"])


def fitting_defaults() -> Config:
    return defaults_of(schema()["properties"]["probes"])


def _entries(section: str, given: Config, required: list[str]) -> dict[str, Config]:
    entries = {}
    for name, own in given.items():
        entries[name] = entry_defaults(section) | ({} if "table" in own else BUILT_IN[section].get(name, {})) | own
        if missing := [key for key in required if key not in entries[name]]:
            raise InputError(
                f"Config: {section}.{name} has no {missing[0]}. Add that key, or use a built-in name: "
                f"{', '.join(BUILT_IN[section])}."
            )
    return entries


@dataclass(frozen=True)
class ProbeStudy:
    study: Study

    @cached_property
    def sets(self) -> dict[str, Config]:
        config, given = self.study.config, self.study.config["probe_sets"]
        if given is None:
            given = {} if config["pairs"] or config["preset"] == "paper" else {"go_functions": {}}
        return _entries("probe_sets", given, ["table"])

    @cached_property
    def contrasts(self) -> dict[str, Config]:
        return _entries("probe_contrasts", self.study.config["probe_contrasts"], ["table", "poles"])

    def table(self, name: str) -> Path | None:
        """None for the countries, which a job reads from its own environment."""
        if not (given := self.sets[name]["table"]):
            return None
        return Path(given).expanduser() if Path(given).expanduser().is_dir() else existing_file(given)

    def release(self, name: str) -> str | None:
        return None if self.sets[name]["table"] else metadata.version("country_converter")

    def prompts(self, name: str) -> Path:
        return existing_file(self.sets[name]["prompts"] or str(EMBEDDED_PROMPTS))

    @cached_property
    def _items(self) -> dict[str, list[inputs.Item]]:
        return {name: inputs.read_set(self.table(name)) for name in self.sets}

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, items in self._items.items() if items[0].kind == kind]

    @cached_property
    def _text_models(self) -> dict[str, tuple[str, Checkpoint]]:
        """From a config's name for a model to its name in paths and tables, which no other model has."""
        entries = [*(self.sets[name] for name in self.of_kind("text")), *self.contrasts.values()]
        found: dict[str, tuple[str, Checkpoint]] = {}
        for given in dict.fromkeys(entry["model"] for entry in entries):
            checkpoint = resolve(given)
            taken = {*self.study.models, *(name for name, _ in found.values())}
            names = (checkpoint.name, *(f"{checkpoint.name}_{number}" for number in range(2, len(taken) + 2)))
            found[given] = next(name for name in names if name not in taken), checkpoint
        return found

    @property
    def checkpoints(self) -> dict[str, Checkpoint]:
        """The study's encoders and text models, by name."""
        return self.study.models | dict(self._text_models.values())

    def text_model(self, entry: Config) -> str:
        return self._text_models[entry["model"]][0]

    def models(self, name: str) -> list[str]:
        return [self.text_model(self.sets[name])] if name in self.of_kind("text") else list(self.study.models)

    def settings(self, name: str, *keys: str) -> dict[str, Any]:
        return {key: self.sets[name][key] for key in keys}

    def check(self) -> None:
        """Refuse what a job would, before any starts."""
        if wrong := [checkpoint.name for _, checkpoint in self._text_models.values() if checkpoint.family]:
            raise InputError(f"Config: {wrong[0]} reads proteins, not text. Name a text model for a text table.")
        families = [checkpoint.family for checkpoint in self.study.models.values()]
        limit = min(MAX_RESIDUES[family] if family else max(MAX_RESIDUES.values()) for family in families)
        for name, items in self._items.items():
            entry, is_text = self.sets[name], items[0].kind == "text"
            items = inputs.of_classes(items, entry["classes"], f"Config: probe_sets.{name}.classes")
            if not is_text:
                inputs.check_lengths(items, limit, str(self.table(name)))
            elif entry["steer_to"]:
                inputs.read_prompts(self.prompts(name))
            labels = {item.label for item in items}
            targets = [target for target in entry["steer_to"] if is_text or not set() < set(target) < set(STANDARD)]
            for label in [*targets, *filter(None, [entry["steer_from"]])]:
                if label not in labels:
                    cure = suggestion(label, labels)
                    raise InputError(f"Config: probe_sets.{name}: cannot steer with {label!r}, no class here. {cure}")
            if entry["steer_from"] in entry["steer_to"]:
                raise InputError(f"Config: probe_sets.{name}: steer_from is also in steer_to. Remove it from one.")
        for entry in self.contrasts.values():
            inputs.read_contrasts(existing_file(entry["table"]))
