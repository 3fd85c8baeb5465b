"""Downloads from the Hugging Face hub. No torch."""

import re
from pathlib import Path

from huggingface_hub import HfApi, snapshot_download
from huggingface_hub.utils import disable_progress_bars

from plmcircuits.errors import InputError
from plmcircuits.files import digests

_ESM3_WEIGHTS = "data/weights/esm3_sm_open_v1.pth"
_DATA_FILES = ["*.json", "*.txt", "*.jinja", "*.safetensors", _ESM3_WEIGHTS]  # never code


def _refusal(repo: str, error: Exception) -> InputError:
    responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
    status = next((response.status_code for response in responses if response is not None), None)
    if status in (401, 403):
        return InputError(
            f"{repo}: the hub refused access ({status}), so the weights are gated, private or misspelt. Accept the "
            f"licence at https://huggingface.co/{repo} and run `hf auth login`, or name a local folder instead."
        )
    if status == 404:
        return InputError(f"{repo}: no such model or revision on the hub, and no such folder. Check the name.")
    return InputError(
        f"{repo}: not in the local cache, and the download failed ({type(error).__name__}). "
        "Run this once on a machine with a network, or name a local folder instead."
    )


def download(repo: str, revision: str | None) -> Path:
    """The cached snapshot of a model's data files. The folder is named after its commit."""
    disable_progress_bars()
    try:
        if revision and re.fullmatch("[0-9a-f]{40}", revision) and (folder := cached(repo, revision)):
            return folder
        folder = Path(snapshot_download(repo, revision=revision, allow_patterns=_DATA_FILES))
        if not _has_weights(folder):
            files = HfApi().list_repo_files(repo, revision=folder.name)
            older = [name for name in files if name.endswith((".bin", ".pth"))]
            snapshot_download(repo, revision=folder.name, allow_patterns=older)
    except Exception as error:  # the hub client raises its own errors and those of its HTTP library
        raise _refusal(repo, error) from None
    return folder


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors")) or (folder / _ESM3_WEIGHTS).exists()


def cached(repo: str, revision: str | None) -> Path | None:
    """A snapshot that is there already needs no network, and no write access to the cache."""
    try:
        folder = Path(snapshot_download(repo, revision=revision, allow_patterns=_DATA_FILES, local_files_only=True))
    except OSError:
        return None
    return folder if (folder / "model.safetensors").exists() and (folder / "config.json").exists() else None


def check_access(repo: str, revision: str | None) -> None:
    """Ask for each file's size, which a gated model refuses as it would the file."""
    disable_progress_bars()
    try:
        snapshot_download(repo, revision=revision, allow_patterns=_DATA_FILES, dry_run=True)
    except Exception as error:
        raise _refusal(repo, error) from None


def verify(snapshot: Path) -> None:
    """The cache names each large file after its SHA-256, which the hub's client does not check."""
    for file in snapshot.rglob("*"):
        blob = file.resolve()
        if file.is_symlink() and re.fullmatch("[0-9a-f]{64}", blob.name) and digests.of_path(blob) != blob.name:
            raise InputError(f"{file}: truncated or damaged in the hub's cache. Delete {blob} and rerun.")
