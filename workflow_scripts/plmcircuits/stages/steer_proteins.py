"""Steer an encoder's masked predictions toward each of a data set's targets."""

from plmcircuits.model_stage import open_model
from plmcircuits.probes.steer_protein import steer
from plmcircuits.seeding import generator
from plmcircuits.stage import Input, Job, Output, Settings
from plmcircuits.store import tables


def main(job: Job, seed: int, probe_items: Input, settings: Settings, steering: Output) -> None:
    model, items = open_model(job), tables.read(probe_items)
    steering.write(
        row | {"target": target}
        for target in settings["steer_to"]
        for row in steer(model, items, target, settings, generator(seed, "steering", target))
    )
