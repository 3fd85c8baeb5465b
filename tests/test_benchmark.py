"""That the benchmark runs and that its peer computes what we do. No timing is asserted."""

import numpy as np
import pytest
import torch
from plmcircuits.benchmark import workloads
from plmcircuits.benchmark.subjects import open_subject
from support import cli, tsv


def test_every_part_that_runs_a_model_prints_its_rows(checkpoint):
    folder, _ = checkpoint("esm2")
    parts = ["speed", "discovery", "stages", "precision"]
    rows = tsv(cli("benchmark", *parts, "--models", folder, "--residues", 30, "--device", "cpu").stdout)
    assert list(rows["part"].unique()) == parts
    assert (rows["value"] > 0).all()
    assert rows.query("part == 'speed'")["work"].nunique() == 7
    *steps, whole = rows.query("part == 'discovery'")["value"]
    assert whole == pytest.approx(sum(steps), rel=0.01)


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [(["sped"], "'speed'"), (["--models", "random:esm3_opn"], "'esm3_open'")],
    ids=["part", "model"],
)
def test_a_wrong_name_is_refused_before_any_work(arguments, cure):
    result = cli("benchmark", *arguments, status=2)
    assert cure in result.stderr and not result.stdout


def test_nnsight_on_the_upstream_model_gives_our_results(checkpoint):
    pytest.importorskip("nnsight")
    from plmcircuits.benchmark.peer import Peer

    subject = open_subject(str(checkpoint("esm2")[0]), torch.device("cpu"))
    peer, pairs = Peer(subject), workloads.planted_pairs(subject.model, 3, 30)
    everything = workloads.workloads(subject.model, pairs)
    for name in (workloads.SCORES, workloads.NODE_POINT, workloads.NEURON_POINT, workloads.SCREEN):
        ours = everything[name].run(pairs)
        assert np.ptp(ours) > 0.01
        np.testing.assert_allclose(peer.version_of(name, everything[name])(pairs), ours, atol=2e-5)
