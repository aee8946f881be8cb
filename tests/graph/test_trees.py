from collections import Counter
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from nodelabel import simulate
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.trees.exchange import exchange_tree
from nodelabel.graph.trees.forest import Forest
from nodelabel.graph.trees.kinds import KINDS, draw_edges
from nodelabel.graph.trees.random_tree import LayeredTrees, random_trees
from nodelabel.graph.trees.shortest_paths import shortest_path_tree
from tests.graph.small_networks import as_graph, dataset_of, networks

seeds = st.integers(0, 1000)


def tree_graph(size, edges):
    graph = nx.empty_graph(size)
    graph.add_weighted_edges_from(zip(*(array.tolist() for array in edges), strict=True))
    return graph


def assert_spans(dataset, edges):
    whole, tree = as_graph(dataset), tree_graph(dataset.network.size, edges)
    assert nx.is_forest(tree)
    assert len(edges.source) == tree.size() == len(whole) - nx.number_connected_components(whole)
    assert all(whole[a][b]["weight"] == weight for a, b, weight in tree.edges(data="weight"))


def pairs(edges):
    return frozenset(map(frozenset, zip(edges.source.tolist(), edges.target.tolist(), strict=True)))


def draw(dataset, sampler, rng):
    kind, how = sampler.split("-")
    if how == "exchange":
        return exchange_tree(dataset.network.adjacency, rng, weighted=kind == "rwst")
    return draw_edges(dataset, kind, rng, how)


SAMPLERS = [f"{kind}-{how}" for kind in ("rwst", "nwst") for how in ("wilson", "broder", "exchange")]


@pytest.mark.parametrize("sampler", [*SAMPLERS, "mst-wilson", "dfst-wilson", "spst-wilson"])
@given(networks(), seeds)
def test_every_tree_spans_each_component_with_the_networks_own_edges(sampler, dataset, seed):
    assert_spans(dataset, draw(dataset, sampler, np.random.default_rng(seed)))


@given(networks(), seeds)
def test_mst_has_the_greatest_weight(dataset, seed):
    expected = nx.maximum_spanning_tree(as_graph(dataset)).size("weight")
    assert draw_edges(dataset, "mst", np.random.default_rng(seed)).weight.sum() == pytest.approx(expected)


def test_mst_matches_scipy_across_many_rounds_and_blocks():
    from scipy.sparse.csgraph import minimum_spanning_tree

    network = simulate.network(40_000, 300_000, weighted=True).network
    expected = -minimum_spanning_tree(-network.adjacency.to_scipy()).sum()
    assert draw_edges(Dataset(network), "mst", np.random.default_rng(0)).weight.sum() == pytest.approx(expected, 1e-12)


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_random_trees_match_kirchhoffs_edge_probabilities(sampler):
    network, draws = simulate.network(14, 30, weighted=True, seed=3).network, 2500
    dataset, rng = Dataset(network), np.random.default_rng(1)
    source, target, weight = network.edges()
    matrix = network.adjacency.to_scipy().toarray()
    if sampler.startswith("nwst"):
        matrix, weight = (matrix > 0) * 1.0, 1
    inverse = np.linalg.pinv(np.diag(matrix.sum(axis=1)) - matrix)
    chance = weight * (inverse[source, source] + inverse[target, target] - 2 * inverse[source, target])
    counts = Counter(pair for _ in range(draws) for pair in pairs(draw(dataset, sampler, rng)))
    seen = np.array([counts[frozenset(pair)] for pair in zip(source.tolist(), target.tolist(), strict=True)]) / draws
    assert (np.abs(seen - chance) <= 4 * np.sqrt(np.abs(chance * (1 - chance)) / draws) + 1e-9).all()


def assert_follows(chances, sample):
    counts, total = Counter(sample), sum(chances.values())
    likely = [outcome for outcome, chance in chances.items() if chance / total > 1e-6]
    assert set(counts) <= set(likely)
    expected = np.array([float(chances[outcome] / total) for outcome in likely])
    assert chisquare([counts[outcome] for outcome in likely], expected / expected.sum() * len(sample)).pvalue > 1e-3


def tree_weights(dataset):
    graph = as_graph(dataset)
    trees = (edges for edges in combinations(graph.edges, len(graph) - 1) if nx.is_forest(nx.Graph(edges)))
    return {
        frozenset(map(frozenset, tree)): np.prod([Fraction(graph.edges[e]["weight"]) for e in tree]) for tree in trees
    }


@pytest.mark.parametrize("sampler", ["rwst-wilson", "rwst-broder", "rwst-exchange"])
@pytest.mark.parametrize("light", [1, 1e-4, 1e-12, 1e-200])
def test_whole_trees_come_in_proportion_to_their_weight_however_light_the_cut(sampler, light):
    dataset = dataset_of([(0, 1, 1), (1, 2, 2), (0, 2, 1), (3, 4, 2), (0, 3, light), (1, 4, 2 * light)])
    rng = np.random.default_rng(0)
    chances = tree_weights(dataset)
    sample = [pairs(draw(dataset, sampler, rng)) for _ in range(300 if light == 1e-4 else 1000)]
    assert_follows(chances, sample)


def test_only_a_wide_gap_between_weights_splits_the_network():
    def is_split(light):
        network = dataset_of([(0, 1, 1), (2, 3, 1), (1, 2, light)]).network
        return isinstance(random_trees(network.adjacency, network.components, weighted=True), LayeredTrees)

    assert is_split(1e-9)
    assert not is_split(1e-5)


@pytest.mark.parametrize("sampler", ["rwst-wilson", "rwst-broder"])
def test_networks_that_stall_a_walk_still_give_a_tree(sampler):
    rng, ring = np.random.default_rng(0), np.arange(20_000)
    made = simulate.network(500, 2000)
    for dataset in (
        dataset_of(zip(ring, np.roll(ring, 1), np.ones(len(ring)), strict=True)),
        dataset_of(zip(made.source, made.target, 10 ** rng.uniform(-150, 150, 2000), strict=True)),
    ):
        assert_spans(dataset, draw(dataset, sampler, rng))


def depth_first_chances(graph):
    chances = Counter()

    def search(stack, visited, edges, chance):
        if not stack:
            chances[frozenset(edges)] += chance
            return
        free = {other: edge["weight"] for other, edge in graph[stack[-1]].items() if other not in visited}
        if not free:
            search(stack[:-1], visited, edges, chance)
        for other, weight in free.items():
            step = frozenset((stack[-1], other))
            search([*stack, other], visited | {other}, [*edges, step], chance * weight / sum(free.values()))

    for root in graph:
        search([root], {root}, [], 1)
    return chances


def test_dfst_follows_the_weights():
    # Node 0 has enough neighbours for its list to be drawn from again without cleaning.
    star = [(0, leaf, 1 + leaf % 3) for leaf in range(1, 4)]
    dataset, rng = dataset_of([*star, (1, 2, 3), (2, 4, 1), (4, 0, 2), (3, 5, 1), (5, 0, 2)]), np.random.default_rng(0)
    assert_follows(
        depth_first_chances(as_graph(dataset)), [pairs(draw_edges(dataset, "dfst", rng)) for _ in range(4000)]
    )


def test_dfst_follows_the_weights_when_it_returns_to_a_hub():
    blades = range(1, 200, 2)
    windmill = [edge for blade in blades for edge in ((0, blade, 3), (0, blade + 1, 1), (blade, blade + 1, 1))]
    dataset, rng = dataset_of(windmill), np.random.default_rng(0)
    trees = [draw_edges(dataset, "dfst", rng) for _ in range(200)]
    entered = np.concatenate([tree.target[tree.source == 0] for tree in trees])
    assert np.mean(entered % 2) == pytest.approx(0.75, abs=0.012)


@given(networks(), seeds)
def test_dfst_leaves_only_edges_between_ancestors_and_descendants(dataset, seed):
    edges = draw_edges(dataset, "dfst", np.random.default_rng(seed))
    tree = nx.DiGraph(zip(edges.source.tolist(), edges.target.tolist(), strict=True))
    assert all(nx.has_path(tree, a, b) or nx.has_path(tree, b, a) for a, b in as_graph(dataset).edges)


def length(a, b, edge):
    return 1 / edge["weight"]


@given(networks(), seeds)
def test_shortest_path_trees_keep_each_distance_from_the_root(dataset, seed):
    network = dataset.network
    roots = np.random.default_rng(seed).permutation(network.size)
    parent, weight, diameters = shortest_path_tree(network.adjacency, network.components, roots, seed)
    tree = tree_graph(network.size, (parent[parent >= 0], np.flatnonzero(parent >= 0), weight[parent >= 0]))
    for root in np.flatnonzero(parent < 0).tolist():
        expected = nx.single_source_dijkstra_path_length(as_graph(dataset), root, weight=length)
        assert nx.single_source_dijkstra_path_length(tree, root, weight=length) == pytest.approx(expected)
        diameter = nx.diameter(tree.subgraph(expected), weight=length) * network.adjacency.weights.max(initial=0)
        assert diameters[network.components[root]] == pytest.approx(diameter)


def test_spst_has_a_smaller_diameter_than_one_random_root_gives():
    dataset, rng = Dataset(simulate.network(100, 0, shape="grid").network), np.random.default_rng(0)
    network = dataset.network
    best = [nx.diameter(tree_graph(100, draw_edges(dataset, "spst", rng))) for _ in range(20)]
    single = [shortest_path_tree(network.adjacency, network.components, rng.permutation(100), n)[2] for n in range(20)]
    assert max(best) <= 2 * 18
    assert np.mean(best) < np.mean(single) - 1


@given(networks(), seeds)
def test_a_forest_is_in_preorder(dataset, seed):
    rng = np.random.default_rng(seed)
    edges = draw_edges(dataset, "rwst", rng)
    forest = Forest.from_edges(dataset.network.size, edges, rng)
    places, child = np.arange(forest.size), forest.parent >= 0
    assert (forest.nodes[forest.place] == places).all()
    rebuilt = tree_graph(forest.size, (forest.nodes[forest.parent[child]], forest.nodes[child], forest.weight[child]))
    assert nx.utils.graphs_equal(rebuilt, tree_graph(forest.size, edges))
    ends = places + forest.subtree_sizes
    assert (forest.parent < places).all()
    assert (ends[child] <= ends[forest.parent[child]]).all()


def test_node_numbers_do_not_order_siblings_or_break_ties():
    star = dataset_of([(0, leaf, 1) for leaf in range(1, 2000)])
    rng = np.random.default_rng(0)
    forest = Forest.from_edges(2000, draw_edges(star, "mst", rng), rng)
    assert abs(np.corrcoef(forest.place, np.arange(2000))[0, 1]) < 0.1
    square = dataset_of([(0, 1, 1), (1, 2, 1), (2, 3, 1), (3, 0, 1)])
    for kind in KINDS:
        assert len({pairs(draw_edges(square, kind, rng)) for _ in range(20)}) > 1
