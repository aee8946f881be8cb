import networkx as nx
import numpy as np
import pytest

import nodelabel as nl


@pytest.mark.parametrize("kind", ["mst", "nwst", "rwst", "dfst", "spst"])
def test_a_tree_of_a_networkx_graph(kind):
    graph = nx.les_miserables_graph()
    result = nl.spanning_tree(graph, kind)
    tree = result.to_networkx()
    assert nx.is_tree(tree)
    assert set(tree) == set(graph)
    assert all(graph[a][b]["weight"] == weight for a, b, weight in tree.edges(data="weight"))
    assert (result.to_scipy() != nx.to_scipy_sparse_array(tree, result.ids.to_pylist())).nnz == 0


def test_a_matrix_keeps_its_numbering():
    matrix = nx.to_scipy_sparse_array(nx.path_graph(30))
    assert (nl.spanning_tree(matrix, "rwst").to_scipy() != matrix).nnz == 0


def test_a_seed_repeats_and_a_generator_goes_on():
    dataset, rng = nl.load(nx.karate_club_graph()), np.random.default_rng(0)
    first, again, second = (nl.spanning_tree(dataset, "rwst", seed=seed).table for seed in (rng, 0, rng))
    assert first == again != second


def test_an_unknown_kind_is_refused():
    with pytest.raises(nl.InputError, match="mst, nwst, rwst, dfst, spst"):
        nl.spanning_tree([("a", "b")], "bfs")
