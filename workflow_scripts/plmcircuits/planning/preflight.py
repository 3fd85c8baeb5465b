"""Checks of the inputs that are quick enough to make before every run, so that bad input stops no job halfway."""

from plmcircuits.errors import InputError, warn
from plmcircuits.files.annotations import read_annotations
from plmcircuits.files.fasta import read_fasta
from plmcircuits.files.pairs import check_lengths, read_pairs
from plmcircuits.models.catalog import MAX_RESIDUES
from plmcircuits.models.layout import family_of
from plmcircuits.planning.probes import ProbeStudy
from plmcircuits.planning.study import Study


def check_inputs(study: Study) -> None:
    families = {name: family_of(c.folder) if c.folder else c.family for name, c in study.models.items()}
    limit = min((MAX_RESIDUES[family] for family in families.values() if family), default=max(MAX_RESIDUES.values()))
    ProbeStudy(study).check()
    if study.annotations:
        read_annotations(study.annotations)
    if study.pairs:
        check_lengths(read_pairs(study.pairs), limit, study.pairs)
    else:
        _check_proteins(study, limit)
    if len(seeds := study.config["seeds"]) == 1:
        warn(f"seeds names the one seed {seeds[0]}, so stability is not tested; for three, write [1, 2, 3]")


def _check_proteins(study: Study, limit: int) -> None:
    config = study.config
    next(read_fasta(study.proteins, on_skip=lambda *_: None))  # the scan lists the skipped records
    for section, key in (("scan", "max_length"), ("baseline", "max_length"), ("synthetic", "length")):
        if config[section][key] > limit:
            raise InputError(f"Config: {section}.{key} is over the model's limit of {limit} residues. Lower it.")
    if config["preset"] == "paper" and not config["proteins"]:
        warn("the paper scanned UniRef50, but `proteins` names no file, so the embedded proteins stand in")
    if config["preset"] in ("demo", "smoke") and config["proteins"]:
        longest = config["scan"]["max_length"]
        warn(f"this study scans only proteins of up to {longest} residues; see scan.max_length and `preset: full`")
