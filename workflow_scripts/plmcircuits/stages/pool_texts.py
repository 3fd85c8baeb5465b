"""Pool the head outputs of each text and class name, and ask the model for its own answers."""

from plmcircuits.model_stage import open_device
from plmcircuits.models.text import TextModel
from plmcircuits.probes.data import class_names, save_arrays
from plmcircuits.probes.pooling import own_answers, pool_texts
from plmcircuits.seeding import generator
from plmcircuits.stage import Input, Inputs, Job, MaybeSource, Output, Settings
from plmcircuits.store import tables


def main(
    job: Job,
    folder: MaybeSource,
    checkpoint: Inputs,
    precision: str,
    probe_items: Input,
    reading: Settings,
    question: str | None,
    asked_items: int,
    data_seed: int,
    pooled: Output,
    probe_answers: Output,
) -> None:
    model, items = TextModel(folder or checkpoint[0], open_device(job), precision), tables.read(probe_items)
    arrays = pool_texts(model, items["content"].tolist(), class_names(items), reading)
    save_arrays(pooled.draft, "pooled", arrays, {"reading": reading})
    test, rng = items[items["split"] == "test"], generator(data_seed, "asked items")
    probe_answers.write(own_answers(model, test, question, asked_items, reading["max_tokens"], rng))
