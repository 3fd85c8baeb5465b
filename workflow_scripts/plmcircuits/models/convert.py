"""Convert an upstream checkpoint once, so that later jobs import torch alone."""

import json
import pickle
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import save_file

from plmcircuits.errors import InputError
from plmcircuits.models.catalog import MAX_RESIDUES
from plmcircuits.models.checkpoint import FORMAT_VERSION
from plmcircuits.models.encoder import Encoder
from plmcircuits.models.folding import Conversion
from plmcircuits.models.layout import family_of
from plmcircuits.models.tokens import tokenize

LOGIT_TOLERANCE = 1e-3
_TRIAL = "MVKIWGREDGLIDRLSFFNTFDSSLRLVLYLSTIFFTVHRKFPLLKFLNSRFGHYCDFQVKFMVKIW_KKDGAXP"


def converter(family: str) -> Callable[[Path], Conversion]:
    """Imported on demand, since each upstream package takes seconds to load."""
    if family == "esm2":
        from plmcircuits.models.esm2 import convert
    elif family == "esmc":
        from plmcircuits.models.esmc import convert
    else:
        from plmcircuits.models.esm3 import convert
    return convert


def _read(folder: Path, family: str) -> Conversion:
    try:
        return converter(family)(folder)
    except InputError:
        raise
    except pickle.UnpicklingError:
        raise InputError(
            f"{folder}: the weights file holds more than tensors, and loading it could run code. "
            "Save the weights as safetensors."
        ) from None
    except (SafetensorError, OSError, EOFError, RuntimeError, KeyError, ValueError, TypeError) as error:
        detail = " ".join(str(error).split())[:400]
        raise InputError(
            f"{folder}: not a whole {family} checkpoint ({detail}). Copy or download it again, or save the "
            "whole model with its language-model head."
        ) from None


@torch.no_grad()
def convert_checkpoint(folder: Path, destination: Path) -> dict[str, Any]:
    """Write the encoder's weights if its logits match upstream's, and return the model's card."""
    family = family_of(folder)
    conversion = _read(folder, family)
    model = Encoder.from_weights(conversion.weights, conversion.token_dropout, MAX_RESIDUES[family])
    tokens = torch.from_numpy(tokenize([_TRIAL]))
    ours = model.run(model.embed(tokens), model.frame(tokens.shape[1]))
    error = float((ours - conversion.upstream(tokens)).abs().max())
    if not error <= LOGIT_TOLERANCE:
        raise InputError(
            f"{folder}: after conversion the logits differ from upstream's by {error:.2g}, over {LOGIT_TOLERANCE}. "
            f"The weights are damaged, or the architecture is not plain {family}. Use an unmodified one."
        )
    card = {
        "format_version": FORMAT_VERSION,
        "family": family,
        "token_dropout": conversion.token_dropout,
        "max_residues": model.max_residues,
        **asdict(model.shape),
    }
    save_file(conversion.weights, destination, {"plmcircuits": json.dumps(card)})
    return card | {"logit_error": error}
