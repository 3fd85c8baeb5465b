"""Score each head of a text model on sets of contrastive pairs."""

from plmcircuits.model_stage import open_device
from plmcircuits.models.text import TextModel
from plmcircuits.probes.contrast import contrast
from plmcircuits.probes.inputs import read_contrasts
from plmcircuits.stage import Inputs, Job, MaybeSource, Output, Settings, Source


def main(
    job: Job,
    folder: MaybeSource,
    checkpoint: Inputs,
    precision: str,
    table: Source,
    settings: Settings,
    probe_contrasts: Output,
) -> None:
    model = TextModel(folder or checkpoint[0], open_device(job), precision)
    probe_contrasts.write(contrast(model, read_contrasts(table), **settings))
