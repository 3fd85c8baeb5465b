"""What a config asks for: which models, tasks, counterfactuals and seeds get which analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from plmcircuits.errors import InputError, suggestion
from plmcircuits.files.text import require_file
from plmcircuits.models.catalog import Checkpoint, resolve
from plmcircuits.planning.config import Config, flatten, schema
from plmcircuits.sequences.counterfactuals import COUNTERFACTUALS
from plmcircuits.sequences.tasks import TASKS
from plmcircuits.store.code import PACKAGE
from plmcircuits.store.schema import RESULTS

OWN_TASK, OWN_COUNTERFACTUAL = "pairs", "given"
EMBEDDED_PROTEINS = PACKAGE / "data/default_proteins.fasta.gz"
_FILE_SETTINGS = ("proteins", "pairs", "annotations", ".finder", ".radar_program", ".table", ".prompts", ".model")
_SITE_SETTINGS = ("cluster.", "image")


def existing_file(name: str) -> Path:
    path = Path(name).expanduser()
    require_file(path)
    return path


def staged_folder(model: str) -> Path:
    """Where a study keeps its copy of a model from the hub."""
    return RESULTS / "work/checkpoints" / model / "files"


def _check_names(config: Config, node: Config, prefix: str = "") -> None:
    """Tasks and counterfactuals are listed in code, so that adding one takes no edit of the schema."""
    for key, child in node["properties"].items():
        if "properties" in child:
            _check_names(config[key], child, f"{prefix}{key}.")
        kind = child.get("items", child).get("format")
        known: Iterable[str] = {"task": [*TASKS, OWN_TASK], "counterfactual": list(COUNTERFACTUALS)}.get(kind, [])
        for name in (config[key] if "items" in child else [config[key]]) if known else []:
            if name not in known:
                raise InputError(f"Config: {prefix}{key}: unknown {kind} {name!r}. {suggestion(name, known)}")


@dataclass(frozen=True)
class Study:
    config: Config

    def __post_init__(self) -> None:
        _check_names(self.config, schema())
        if not self.config["pairs"] and OWN_TASK in [*self.tasks, *self.screened_tasks]:
            raise InputError("Config: the task 'pairs' needs a table. Name one with `pairs: FILE`.")
        if "baseline" in self.tasks:
            raise InputError("Config: tasks: baseline has no repeat to corrupt. List it under accuracy_tasks.")
        if self.config["scan"]["min_length"] > self.config["scan"]["max_length"]:
            raise InputError("Config: scan.min_length is above scan.max_length. Raise scan.max_length.")

    @cached_property
    def models(self) -> dict[str, Checkpoint]:
        """By the name that stands for each in paths and tables."""
        named: dict[str, Checkpoint] = {}
        for checkpoint in map(resolve, self.config["models"]):
            name, number = checkpoint.name, 1
            while name in named:
                number += 1
                name = f"{checkpoint.name}_{number}"
            named[name] = checkpoint
        return named

    @property
    def proteins(self) -> Path:
        return existing_file(self.config["proteins"]) if self.config["proteins"] else EMBEDDED_PROTEINS

    @property
    def pairs(self) -> Path | None:
        return existing_file(self.config["pairs"]) if self.config["pairs"] else None

    @property
    def annotations(self) -> Path | None:
        return existing_file(self.config["annotations"]) if self.config["annotations"] else None

    @property
    def saved_radar(self) -> Path | None:
        finder = self.config["repeats"]["finder"]
        return None if finder in ("builtin", "radar") else existing_file(finder)

    @property
    def tasks(self) -> list[str]:
        """The tasks that get circuits."""
        return [OWN_TASK] if self.config["pairs"] else self.config["tasks"]

    @property
    def screened_tasks(self) -> list[str]:
        """The repeat tasks that get an accuracy."""
        return [] if self.config["pairs"] else list(dict.fromkeys([*self.tasks, *self.config["accuracy_tasks"]]))

    def among_tasks(self, wanted: Iterable[str]) -> list[str]:
        return [task for task in self.tasks if task in wanted]

    @property
    def counterfactual(self) -> str:
        return OWN_COUNTERFACTUAL if self.config["pairs"] else self.config["counterfactual"]

    def levels(self, task: str, counterfactual: str) -> list[str]:
        finer = {"neurons": self.config["neuron_tasks"], "edges": self.config["edge_tasks"]}
        return [
            "nodes",
            *(lvl for lvl, tasks in finer.items() if task in tasks and counterfactual == self.counterfactual),
        ]

    def required_flips(self, model: str) -> list[str]:
        """The same for every counterfactual of a task, so that their circuits are found on the same entries."""
        pool = self.config["pool"]
        extra = pool["required_flips"] + (pool["extra_flips_for_esm3"] if model == "esm3_open" else [])
        names = [self.counterfactual, *([] if self.config["pairs"] else extra)]
        return list(dict.fromkeys(names)) if pool["require_flip"] else []

    def finder(self, task: str) -> str:
        return TASKS[task].source if self.config["repeats"]["finder"] == "builtin" else "radar"

    def first_seeds(self, count: int | None) -> list[int]:
        return self.config["seeds"][:count]

    def portable_settings(self) -> Config:
        """The settings that shape results, without what ties them to a machine: files by their names alone."""
        flat = {key: value for key, value in flatten(self.config).items() if not key.startswith(_SITE_SETTINGS)}
        flat["models"] = list(self.models)
        files = [key for key, value in flat.items() if key.endswith(_FILE_SETTINGS) and isinstance(value, str)]
        return flat | {key: Path(flat[key]).name for key in files}
