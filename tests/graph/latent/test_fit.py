from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from nodelabel import simulate
from nodelabel.core.errors import InputError, NotApplicableError
from nodelabel.core.network import Network
from nodelabel.graph.latent.likelihood import exact_loss
from nodelabel.graph.latent.model import Settings, prior_precisions
from nodelabel.graph.latent.placement import place_again, project
from nodelabel.graph.latent.space import fit_space
from tests.graph.latent.reference import draw_network, etas


def network_of(size, pairs, **options):
    source, target = np.array(pairs, int).reshape(-1, 2).T
    return Network.from_edges([str(node) for node in range(size)], source, target, **options)


def world(size, *, effects=0, poisson=False, side=10, seed=0):
    rng = np.random.default_rng(seed)
    points = np.hstack([rng.uniform(0, side, (size, 2)), rng.normal(0, 0.7, (size, effects))])
    return points, draw_network(points, 2, 2.0, rng, poisson=poisson)


def error_after_rotation(found, truth):
    """Relative to the spread. No scaling is allowed."""
    found, truth = found - found.mean(axis=0), truth - truth.mean(axis=0)
    return np.linalg.norm(found @ orthogonal_procrustes(found, truth)[0] - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize("optimiser", ["lbfgs", "sampled", "annealing"])
@pytest.mark.parametrize("model", ["binary", "poisson"])
def test_simulated_positions_are_recovered_up_to_rotation(optimiser, model):
    truth, network = world(250, poisson=model == "poisson")
    space = fit_space(network, Settings(model=model, optimiser=optimiser))
    assert error_after_rotation(space.positions, truth) < 0.16
    ties = space.ties(network)
    assert exact_loss(ties, space.points, space.intercept).value < exact_loss(ties, truth - 5, 2).value
    assert space.intercept == pytest.approx(2, abs=0.25)


def test_a_large_sparse_network_is_recovered_from_samples():
    truth, network = world(2000, side=50)
    space = fit_space(network, Settings())
    assert space.fit.optimiser == "sampled"
    assert error_after_rotation(space.positions, truth) < 0.12


@pytest.mark.parametrize("effects", [1, 2])
def test_effects_are_recovered(effects):
    truth, network = world(250, effects=effects)
    space = fit_space(network, Settings(effects=True))
    assert space.column_names[2:] == [["effect"], ["sender", "receiver"]][effects - 1]
    assert all(np.corrcoef(space.points[:, column], truth[:, column])[0, 1] > 0.8 for column in range(2, 2 + effects))


def test_the_model_has_a_better_likelihood_than_mds():
    _, network = world(150)
    model, mds = (fit_space(network, Settings(model=name)).fit.log_likelihood for name in ("binary", "mds"))
    assert mds < model < 0


AWKWARD = {
    "no edges": network_of(3, []),
    "one edge": network_of(2, [(0, 1)]),
    "isolated nodes": network_of(5, [(0, 1), (1, 2)]),
    "complete": network_of(12, list(combinations(range(12), 2))),
    "star": network_of(30, [(0, leaf) for leaf in range(1, 30)]),
    "pairs": network_of(20, [(node, node + 1) for node in range(0, 20, 2)]),
    "huge counts": network_of(4, [(0, 1), (1, 2), (2, 3)], weight=np.array([1e7, 1, 1e-30]), directed=True),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize(
    "chosen",
    [
        Settings(),
        Settings(dims=7, model="mds"),
        Settings(dims=1, optimiser="sampled"),
        Settings(model="poisson", effects=True, optimiser="sampled"),
        Settings(model="poisson"),
        Settings(optimiser="annealing"),
    ],
)
def test_awkward_networks_give_finite_positions(name, chosen):
    space = fit_space(AWKWARD[name], chosen)
    assert np.abs(space.points).max() < 1000 and np.isfinite([space.intercept, space.fit.log_likelihood]).all()
    assert not space.points[~space.placed].any()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30), st.integers(1, 5), st.booleans())
def test_any_small_network_can_be_fitted_and_projected_into(pairs, dims, effects):
    network = network_of(12, pairs, directed=True)
    space = fit_space(network.subnetwork(np.arange(7)), Settings(dims, effects=effects))
    placed = project(space, network, np.r_[:7, [-1] * 5])
    assert np.isfinite(space.points).all() and np.isfinite(placed.points).all()
    assert ((placed.ties > 0) == network.connected_to(np.flatnonzero(space.placed))[placed.nodes]).all()


def test_components_are_kept_apart():
    cliques = [(a + shift, b + shift) for shift in (0, 6) for a, b in combinations(range(6), 2)]
    positions = fit_space(network_of(12, cliques), Settings()).positions
    assert np.linalg.norm(positions[0] - positions[6]) > 5 * pdist(positions[:6]).max()


@pytest.mark.parametrize(("size", "optimiser"), [(1500, "sampled"), (1500, "lbfgs")])
def test_the_thread_count_changes_nothing(monkeypatch, size, optimiser):
    monkeypatch.setattr("nodelabel.core.threads.WORK_PER_BLOCK", 1 << 15)
    _, network = world(size, side=30)
    found = []
    for threads in "13":
        monkeypatch.setenv("NODELABEL_THREADS", threads)
        found.append(fit_space(network, Settings(optimiser=optimiser)).points)
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("optimiser", ["annealing", "lbfgs"])
def test_a_job_too_large_for_the_optimiser_is_refused(optimiser):
    with pytest.raises(NotApplicableError, match="Use the optimiser sampled"):
        fit_space(simulate.network(20_001, 30_000).network, Settings(optimiser=optimiser))


def test_amounts_are_not_counts():
    with pytest.raises(InputError, match="Use the binary model"):
        fit_space(network_of(3, [(0, 1), (1, 2)], weight=np.array([1e30, 1])), Settings(model="poisson"))


@pytest.mark.parametrize("bad", [{"dims": 0}, {"dims": 2.5}, {"model": "x"}, {"model": "mds", "effects": True}])
def test_bad_settings(bad):
    with pytest.raises(InputError):
        Settings(**bad)


@pytest.mark.parametrize(("effects", "model"), [(0, "binary"), (1, "binary"), (2, "poisson")])
def test_a_projected_node_maximises_its_likelihood(effects, model):
    _, network = world(84, effects=effects, poisson=model == "poisson", side=6)
    space = fit_space(network.subnetwork(np.arange(80)), Settings(model=model, effects=effects > 0))
    before, ties = space.points.copy(), (network.outgoing or network.adjacency).to_scipy().toarray()

    def loss(point, node):
        eta, total = etas(np.vstack([space.points, point]), 2, space.intercept), 0
        for values, y in [(eta[-1, :80], ties[node, :80]), (eta[:80, -1], ties[:80, node])][: max(1, effects)]:
            total += (np.exp(values) if model == "poisson" else np.logaddexp(0, values)).sum() - y @ values
        return total + point**2 @ prior_precisions(80, 2, effects) / 2

    placed = project(space, network, np.r_[:80, [-1] * 4])
    for node, point in zip(placed.nodes, placed.points.astype(float), strict=True):
        assert loss(point, node) - minimize(loss, point, args=(node,)).fun < 0.01
    np.testing.assert_array_equal(space.points, before)


def test_projection_into_a_large_space_finds_the_true_places():
    truth, network = world(1600, side=30)
    space = fit_space(network.subnetwork(np.arange(1500)), Settings())
    placed = project(space, network, np.r_[:1500, [-1] * 100])
    turn = orthogonal_procrustes(space.positions, truth[:1500] - truth[:1500].mean(axis=0))[0]
    misses = np.linalg.norm(placed.points @ turn + truth[:1500].mean(axis=0) - truth[1500:], axis=1)
    assert np.median(misses) < 0.7
    alone = project(space, network.subnetwork(np.arange(1501)), np.r_[:1500, -1])
    np.testing.assert_array_equal(alone.points[0], placed.points[0])


def test_drift_finds_the_nodes_that_moved_even_in_a_quieter_period():
    truth, network = world(200)
    space = fit_space(network, Settings())
    truth[:4] = (truth[:4] + 5) % 10
    later = draw_network(truth, 2, 1.0, np.random.default_rng(1))
    placed = place_again(space, later, np.arange(200))
    moved = np.linalg.norm(placed.points - space.points[placed.nodes], axis=1)
    assert set(placed.nodes[np.argsort(-moved)[:4]]) == set(placed.nodes[np.argsort(-placed.gains)[:4]]) == {0, 1, 2, 3}


def test_nothing_drifts_in_the_same_network():
    _, network = world(200)
    space = fit_space(network, Settings())
    placed = place_again(replace(space, intercept=0.0), network, np.arange(200))
    assert np.abs(placed.points - space.points).max() < 0.2
