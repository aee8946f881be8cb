import networkx as nx
import numpy as np
from hypothesis import given

from nodelabel import simulate
from nodelabel.graph import landmarks, spectral, structure
from tests.graph.small_networks import as_graph, networks


@given(networks())
def test_coreness_and_clustering_match_networkx(dataset):
    graph, adjacency = as_graph(dataset), dataset.network.adjacency
    assert structure.coreness(adjacency, steps=40).tolist() == list(map(nx.core_number(graph).get, graph))
    exact = adjacency.degrees <= 16
    np.testing.assert_allclose(
        structure.clustering(adjacency)[exact], np.array(list(nx.clustering(graph).values()))[exact]
    )
    assert np.isfinite(structure.structural_features(dataset.network).values).all()


def test_sampled_clustering_and_pagerank_are_close_to_networkx():
    network = simulate.network(120, 3000, shape="uniform").network
    graph = nx.from_scipy_sparse_array(network.adjacency.to_scipy())
    assert np.abs(structure.clustering(network.adjacency) - list(nx.clustering(graph).values())).mean() < 0.05
    rank = structure.pagerank(network.adjacency, network.adjacency)
    np.testing.assert_allclose(rank / rank.sum(), list(nx.pagerank(graph).values()), rtol=0.03)


def test_communities_span_the_leading_eigenvectors():
    adjacency = simulate.network(200, 2000, classes=4, homophily=0.9).network.adjacency
    scale = (adjacency.strengths + adjacency.strengths.mean() / 2) ** -0.5
    _, exact = np.linalg.eigh(adjacency.to_scipy().toarray() * np.outer(scale, scale))
    vectors, _ = spectral.communities(adjacency, 10)
    np.testing.assert_allclose(np.linalg.norm(vectors.T @ exact[:, -4:], axis=0), 1, atol=1e-3)


def test_nearness_to_landmarks_sums_the_powers_of_the_walk():
    adjacency, chosen = simulate.network(60, 150, weighted=True).network.adjacency, np.array([3, 20, 41])
    matrix = adjacency.to_scipy().toarray()
    strength = np.maximum(matrix.sum(axis=1), 1e-9)
    powers = (np.linalg.matrix_power(matrix / strength[:, None], n + 1) for n in range(landmarks.STEPS))
    chance = sum(powers)[:, chosen] / strength[chosen]
    expected = np.log1p(chance / (landmarks.FAINTEST * chance.mean()))
    np.testing.assert_allclose(landmarks.nearness(adjacency, chosen), expected, atol=1e-4)
