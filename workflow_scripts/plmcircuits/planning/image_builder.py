"""Build the Apptainer image through spython."""

import os
import shutil
import ssl
import tempfile
from pathlib import Path

from spython.main import Client

from plmcircuits.errors import InputError


def _base_arguments(base: str) -> dict[str, str]:
    bootstrap, is_address, name = base.partition("://")
    if is_address:
        return {"BOOTSTRAP": bootstrap, "BASE": name}
    if not Path(base).expanduser().exists():
        raise InputError(f"Config: cluster.image_base: {base} is neither a docker:// address nor an image on disk.")
    return {"BOOTSTRAP": "localimage", "BASE": str(Path(base).expanduser().absolute())}


def build(definition: Path, pins: Path, base: str, squashfs_options: str | None, image: Path) -> None:
    """Apptainer's own messages go to standard output."""
    os.environ.pop("APPTAINER_BIND", None)  # the jobs' mount points do not exist in the base
    with tempfile.TemporaryDirectory() as folder:
        certificates = os.environ.get("REQUESTS_CA_BUNDLE") or ssl.get_default_verify_paths().cafile
        if certificates:
            shutil.copyfile(certificates, Path(folder, "ca.crt"))
        arguments = _base_arguments(base) | {"PINS": shutil.copy(pins, folder)}
        options = ["--bind", f"{folder}:/mnt:ro", *(f"--build-arg={key}={value}" for key, value in arguments.items())]
        if squashfs_options:
            options += ["--mksquashfs-args", squashfs_options]
        built = Client.build(str(definition), str(image), sudo=False, options=options)
    # spython never raises: it returns None for a failed build, and a status for a command.
    if built is None:
        raise InputError(
            "Apptainer could not build the image; this job's log says why. It needs a network and 15 GB in "
            "APPTAINER_TMPDIR. Or build it elsewhere, and name the file with `image`."
        )
    trial = Client.execute(built, ["python", "-I", "-c", "import torch"], return_result=True, quiet=True)
    if trial["return_code"]:
        raise InputError(f"The new image cannot import torch: {trial['message']}. Check cluster.image_base.")
