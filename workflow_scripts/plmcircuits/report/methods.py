"""A methods paragraph, filled in from the run's own settings, versions and hashes."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from plmcircuits.report.blocks import Block, Note, Table
from plmcircuits.report.results import Results, counted


def _distinct(values: pd.Series) -> str:
    return ", ".join(sorted(set(values.dropna().astype(str))))


def _data(results: Results, records: pd.DataFrame) -> str:
    s = results.settings
    readers = records[records["rule"].isin(["read_proteins", "screen_pairs"])]["sources"].dropna()
    files = ", ".join({f"{Path(p).name} (SHA-256 {h[:12]})" for text in readers for p, h in json.loads(text).items()})
    if results.own_question:
        return f"Pairs of clean and counterfactual inputs were read from {files}."
    text = (
        f"The tasks were {', '.join(s['tasks'])}, and the other copies of each repeat were corrupted by "
        f"{s['counterfactual']}."
    )
    if not files:
        return text
    finder = f"self-alignment (BLOSUM62 score of at least {s['repeats.min_score']}) and exact search"
    return (
        f"Proteins of {s['scan.min_length']} to {s['scan.max_length']} residues from {files} were masked with SEG and "
        f"searched for repeats by {finder if s['repeats.finder'] == 'builtin' else 'RADAR'}. {text}"
    )


def _circuits(results: Results) -> str:
    s = results.settings
    has_foil = len(results.query("FROM effects WHERE foil IS NOT NULL LIMIT 1"))
    metric = "the logit difference between the answer and a foil" if has_foil else "the answer's log-probability"
    flips = " and that the counterfactual makes wrong" if s["pool.require_flip"] else ""
    shares = "/".join(f"{100 * share / sum(s['splits.shares']):.0f}" for share in s["splits.shares"])
    tested = counted(len(s["seeds"][: s["controls.seeds"]]), "seed")
    return (
        f"We kept the pairs that the model solves{flips}. With each of {counted(len(s['seeds']), 'seed')} "
        f"({', '.join(map(str, s['seeds']))}), up to {s['splits.size']} pairs were split {shares} into discovery, "
        f"validation and test sets, by {s['splits.by']} unless the pairs came with groups. Components were ranked by "
        f"their {s['search.ranking']} attribution-patching score for {metric}, with {s['attribution.steps']} steps of "
        "integrated gradients (Kesten-Pomeranz et al., arXiv 2602.23179), and the node circuit's size was chosen on "
        f"the validation pairs for a faithfulness of {s['target_faithfulness']}. Components in at least "
        f"{s['consensus.share']:.0%} of the circuits were called consistent. The circuits of {tested} were tested "
        f"against {s['controls.random_circuits']} random ones of each kind, by knock-outs and by exact patching, as "
        "listed under Controls; their intervals are 95% bootstrap intervals over groups."
    )


def _software(results: Results, records: pd.DataFrame) -> str:
    models = "; ".join(
        f"{m.model} ({m.source}{'' if pd.isna(m.revision) else f' at {m.revision[:12]}'}, converted weights SHA-256 "
        f"{m.weights_sha256[:12]}, logits within {m.logit_error:.0e} of upstream's)"
        for m in results.table("models").itertuples()
    )
    versions = sorted({f"{name} {v}" for text in records["packages"] for name, v in json.loads(text).items()})
    extras = {"commit": _distinct(records["git_commit"]), "image": _distinct(records["image"])}
    return (
        f"We ran {models} on {_distinct(records['device'])} in {_distinct(records['dtype'])} with "
        f"{', '.join(versions)}{''.join(f'; {name} {value}' for name, value in extras.items() if value)}."
    )


def methods(results: Results) -> Iterator[Block]:
    records = results.table("provenance")
    yield Table(
        "Every setting", results.table("settings"), "The study's settings, with the preset applied.", folded=True
    )
    yield Note(" ".join([_data(results, records), _circuits(results), _software(results, records)]))
