import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist

from nodelabel import simulate
from nodelabel.graph.latent.likelihood import PairSampler, exact_loss
from nodelabel.graph.latent.mds import landmark_mds
from nodelabel.graph.latent.model import Ties
from nodelabel.graph.latent.strata import build_tree, choose_strata
from tests.graph.latent.reference import dense_loss, draw_network

seeds = st.integers(0, 2**32)


def case(size, dims, effects, poisson, seed, spread=1.5):
    rng = np.random.default_rng(seed)
    points = np.hstack([rng.normal(0, spread, (size, dims)), rng.normal(0, 0.4, (size, effects))])
    network = draw_network(points, dims, 1.0, rng, poisson=True)
    points = (points + rng.normal(0, 0.3, points.shape)).astype(np.float32).astype(float)
    return network, Ties.of(network, poisson=poisson, effects=effects), points


@pytest.mark.parametrize("poisson", [False, True])
@pytest.mark.parametrize("effects", [0, 1, 2])
@given(size=st.integers(2, 40), dims=st.integers(1, 4), intercept=st.floats(-3, 3), seed=seeds)
def test_loss_matches_the_formula_and_gradient_its_finite_differences(poisson, effects, size, dims, intercept, seed):
    network, ties, points = case(size, dims, effects, poisson, seed)

    def formula(values):
        return dense_loss(network, values[:-1].reshape(points.shape), dims, values[-1], poisson)

    loss, values = exact_loss(ties, points, intercept), np.append(points, intercept)
    assert loss.value == pytest.approx(formula(values), rel=1e-5, abs=1e-4)
    gradient = np.append(loss.gradient, loss.intercept_gradient)
    np.testing.assert_allclose(gradient, approx_fprime(values, formula, 1e-7), rtol=1e-4, atol=2e-3)


def test_extreme_distances_and_coinciding_nodes_give_finite_values():
    _, ties, points = case(20, 2, 0, False, 0)
    points[:2], points[2] = 0, 1e6
    loss = exact_loss(ties, points, 200.0)
    assert np.isfinite(loss.value) and np.isfinite(loss.gradient).all()


@pytest.mark.parametrize(("effects", "poisson"), [(0, False), (2, True)])
def test_the_sample_is_unbiased(effects, poisson):
    _, ties, points = case(700, 2, effects, poisson, 0, spread=5)
    exact, sampler, rng = exact_loss(ties, points, 0.5), PairSampler(ties, points), np.random.default_rng(0)
    samples = [sampler.loss(points, 0.5, rng) for _ in range(400)]
    errors = np.array([sample.gradient - exact.gradient for sample in samples])
    assert np.mean([sample.value for sample in samples]) == pytest.approx(exact.value, rel=1e-3)
    assert 0 < np.linalg.norm(errors.mean(axis=0)) < 0.08 * np.linalg.norm(errors[0])


def test_a_small_network_is_its_own_sample():
    _, ties, points = case(100, 3, 1, False, 0)
    sampled = PairSampler(ties, points).loss(points, 0.5, np.random.default_rng(0))
    np.testing.assert_allclose(sampled.gradient, exact_loss(ties, points, 0.5).gradient, atol=1e-4)


@given(size=st.integers(1, 300), count=st.integers(1, 300), levels=st.sampled_from([1, 3, 1000]), seed=seeds)
def test_strata_hold_each_node_once(size, count, levels, seed):
    points = np.random.default_rng(seed).integers(levels, size=(size, 2)).astype(np.float32)
    tree, strata = build_tree(points, 2), np.empty(min(count, size), np.int32)
    choose_strata(tree, points[0], 0.0, strata, np.empty(len(strata)))
    members = np.concatenate([tree.order[start:stop] for start, stop in tree.bounds[strata]])
    assert sorted(members) == list(range(size))


def test_with_all_landmarks_mds_is_classical():
    adjacency = simulate.network(60, 200).network.adjacency
    centring = np.eye(60) - 1 / 60
    values, vectors = np.linalg.eigh(
        -centring @ shortest_path(adjacency.to_scipy(), unweighted=True) ** 2 @ centring / 2
    )
    found = landmark_mds(adjacency, 3, 60, np.random.default_rng(0))
    np.testing.assert_allclose(pdist(found), pdist(vectors[:, -3:] * np.sqrt(values[-3:])), atol=1e-8)
