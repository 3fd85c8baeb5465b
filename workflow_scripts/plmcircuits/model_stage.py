"""What the stages that run a model share."""

import torch

from plmcircuits.errors import InputError
from plmcircuits.models.checkpoint import load_encoder
from plmcircuits.models.devices import choose_device
from plmcircuits.models.encoder import Encoder
from plmcircuits.stage import Job
from plmcircuits.store import sources, tables


def open_device(job: Job) -> torch.device:
    """The job's device, noted for provenance."""
    device = choose_device(job.settings["device"])
    job.facts["device"] = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
    return device


def open_model(job: Job) -> Encoder:
    """The encoder behind the rule's `weights` input, checked against its row of the `models` table."""
    device = open_device(job)
    [weights], [card] = job.inputs["weights"], tables.read_rows(job.inputs["card"][0])
    if sources.digest(weights) != card["weights_sha256"]:
        raise InputError(f"{weights}: not the weights that were converted. Delete the file and rerun.")
    model = load_encoder(weights, device, job.settings["precision"])
    job.facts.update(weights=card["weights_sha256"], dtype=job.settings["precision"], batch_tokens=model.batch_tokens)
    return model
