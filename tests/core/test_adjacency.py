import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nodelabel import Network
from nodelabel.core.adjacency import Adjacency


def random_edges(size, count, seed):
    rng = np.random.default_rng(seed)
    return (
        rng.integers(size, size=count),
        rng.integers(size, size=count),
        rng.integers(4, size=count) * rng.random(count),
    )


def dense(size, source, target, weight, symmetric):
    matrix = np.zeros((size, size))
    for row, column, value in zip(source, target, weight, strict=True):
        matrix[row, column] += value * (row != column)
    return matrix + matrix.T if symmetric else matrix


@given(st.integers(1, 40), st.integers(0, 200), st.booleans(), st.integers(0, 99))
def test_building_equals_adding_up_a_dense_matrix(size, count, symmetric, seed):
    edges = random_edges(size, count, seed)
    built, expected = Adjacency.from_edges(size, *edges, symmetric=symmetric), dense(size, *edges, symmetric)
    np.testing.assert_allclose(built.to_scipy().toarray(), expected)
    np.testing.assert_allclose(built.strengths, expected.sum(axis=1))
    assert built.indices.tolist() == np.nonzero(expected)[1].tolist()


def test_building_across_many_buckets_and_blocks_is_exactly_symmetric():
    source, target, weight = random_edges(3000, 700_000, 0)
    built = Adjacency.from_edges(3000, source, target, weight, symmetric=True).to_scipy()
    expected = coo_array((weight * (source != target), (source, target)), shape=(3000, 3000))
    assert abs(built - expected - expected.T).max() < 1e-12
    assert (built != built.T).nnz == 0
    assert built.has_canonical_format


@pytest.mark.parametrize("columns", [1, 3, 4, 9, 32, 45])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_products_equal_dense_products(columns, precision):
    edges = random_edges(50, 120, columns)
    values = np.random.default_rng(0).standard_normal((50, columns)).astype(precision)
    product = Adjacency.from_edges(50, *edges, symmetric=False) @ values
    assert product.dtype == precision
    np.testing.assert_allclose(product, dense(50, *edges, False) @ values, atol=100 * np.finfo(precision).eps)


@given(st.integers(1, 30), st.integers(0, 60), st.integers(0, 99))
def test_parts_and_components(size, count, seed):
    edges = random_edges(size, count, seed)
    network, matrix = Network.from_edges(list(map(str, range(size))), *edges), dense(size, *edges, True)
    nodes = np.flatnonzero(np.random.default_rng(seed).random(size) < 0.6)
    for part in (network.adjacency.among(nodes), network.subnetwork(nodes).adjacency):
        np.testing.assert_allclose(part.to_scipy().toarray(), matrix[np.ix_(nodes, nodes)])
    assert network.components.tolist() == connected_components(matrix > 0)[1].tolist()
