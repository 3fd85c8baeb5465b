"""The models known by name, and what a user's name for a model refers to. Add one to CATALOG. No torch."""

import re
from dataclasses import dataclass
from pathlib import Path

from plmcircuits.errors import InputError, suggestion
from plmcircuits.types import Shape

MAX_RESIDUES = {"esm2": 1022, "esmc": 2046, "esm3": 2046}  # the context that each family was trained on


@dataclass(frozen=True)
class Checkpoint:
    """A local `folder`, or a hub `repo`. Without a `revision`, the one current at staging is recorded."""

    name: str
    repo: str | None = None
    revision: str | None = None
    folder: Path | None = None
    family: str | None = None
    shape: Shape | None = None


def _esm2(name: str, repo: str, revision: str, layers: int, width: int) -> Checkpoint:
    return Checkpoint(name, f"facebook/{repo}", revision, family="esm2", shape=Shape(layers, 20, width, 4 * width))


CATALOG = {
    checkpoint.name: checkpoint
    for checkpoint in (
        _esm2("esm2_8m", "esm2_t6_8M_UR50D", "c731040fcd8d73dceaa04b0a8e6329b345b0f5df", 6, 320),
        _esm2("esm2_35m", "esm2_t12_35M_UR50D", "6fbf070e65b0b7291e7bbcd451118c216cff79d8", 12, 480),
        _esm2("esm2_150m", "esm2_t30_150M_UR50D", "a695f6045e2e32885fa60af20c13cb35398ce30c", 30, 640),
        _esm2("esm2_650m", "esm2_t33_650M_UR50D", "08e4846e537177426273712802403f7ba8261b6c", 33, 1280),
        Checkpoint("esmc_300m", "biohub/ESMC-300M", family="esmc", shape=Shape(30, 15, 960, 2560)),
        Checkpoint("esmc_600m", "biohub/ESMC-600M", family="esmc", shape=Shape(36, 18, 1152, 3072)),
        Checkpoint("esm3_open", "biohub/esm3-sm-open-v1", family="esm3", shape=Shape(48, 24, 1536, 4096)),
    )
}
_HUB_ID = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?", re.ASCII)


def _slug(text: str) -> str:
    """A name that is safe in paths and commands."""
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", text).strip("._-") or "model"


def resolve(model: str) -> Checkpoint:
    """A catalogue name, else a folder, else a hub id with an optional `@revision`."""
    if model.lower() in CATALOG:
        return CATALOG[model.lower()]
    folder = Path(model).expanduser().absolute()
    if folder.is_dir():
        return Checkpoint(_slug(folder.name if folder.name != ".." else folder.resolve().name), folder=folder)
    if folder.exists():
        raise InputError(f"The model {model!r} is a file. Name the folder that holds the checkpoint.")
    if hub := _HUB_ID.fullmatch(model):
        known = next((c for c in CATALOG.values() if c.repo == model), None)
        return known or Checkpoint(_slug(model.replace("/", "--")), hub[1], hub[2])
    raise InputError(f"The model {model!r} is not a catalogue name, a folder or a hub id. {suggestion(model, CATALOG)}")
