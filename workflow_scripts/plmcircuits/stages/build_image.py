"""Build the image that the other jobs run in."""

from plmcircuits.files import digests
from plmcircuits.files.atomic import write_json
from plmcircuits.planning.image_builder import build
from plmcircuits.stage import Output, Source


def main(definition: Source, pins: Source, base: str, options: str | None, sif: Output, card: Output) -> None:
    build(definition, pins, base, options, sif.draft)
    write_json(card.draft, {"sha256": digests.of_path(sif.draft), "base": base})
