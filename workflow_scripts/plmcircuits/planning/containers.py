"""What a job sees inside Apptainer. The image holds the dependencies, and the package's source is bound in."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from plmcircuits.errors import InputError
from plmcircuits.planning.config import WORKFLOW
from plmcircuits.store import sources
from plmcircuits.store.code import PACKAGE
from plmcircuits.store.schema import RESULTS

DEFINITION = WORKFLOW / "containers/plmcircuits.def"
PINS = WORKFLOW / "envs/requirements.txt"
BUILT_IMAGE = RESULTS / "work/image/plmcircuits.sif"
IMAGE_CARD = RESULTS / "work/image/card.json"
_SCRATCH = Path(".snakemake/plmcircuits")
_INSIDE = "/opt/plmcircuits"


@dataclass(frozen=True)
class Image:
    """`identity` goes into the stamps: a named image's digest, or a word for the one that a rule builds."""

    path: Path
    identity: str

    @property
    def is_built(self) -> bool:
        return self.path == BUILT_IMAGE


def runs_on_host(rule: str) -> bool:
    """These need a network, which compute nodes lack."""
    return rule in ("fetch_model", "build_image")


def require_apptainer() -> None:
    if not shutil.which("apptainer"):
        raise InputError("Apptainer is not on the PATH. Load its module (`module load apptainer`), or install it.")


def named_image(name: str) -> Path:
    path = Path(name).expanduser()
    if not path.exists():
        raise InputError(f"Config: image: {name} does not exist. Name an image on disk, or remove the key to build it.")
    if path.is_dir():
        is_image = (path / ".singularity.d").is_dir()
    else:
        with path.open("rb") as file:
            is_image = b"SIF_MAGIC" in file.read(64)
    if not is_image:
        raise InputError(f"Config: image: {name} is neither a SIF file nor a sandbox folder. Build it again.")
    return path


def _link_image(path: Path, sha256: str) -> Path:
    """A name for the image that follows its content and holds no space, since Snakemake compares and splits names."""
    link = _SCRATCH / f"image-{sha256[:16]}"
    if link.resolve() != path.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(link, ignore_errors=True)  # a copy of the study may have followed the link
        link.unlink(missing_ok=True)
        link.symlink_to(path.resolve())
    return link


def check_built_image() -> None:
    staged = BUILT_IMAGE.exists() and IMAGE_CARD.exists()
    if staged and sources.digest(BUILT_IMAGE) != json.loads(IMAGE_CARD.read_text())["sha256"]:
        raise InputError(
            f"{BUILT_IMAGE}: not the image that was built. Delete it, or move it and name it with `image`."
        )


def _bind(specification: str) -> None:
    bound = [entry for entry in os.environ.get("APPTAINER_BIND", "").split(",") if entry]
    os.environ["APPTAINER_BIND"] = ",".join(dict.fromkeys([*bound, specification]))


def _bindable(path: Path) -> Path:
    if set(str(path)) & set(",:"):
        raise InputError(f"{path}: Apptainer cannot bind a path with a comma or a colon. Rename or move it.")
    return path


def bind_source(path: Path) -> None:
    """Show an input to the jobs, with the files that its links lead to, as in the hub's cache."""
    if _INSIDE not in os.environ.get("APPTAINER_BIND", ""):  # this run uses no container
        return
    links = [file for file in path.rglob("*") if file.is_symlink() and file.exists()] if path.is_dir() else []
    for target in map(Path.resolve, [path, *links]):
        if not target.is_relative_to(Path.cwd()):
            _bind(f"{_bindable(target)}:{target}:ro")


def _set_environment() -> None:
    _bindable(Path.cwd())
    # Only the package: the folder above it may be the host's site-packages.
    _bind(f"{_bindable(PACKAGE.resolve())}:{_INSIDE}/source/plmcircuits:ro")
    _bind(f"{_bindable(WORKFLOW.resolve())}/rules:{_INSIDE}/rules:ro")
    if RESULTS.is_symlink():
        _bind(str(_bindable(RESULTS.resolve())))
    cache = _SCRATCH.absolute() / "cache"  # the study's folder serves as HOME, and should stay clean
    inside = {
        "PYTHONPATH": f"{_INSIDE}/source",
        "PYTHONNOUSERSITE": "1",
        "PYTHONSAFEPATH": "1",
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": f"{cache}/huggingface",
        "MPLCONFIGDIR": f"{cache}/matplotlib",
        "NUMBA_CACHE_DIR": f"{cache}/numba",
        "XDG_CACHE_HOME": str(cache),
        "TORCHINDUCTOR_CACHE_DIR": str(cache / "torch"),  # the host's may name a folder that the image lacks
    }
    os.environ.update({f"APPTAINERENV_{name}": value for name, value in inside.items()})


def prepare(name: str | None, is_driver: bool) -> Image:
    """Set up this process to start jobs in the named image, or else in the built one."""
    require_apptainer()
    _set_environment()
    if not name:
        if is_driver:
            check_built_image()
        return Image(BUILT_IMAGE, "built")
    path = named_image(name)
    sha256 = sources.register(path)["sha256"]
    return Image(_link_image(path, sha256), sha256)
