"""Convert a checkpoint to the encoder's weights, and check its logits against upstream's."""

import json

from plmcircuits.files import digests
from plmcircuits.models.convert import convert_checkpoint
from plmcircuits.stage import Inputs, MaybeSource, Output


def main(folder: MaybeSource, checkpoint: Inputs, origin: Inputs, weights: Output, models: Output) -> None:
    card = convert_checkpoint(folder or checkpoint[0], weights.draft)
    del card["format_version"], card["token_dropout"]
    whence = json.loads(origin[0].read_text()) if origin else {"source": "a local folder", "revision": None}
    models.write([card | whence | {"weights_sha256": digests.of_path(weights.draft)}])
