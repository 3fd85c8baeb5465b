"""Stage a text model's files from the hub, just as a protein model's."""

from plmcircuits.stages.fetch_model import main

__all__ = ["main"]
