"""Test stability and leakage across the seeds, and sum all the controls up in a verdict."""

from plmcircuits.circuits import verdicts
from plmcircuits.circuits.circuit import parse_nodes
from plmcircuits.circuits.overlap import stability_tests
from plmcircuits.sequences.homology import highest_identity_across
from plmcircuits.stage import Input, Inputs, Output
from plmcircuits.store import codecs, tables


def main(
    models: Input,
    pools: Input,
    pairs: Inputs,
    circuits: Inputs,
    circuit_quality: Inputs,
    earlier_tests: Inputs,
    min_stability: float,
    max_identity: float,
    control_tests: Output,
    controls: Output,
) -> None:
    [pool], tests = tables.read_rows(pools), []
    if not pool["obstacle"]:
        shape, drawn = codecs.read_shape(models), [tables.read(path) for path in pairs]
        chosen = [parse_nodes(tables.read(path)["component"], shape) for path in circuits]
        discovery = [set(rows.query("split == 'discovery'")["entry"]) for rows in drawn]
        identity = max(highest_identity_across(rows.groupby("split")["clean_sequence"].agg(list)) for rows in drawn)
        tests += stability_tests(chosen, discovery, min_stability)
        tests.append(verdicts.at_most("leakage", "highest sequence identity across splits", identity, max_identity))
    control_tests.write(tests)
    earlier = [{key: row[key] for key in verdicts.COLUMNS} for path in earlier_tests for row in tables.read_rows(path)]
    missed = int((~tables.read(circuit_quality)["reached_target"]).sum())
    controls.write(verdicts.judge(earlier + tests, pool["obstacle"], missed))
