"""Screen the user's own pairs: does the model solve them, and what do the counterfactual and a control edit do?"""

import pandas as pd

from plmcircuits.circuits.effects import measure_effects
from plmcircuits.files.pairs import check_lengths, read_pairs
from plmcircuits.model_stage import open_model
from plmcircuits.models.predictions import Predictions, predict
from plmcircuits.seeding import generator, sample
from plmcircuits.sequences import screening
from plmcircuits.sequences.counterfactuals import random_edit
from plmcircuits.sequences.funnel import Funnel
from plmcircuits.stage import Job, Output, Source
from plmcircuits.store import codecs


def main(
    job: Job,
    table: Source,
    max_entries: int,
    data_seed: int,
    accuracy: Output,
    task_accuracy: Output,
    effects: Output,
    funnel: Output,
) -> None:
    model, given = open_model(job), sorted(read_pairs(table), key=lambda pair: pair.id)
    check_lengths(given, model.max_residues, table)
    clean = predict(model, given)
    screened = pd.DataFrame({"entry": [p.id for p in given], "position": [p.position for p in given]})
    screened = screened.assign(eligible=True, log_prob=clean.log_prob, correct=clean.correct)
    accuracy.write(screened)
    task_accuracy.write([screening.task_accuracy(screened, {p.id: p.group or p.clean for p in given})])

    steps = Funnel()
    steps.start("pairs in the table", len(given))
    kept = steps.keep(list(range(len(given))), lambda i: clean.correct[i], "the model is wrong on the clean input")
    kept = sample(kept, max_entries, generator(data_seed, "solved"))
    steps.step("not in the sample", len(kept))
    funnel.write(steps.rows)

    pairs = [given[i] for i in kept]
    controls = [random_edit(pair, data_seed) for pair in pairs]
    measured = measure_effects(model, pairs, Predictions(*(column[kept] for column in clean)), controls)
    effects.write(
        codecs.pair_row(pair) | {"protein": pair.clean, "partner_changed": None} | effect
        for pair, effect in zip(pairs, measured.to_dict("records"), strict=True)
    )
