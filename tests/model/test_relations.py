"""Each relation and each short path of them is evidence of its own."""

import numpy as np
import pytest

import nodelabel as nl
from nodelabel.core.graph import Kinds, Relation


@pytest.fixture(scope="module")
def accounts():
    """A device is shared by accounts of one class, and a shop by anyone."""
    rng = np.random.default_rng(0)
    device = rng.integers(300, size=1200)
    codes, everyone = (device < 60).astype(np.int64), np.arange(1200)
    relations = (
        Relation("uses", everyone, 1200 + device),
        Relation("buys at", everyone.repeat(4), 1500 + rng.integers(200, size=4800)),
    )
    ends = (np.concatenate([getattr(own, end) for own in relations]) for end in ("source", "target"))
    network = nl.Network.from_edges([f"n{node:04}" for node in range(1700)], *ends)
    kinds = Kinds(np.repeat([0, 1, 2], [1200, 300, 200]), ("account", "device", "shop"))
    return nl.Dataset(network, kinds=kinds, relations=relations), nl.Labels(everyone, codes, ("ok", "fraud")), device


def test_the_relation_that_matters_is_found_and_counted_in_reasons(accounts):
    dataset, truth, device = accounts
    result = nl.predict(dataset, truth[:800])
    table = result.to_pandas()
    assert result.nodes.tolist() == list(range(800, 1200))
    assert next(iter(result.summary["evidence"])) == "shared device"
    assert (table.label == np.array(truth.classes)[truth.codes[800:]]).mean() > 0.95
    cited = table.reason.str.extract(r"^shares a device with (\d+) accounts? that (?:is|are) fraud")[0].dropna()
    assert len(cited) > 50
    assert cited.astype(int).tolist() == [np.sum(device[:800] == device[800 + row]) for row in cited.index]


def test_only_the_labelled_kind_is_ranked_and_suggested(accounts):
    dataset, truth, _ = accounts
    assert nl.rank(dataset, truth[:800], target="fraud").nodes.max() < 1200
    assert nl.rank(dataset, truth[:800][truth.codes[:800] == 1]).nodes.max() < 1200
    assert dataset.network.index_of(nl.predict(dataset, truth[:800]).suggest(50).table["node"]).max() < 1200


def test_a_ranking_says_how_many_to_expect(accounts):
    dataset, truth, _ = accounts
    result = nl.rank(dataset, truth[:800], target="fraud", top=150)
    for step in result.summary["review"][:3]:
        assert step["expected_hits"] == pytest.approx(truth.codes[result.nodes[: step["top"]]].sum(), rel=0.12)
    assert result.summary["average_precision"] > 0.9
    assert "cut after 150" in repr(result)
