"""What every tree method must do, whatever its tree."""

from dataclasses import replace

import numpy as np
import pytest

from nodelabel import simulate
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods import registry
from tests.graph.small_networks import dataset_of

TREE_METHODS = [name for name in registry.METHODS if name.startswith(("wta-", "cwta-", "gpa-", "shazoo-"))]
every_method = pytest.mark.parametrize("method", TREE_METHODS)


def fit(method, network, labels, seed=5):
    return registry.create(method).fit(Dataset(network), labels, np.random.default_rng(seed))


def predict(method, network, labels):
    others = np.setdiff1d(np.arange(network.size), labels.nodes)
    return fit(method, network, labels).scores(others).best(labels.counts)


@pytest.fixture(scope="module")
def made():
    return simulate.network(400, 1600, [0.5, 0.3, 0.2], homophily=0.9, weighted=True)


@every_method
def test_it_finds_three_bands_in_a_grid(method):
    grid = simulate.network(400, 0, shape="grid")
    fits, others = [fit(method, grid.network, grid.truth[:200], seed) for seed in range(10)], grid.truth[200:]
    shares = sum(fitted.scores(others.nodes).shares for fitted in fits)
    assert np.mean(shares.argmax(axis=1) == others.codes) > 0.7


@every_method
def test_its_reasons_name_the_class(method, made):
    fitted, others = fit(method, made.network, made.truth[:200]), made.truth[200:]
    scores = fitted.scores(others.nodes)
    codes = scores.best(made.truth.counts)
    assert scores.shares.sum(axis=1) == pytest.approx(1)
    reasons = fitted.reasons(others.nodes, codes).to_pylist()
    assert [reason[-1] for reason in reasons] == [made.truth.classes[code] for code in codes]


@every_method
def test_a_component_without_labels_has_no_evidence(method):
    network = dataset_of([(0, 1, 1), (2, 3, 1)], size=5).network
    scores = fit(method, network, Labels(np.array([0]), np.array([1]), ("A", "B"))).scores(np.arange(1, 5))
    assert scores.has_evidence.tolist() == [True, False, False, False]
    assert scores.shares.tolist() == [[0, 1], [0.5, 0.5], [0.5, 0.5], [0.5, 0.5]]


@every_method
def test_no_edges_or_no_labels_is_no_evidence(method, made):
    assert not fit(method, made.network, made.truth[:0]).scores(np.arange(5)).has_evidence.any()
    assert not fit(method, dataset_of([], 400).network, made.truth[5:]).scores(np.arange(5)).has_evidence.any()


@every_method
@pytest.mark.parametrize("scale", [1e9, 1e-9])
def test_the_unit_of_weight_changes_no_label(method, scale, made):
    source, target = np.tile(made.source, 2), np.tile(made.target, 2)
    weight = np.random.default_rng(0).integers(1, 4, len(source)) * 1.0  # repeats add up, and many sums tie
    plain, scaled = (Network.from_edges(made.ids, source, target, weight * unit) for unit in (1, scale))
    assert (predict(method, plain, made.truth[:150]) == predict(method, scaled, made.truth[:150])).all()


@every_method
def test_shuffling_rows_and_renaming_classes_changes_no_label(method, made):
    rows, renamed = np.random.default_rng(0).permutation(1600), np.array([2, 0, 1])
    shuffled = Network.from_edges(made.ids, made.target[rows], made.source[rows], made.weight[rows])
    labels = made.truth[:150]
    after = predict(method, shuffled, replace(labels, codes=renamed[labels.codes]))
    assert (renamed[predict(method, made.network, labels)] == after).all()


def test_renumbering_nodes_changes_no_label_of_the_one_deterministic_method(made):
    number, labels = np.random.default_rng(0).permutation(400), made.truth[:150]
    weight = np.random.default_rng(1).lognormal(size=1600)
    before = fit("shazoo-mst", Network.from_edges(made.ids, made.source, made.target, weight), labels)
    renumbered = Network.from_edges(made.ids, number[made.source], number[made.target], weight)
    after = fit("shazoo-mst", renumbered, replace(labels, nodes=number[labels.nodes]))
    assert after.scores(number[150:]).shares == pytest.approx(before.scores(np.arange(150, 400)).shares)


@pytest.mark.parametrize("method", ["wta-mst", "wta-spst", "cwta-dfst", "gpa-rwst", "shazoo-nwst"])
def test_the_thread_count_changes_no_label(method, made, monkeypatch):
    monkeypatch.setattr("nodelabel.core.threads.WORK_PER_BLOCK", 64)
    answers = []
    for threads in ("1", "4"):
        monkeypatch.setenv("NODELABEL_THREADS", threads)
        answers.append(predict(method, made.network, made.truth[:150]).tolist())
    assert answers[0] == answers[1]


@every_method
def test_a_long_path_needs_no_recursion(method):
    size = 20_000
    network = Network.from_edges([str(node) for node in range(size)], np.arange(size - 1), np.arange(1, size))
    labels = Labels(np.array([0, size - 1]), np.array([0, 1]), ("A", "B"))
    assert fit(method, network, labels).scores(np.array([1, size - 2])).best(labels.counts).tolist() == [0, 1]
