"""Steer a text model's replies toward each of a data set's targets."""

from plmcircuits.model_stage import open_device
from plmcircuits.models.text import TextModel
from plmcircuits.probes.data import ProbeData, load_arrays
from plmcircuits.probes.inputs import read_prompts
from plmcircuits.probes.steer_text import steer
from plmcircuits.seeding import generator
from plmcircuits.stage import Input, Inputs, Job, MaybeSource, Output, Settings, Source
from plmcircuits.store import tables


def main(
    job: Job,
    folder: MaybeSource,
    checkpoint: Inputs,
    precision: str,
    seed: int,
    probe_items: Input,
    pooled: Input,
    prompts: Source,
    settings: Settings,
    steering: Output,
    steering_replies: Output,
) -> None:
    model = TextModel(folder or checkpoint[0], open_device(job), precision)
    data, questions = ProbeData(tables.read(probe_items), load_arrays(pooled, "pooled")[0]), read_prompts(prompts)
    with steering.writer() as add_rows, steering_replies.writer() as add_replies:
        for target in settings["steer_to"]:
            rows, replies = steer(model, data, questions, target, settings, generator(seed, "steering", target))
            add_rows(row | {"target": target} for row in rows)
            add_replies(reply | {"target": target} for reply in replies)
