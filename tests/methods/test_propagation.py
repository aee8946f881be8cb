"""The classic methods against their textbook forms on dense matrices."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import nodelabel as nl
from nodelabel import simulate
from nodelabel.graph import laplacian, neighbours
from nodelabel.methods.poisson import Poisson
from nodelabel.methods.registry import create

PROBLEMS = st.tuples(st.integers(6, 40), st.integers(2, 20), st.integers(0, 999))


def problem(size, classes, seed):
    """A connected weighted network: its dataset, labels, free nodes, weight matrix and one-hot labels."""
    rng = np.random.default_rng(seed)
    source = np.concatenate([np.arange(1, size), rng.integers(size, size=size)])
    target = np.concatenate([rng.integers(np.arange(1, size)), rng.integers(size, size=size)])
    network = nl.Network.from_edges(list(map(str, range(size))), source, target, rng.lognormal(size=len(source)))
    known, free = np.split(rng.permutation(size), [size // 3])
    labels = nl.Labels(known, rng.integers(classes, size=len(known)), tuple(map(str, range(classes))))
    return nl.Dataset(network), labels, free, network.adjacency.to_scipy().toarray(), labels.one_hot(size)


def assert_shares(method, params, dataset, labels, free, mass):
    scores = create(method, params).fit(dataset, labels, np.random.default_rng(0)).scores(free)
    assert scores.has_evidence.tolist() == mass.any(axis=1).tolist()
    expected = mass[scores.has_evidence]
    np.testing.assert_allclose(scores.shares[scores.has_evidence], expected / expected.sum(axis=1)[:, None], atol=1e-4)


@given(PROBLEMS)
def test_vote(shape):
    dataset, labels, free, weights, one_hot = problem(*shape)
    assert_shares("vote", {}, dataset, labels, free, weights[free] @ one_hot)
    assert_shares("vote-unweighted", {}, dataset, labels, free, (weights[free] > 0) @ one_hot)


@given(PROBLEMS)
def test_harmonic(shape):
    dataset, labels, free, weights, one_hot = problem(*shape)
    system = np.diag(weights.sum(axis=1)) - weights
    exact = np.linalg.solve(system[np.ix_(free, free)], weights[free] @ one_hot)
    assert_shares("harmonic", {}, dataset, labels, free, exact)
    scaled = exact * (labels.counts + 1) / np.maximum(exact.sum(axis=0), 1e-300)
    assert_shares("harmonic", {"normalise": "true", "tolerance": 1e-10}, dataset, labels, free, scaled)


@given(PROBLEMS, st.sampled_from(["vote", "harmonic", "spreading", "poisson"]), st.sampled_from([1e-90, 1, 1e90]))
def test_the_narrow_types_of_large_networks_change_nothing(shape, method, unit):
    dataset, labels, free, _, _ = problem(*shape)
    ids, adjacency = dataset.network.ids, dataset.network.adjacency
    plain = create(method).fit(dataset, labels, None).scores(free)
    rescaled = nl.Dataset(nl.Network(ids, adjacency.with_weights(adjacency.weights * unit)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(laplacian, "MOST_CACHED_CELLS", 0)
        patch.setattr(laplacian.Laplacian, "_factor", property(lambda _: pytest.fail("it fell back on a factor")))
        patch.setattr(laplacian, "STEPS_BETWEEN_REVIEWS", 200)
        patch.setattr(neighbours, "FEWEST_TO_NARROW", 0)
        assert_shares(method, {}, rescaled, labels, free, plain.shares * plain.has_evidence[:, None])


@given(PROBLEMS)
def test_a_warm_start_ends_where_a_cold_one_does(shape):
    dataset, labels, free, _, _ = problem(*shape)
    harmonic = create("harmonic")
    warm = harmonic.fit_warm(dataset, labels, harmonic.draft().fit(dataset, labels[1:], None))
    np.testing.assert_allclose(warm.mass[free], harmonic.fit(dataset, labels, None).mass[free], atol=1e-4)


@pytest.mark.parametrize("weight", [1e-9, 1.0])
def test_a_warm_start_leaves_nothing_stale(weight):
    """While h is hidden, the triangle leans to A. Once it is known, no walk reaches A from it."""
    edges = [
        ("a", "h", 1),
        ("h", "x", weight),
        ("x", "y", 1),
        ("y", "z", 1),
        ("z", "x", 1),
        ("b", "u", 1),
        ("b", "v", 1),
    ]
    for more in ([], [("a", "w", 1)]):
        dataset, harmonic = nl.load(edges + more), create("harmonic")
        labels = nl.Labels(dataset.network.index_of(["h", "a", "b"]), np.array([1, 0, 1]), ("A", "B"))
        warm = harmonic.fit_warm(dataset, labels, harmonic.fit(dataset, labels[1:], None))
        np.testing.assert_allclose(warm.mass[dataset.network.index_of(list("xyz"))], [[0, 1]] * 3, atol=0.01)


@given(PROBLEMS)
def test_spreading(shape):
    dataset, labels, free, weights, one_hot = problem(*shape)
    scale = weights.sum(axis=1) ** -0.5
    exact = np.linalg.solve(np.eye(len(weights)) - 0.9 * weights * np.outer(scale, scale), one_hot)
    assert_shares("spreading", {}, dataset, labels, free, exact[free])


@given(PROBLEMS)
def test_poisson(shape):
    dataset, labels, _, weights, sources = problem(*shape)
    degrees = weights.sum(axis=1)
    sources[labels.nodes] -= labels.counts / len(labels)
    exact = np.linalg.pinv(np.diag(degrees) - weights) @ sources
    exact -= degrees @ exact / degrees.sum()
    np.testing.assert_allclose(Poisson(tolerance=1e-9).potentials(dataset.network, labels).values, exact, atol=1e-6)


def test_poisson_treats_each_component_alone():
    edges = [*pairwise("abcd"), *pairwise("xyz")]
    found = nl.predict(edges, {"a": "A", "d": "B", "x": "C"}, method="poisson").to_dict()
    assert found == {"b": "A", "c": "B", "y": "C", "z": "C"}


@pytest.mark.parametrize("method", ["harmonic", "poisson"])
def test_a_long_path_splits_in_the_middle(method):
    result = nl.predict(list(pairwise(range(2000))), {0: "A", 1999: "B"}, method=method)
    assert result.table["label"].to_pylist() == ["A"] * 999 + ["B"] * 999
    assert not any("converge" in warning for warning in result.summary["warnings"])


def test_a_solver_that_stops_short_says_so():
    result = nl.predict(list(pairwise(range(2000))), {0: "A", 1999: "B"}, method="harmonic", params={"max_steps": 5})
    assert "did not converge" in repr(result)


def test_harmonic_reaches_a_cluster_that_hangs_on_a_tiny_weight():
    edges = [("a", "m", 1), ("m", "b", 1), ("b", "x", 1e-9), *((*pair, 1) for pair in combinations("uvwxyz", 2))]
    result = nl.predict(edges, {"a": "A", "b": "B"}, method="harmonic")
    assert {result.to_dict()[node] for node in "uvwxyz"} == {"B"}
    assert not any("converge" in warning for warning in result.summary["warnings"])


def test_link_wins_where_unlike_nodes_link():
    made = simulate.network(400, 6000, classes=2, homophily=0.05, seed=1)
    link, vote = (nl.predict(made.table, made.known(0.3), method=name).estimated_accuracy for name in ("link", "vote"))
    assert link > 0.9 > 0.2 > vote


@pytest.mark.parametrize("directed", [False, True])
def test_link_is_logistic_regression_on_adjacency_rows(directed):
    made = simulate.network(150, 900, directed=directed, weighted=True)
    network, labels, free = made.network, made.truth[:70], made.truth.nodes[70:]
    ties = (network.outgoing or network.adjacency).to_scipy().toarray() > 0
    ties = np.hstack([ties, ties.T]) if directed else ties
    exact = LogisticRegression(tol=1e-10, max_iter=1000).fit(ties[labels.nodes], labels.codes).predict_proba(ties[free])
    shares_a_contact = (ties[free] @ ties[labels.nodes].any(axis=0))[:, None]
    assert_shares("link", {"tolerance": 1e-7}, nl.Dataset(network), labels, free, exact * shares_a_contact)


def test_link_claims_no_shared_contact_when_class_sizes_decide():
    edges = [(f"a{index}", f"item{index}") for index in range(20)] + [("b", "shop"), ("x", "shop")]
    labels = {f"a{index}": "A" for index in range(20)} | {"b": "B"}
    row = nl.predict(edges, labels, method="link").to_pandas().set_index("node").loc["x"]
    assert row.label == "A"
    assert "shares contacts with nodes that are A" not in row.reason


@pytest.mark.parametrize("method", ["harmonic", "spreading", "poisson"])
@pytest.mark.parametrize(("name", "value"), [("tolerance", "0"), ("tolerance", "nan"), ("max_steps", "-1")])
def test_limits_that_no_solver_can_work_to_are_refused(method, name, value):
    with pytest.raises(nl.InputError, match=f"The parameter {name} is"):
        nl.predict(list(pairwise(range(50))), {0: "A", 49: "B"}, method=method, params={name: value})
