"""The few examples that the report draws: attention maps, and attribution along a sequence."""

from plmcircuits.circuits.attribution import attribute_positions
from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.heads.describe import attention_images
from plmcircuits.model_stage import open_model
from plmcircuits.sequences.examples import showcase
from plmcircuits.stage import Input, Inputs, Job, Output
from plmcircuits.store import codecs, tables


def main(
    job: Job,
    pool: Input,
    effects: Input,
    repeats: Inputs,
    consensus: Input,
    highlight: list[str],
    steps: int,
    attention_maps: Output,
    residue_scores: Output,
) -> None:
    model, examples = open_model(job), codecs.read_examples(pool, repeats)
    drops = {row["entry"]: row["clean"] - row["corrupt"] for row in tables.read_rows(effects)}
    shown = [showcase(examples, drops)] if examples else []
    layers, heads = parse_nodes(codecs.read_kept(consensus), model.shape).heads.nonzero()
    attention_maps.write(
        {"component": f"a{layer}.h{head}", "entry": example.pair.id, "position": example.pair.position}
        | {"tokens": len(example.pair.clean) + 2, "side": len(image), "pixels": image.ravel().tolist()}
        for example in shown
        for layer, head, image in zip(layers, heads, attention_images(model, example)[layers, heads], strict=True)
    )

    asked = [example for example in codecs.read_examples(effects, repeats) if set(example.names) & set(highlight)]
    rows = []
    for pair in (example.pair for example in asked or shown):
        scores = attribute_positions(model, pair, steps)
        rows += [
            {"entry": pair.id, "position": i, "residue": residue, "replacement": other, "masked": i == pair.position}
            | {part: values[i] for part, values in scores.items()}
            for i, (residue, other) in enumerate(zip(pair.clean, pair.counterfactual, strict=True))
        ]
    residue_scores.write(rows)
