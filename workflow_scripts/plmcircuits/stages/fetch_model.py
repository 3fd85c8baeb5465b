"""Stage a model's files from the hub, so that no later job needs a network."""

import shutil

from plmcircuits.files.atomic import write_json
from plmcircuits.models import hub
from plmcircuits.stage import Output


def main(repo: str, revision: str | None, checkpoint: Output, origin: Output) -> None:
    snapshot = hub.download(repo, revision)
    shutil.copytree(snapshot, checkpoint.draft)
    write_json(origin.draft, {"source": repo, "revision": snapshot.name})
