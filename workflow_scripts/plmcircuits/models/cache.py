"""Converted weights for use outside a workflow, kept in the user's cache folder."""

import os
from pathlib import Path

from plmcircuits.files import digests
from plmcircuits.files.atomic import atomic
from plmcircuits.models import hub
from plmcircuits.models.catalog import resolve
from plmcircuits.models.convert import convert_checkpoint
from plmcircuits.models.layout import family_of
from plmcircuits.store.code import code_digest


def checkpoint_folder(model: str) -> Path:
    checkpoint = resolve(model)
    return checkpoint.folder or hub.download(str(checkpoint.repo), checkpoint.revision)


def converted_weights(model: str) -> Path:
    """Converted again whenever the checkpoint's content or the converters' code changes."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plmcircuits"
    folder = checkpoint_folder(model)
    family_of(folder)  # refuse a wrong folder before reading all of it
    key = digests.of_value([digests.remembered(folder, cache / "digests"), code_digest("plmcircuits.models.convert")])
    weights = cache / f"{key[:32]}.safetensors"
    if not weights.exists():
        with atomic(weights) as draft:
            convert_checkpoint(folder, draft)
    return weights
