"""Mask the positions of one shard's entries in turn, and record each prediction."""

from plmcircuits.model_stage import open_model
from plmcircuits.models.predictions import predict
from plmcircuits.progress import progress
from plmcircuits.sequences.screening import masked_positions, shard_blocks
from plmcircuits.sequences.tasks import TASKS
from plmcircuits.stage import Input, Job, Output
from plmcircuits.store import codecs
from plmcircuits.types import Pair


def main(
    job: Job,
    repeats: Input,
    task: str,
    max_masks: int | None,
    data_seed: int,
    shard: int,
    shards: int,
    accuracy: Output,
) -> None:
    model = open_model(job)
    blocks = list(shard_blocks(list(codecs.read_repeats(repeats).values()), shard, shards))
    with accuracy.writer() as append:
        for block in progress(blocks, "screening", "blocks"):
            masks = {
                Pair(entry.id, entry.sequence, entry.sequence, position, entry.sequence[position]): eligible
                for entry in block
                for position, eligible in masked_positions(entry, TASKS[task], max_masks, data_seed).items()
            }
            _, log_probs, correct = predict(model, list(masks))
            append(
                {
                    "entry": pair.id,
                    "position": pair.position,
                    "eligible": masks[pair],
                    "log_prob": value,
                    "correct": right,
                }
                for pair, value, right in zip(masks, log_probs, correct, strict=True)
            )
