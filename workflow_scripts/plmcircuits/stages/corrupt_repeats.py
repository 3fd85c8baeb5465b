"""Pair each solved entry with its counterfactual and a control edit, and measure what they do."""

from plmcircuits.circuits.effects import measure_effects
from plmcircuits.model_stage import open_model
from plmcircuits.models.predictions import predict
from plmcircuits.sequences.counterfactuals import control_segment, make_pair, partner_changed, random_edit
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs


def main(
    job: Job, repeats: Input, solved: Input, counterfactual: str, either_side: bool, data_seed: int, effects: Output
) -> None:
    model = open_model(job)
    pairs, controls, rows = [], [], []
    for repeat, position in codecs.read_solved(solved, repeats):
        pair = make_pair(repeat, position, counterfactual, data_seed)
        segment = control_segment(repeat, position, counterfactual, data_seed, either_side)
        pairs.append(pair)
        controls.append(segment or random_edit(pair, data_seed, spare=repeat.partners))
        rows.append(
            codecs.pair_row(pair) | {"protein": repeat.protein, "partner_changed": partner_changed(repeat, pair)}
        )
    measured = measure_effects(model, pairs, predict(model, pairs), controls)
    effects.write(row | effect for row, effect in zip(rows, measured.to_dict("records"), strict=True))
