"""Stage a model's files from the hub, so that no later job needs a network."""

import shutil

from plmcircuits.files.atomic import write_json
from plmcircuits.models import hub
from plmcircuits.stage import Output


def main(repo: str, revision: str | None, checkpoint: Output, origin: Output) -> None:
    snapshot = hub.download(repo, revision)
    hub.verify(snapshot)
    for file in snapshot.rglob("*"):
        if file.is_file():  # not copytree, which would carry over the modes of a read-only cache
            copy = checkpoint.draft / file.relative_to(snapshot)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    write_json(origin.draft, {"source": repo, "revision": snapshot.name})
