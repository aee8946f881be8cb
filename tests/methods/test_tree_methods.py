"""WTA, CWTA, GPA and Shazoo against slow, obvious versions, on random small forests."""

from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.core.labels import Labels
from nodelabel.graph.trees.kinds import draw_forest
from nodelabel.methods.cwta import Committee
from nodelabel.methods.gpa import GraphPerceptron, Perceptron
from nodelabel.methods.shazoo import Hinges, Shazoo
from nodelabel.methods.wta import Line, WeightedTree
from tests.graph.small_networks import as_graph, dataset_of


@st.composite
def labelled_forests(draw, most_nodes=30, classes=(2, 3, 5), ties=True, path=False):
    """(dataset, its forest, labels in random order, the other nodes)."""
    rng = np.random.default_rng(draw(st.integers(0, 100_000)))
    size, count = int(rng.integers(4, most_nodes + 1)), draw(st.sampled_from(classes))
    weights = 2.0 ** rng.integers(3, size=size) if ties and rng.random() < 0.5 else rng.lognormal(size=size)
    reach = 1 if path else rng.choice([3, size])
    edges = [(node, rng.integers(max(0, node - reach), node), weights[node]) for node in range(1, size)]
    dataset = dataset_of([edge for edge in edges if path or rng.random() > 0.05], size)
    known, others = np.split(rng.permutation(size), [rng.integers(1, size)])
    labels = Labels(known, rng.integers(count, size=len(known)), tuple("ABCDE"[:count]))
    return dataset, draw_forest(dataset, "mst", rng), labels, others


def winners(scores):
    rows = zip(scores.shares, scores.has_evidence, strict=True)
    return [set(np.flatnonzero(row > row.max() - 1e-9).tolist()) if evidence else set() for row, evidence in rows]


def nearest_classes(graph, classes, node):
    distance = nx.single_source_dijkstra_path_length(graph, node, weight=lambda a, b, edge: 1 / edge["weight"])
    reached = {other: distance[other] for other in classes if other in distance}
    return {classes[other] for other in reached if reached[other] <= min(reached.values()) + 1e-9}


def as_dict(labels):
    return dict(zip(labels.nodes.tolist(), labels.codes.tolist(), strict=True))


@given(labelled_forests())
def test_wta_takes_the_nearest_label_on_the_line(case):
    dataset, forest, labels, others = case
    tree, line = as_graph(dataset), nx.empty_graph(forest.size)
    for a, b in pairwise(forest.nodes.tolist()):
        if nx.has_path(tree, a, b):
            line.add_edge(
                a, b, weight=min(tree.edges[edge]["weight"] for edge in pairwise(nx.shortest_path(tree, a, b)))
            )
    scores = Line(forest, labels, dataset.network.ids).scores(others)
    assert winners(scores) == [nearest_classes(line, as_dict(labels), node) for node in others]


@given(labelled_forests())
def test_a_committee_counts_its_members_votes(case):
    dataset, _, labels, others = case
    committee = Committee("nwst").fit(dataset, labels, np.random.default_rng(0))
    votes = np.zeros((len(others), len(labels.classes)))
    for line in committee.lines:
        for row, classes in enumerate(winners(line.scores(others))):
            votes[row, list(classes)] += 1 / max(len(classes), 1)
    scores = committee.scores(others)
    assert len(committee.lines) == 11
    assert scores.shares * scores.has_evidence[:, None] * 11 == pytest.approx(votes)


def dense_kernel(tree):
    """L⁺ + b·11ᵀ of each component, divided by b."""
    matrix = np.zeros((len(tree), len(tree)))
    for members in map(sorted, nx.connected_components(tree)):
        inverse = np.linalg.pinv(nx.laplacian_matrix(tree, members).toarray(), rcond=1e-10)
        matrix[np.ix_(members, members)] = inverse / (inverse.diagonal().max() or 1) + 1
    return matrix


@given(labelled_forests(classes=[2], ties=False))
def test_gpa_is_the_binary_kernel_perceptron(case):
    dataset, forest, labels, others = case
    matrix, margins = dense_kernel(as_graph(dataset)), np.zeros(forest.size)
    for node, sign in zip(labels.nodes, 2 * labels.codes - 1, strict=True):
        if sign * margins[node] <= 1e-12:
            margins += sign * matrix[node]
    perceptron = Perceptron(forest, labels.classes)
    perceptron.learn(labels.nodes, labels.codes)
    assert perceptron.margins(others) == pytest.approx(np.outer(margins[others], [-1, 1]), abs=1e-7)


@given(labelled_forests(most_nodes=120, ties=False))
def test_gpa_with_many_classes_charges_the_best_rivals(case):
    dataset, forest, labels, others = case
    matrix, margins = dense_kernel(as_graph(dataset)), np.zeros((forest.size, len(labels.classes)))
    for node, code in zip(labels.nodes, labels.codes, strict=True):
        rivals = np.where(np.arange(len(labels.classes)) == code, -np.inf, margins[node])
        if margins[node, code] <= rivals.max() + 1e-12:
            best = rivals >= rivals.max() - 1e-12
            margins[:, code] += matrix[node]
            margins[:, best] -= matrix[node, :, None] / best.sum()
    perceptron = Perceptron(forest, labels.classes)
    perceptron.learn(labels.nodes, labels.codes)
    assert perceptron.margins(others) == pytest.approx(margins[others], abs=1e-6)


def test_gpa_hangs_a_new_node_on_its_heaviest_neighbour():
    old = [(0, 1, 1), (1, 2, 1), (2, 3, 1)]
    labels = Labels(np.array([0, 3]), np.array([0, 1]), ("A", "B"))
    fitted = GraphPerceptron().fit(dataset_of(old), labels, np.random.default_rng(0))
    scores = fitted.score_new(dataset_of([*old, (4, 0, 1), (4, 3, 5), (5, 0, 2), (6, 4, 9)]), np.array([4, 5, 6]))
    assert winners(scores) == [{1}, {0}, set()]


def fork_classes(tree, known, classes):
    """By trying every labelling of the unlabelled nodes."""
    free = [node for node in tree if node not in known]
    labellings = np.zeros((classes ** len(free), len(tree)), int)
    labellings[:, list(known)], labellings[:, free] = (
        list(known.values()),
        list(product(range(classes), repeat=len(free))),
    )
    cuts = sum(weight * (labellings[:, a] != labellings[:, b]) for a, b, weight in tree.edges(data="weight"))
    for node in free:
        rest = tree.subgraph(set(tree) - {node})
        if sum(bool(nx.node_connected_component(rest, other) & known.keys()) for other in tree[node]) >= 3:
            lightest = set(labellings[cuts <= cuts.min() + 1e-9, node].tolist())
            if len(lightest) == 1:
                yield node, lightest.pop()


@pytest.mark.parametrize(("most_nodes", "classes"), [(16, 2), (11, 3), (9, 4)])
@given(data=st.data())
def test_shazoo_takes_the_nearest_hinge_with_a_class(most_nodes, classes, data):
    dataset, forest, labels, others = data.draw(labelled_forests(most_nodes, [classes]))
    tree, known = as_graph(dataset), as_dict(labels)
    hinges = known | dict(fork_classes(tree, known, classes))
    scores = Hinges(forest, labels, dataset.network.ids).scores(others)
    assert winners(scores) == [nearest_classes(tree, hinges, node) for node in others]


def test_shazoo_lets_a_fork_outweigh_the_nearest_label():
    dataset = dataset_of([(0, 1, 3), (0, 2, 2), (0, 3, 2), (0, 4, 1)])
    labels = Labels(np.array([1, 2, 3]), np.array([0, 1, 1]), ("A", "B"))
    fitted = Shazoo().fit(dataset, labels, np.random.default_rng(0))
    assert winners(fitted.scores(np.array([0, 4]))) == [{1}, {1}]
    assert fitted.reasons(np.array([4]), np.array([1]))[0].as_py().startswith("n0, the nearest fork")


@given(labelled_forests(path=True))
def test_on_a_line_shazoo_is_wta(case):
    dataset, forest, labels, others = case
    forests = (draw_forest(dataset, "mst", np.random.default_rng(seed)) for seed in range(1000))
    from_an_end = next(forest for forest in forests if forest.nodes[0] == 0)
    expected = Line(from_an_end, labels, dataset.network.ids).scores(others).shares
    assert Hinges(forest, labels, dataset.network.ids).scores(others).shares == pytest.approx(expected)


@pytest.mark.parametrize("method", [WeightedTree("rwst"), Committee("dfst", members=3), Shazoo("nwst")])
@given(labelled_forests(60))
def test_revealing_labels_is_the_same_as_fitting_with_them(method, case):
    dataset, _, labels, others = case
    online = method.fit(dataset, labels[:1], np.random.default_rng(0))
    for node, code in list(as_dict(labels).items())[1:]:
        online.reveal(node, code)
    at_once = method.fit(dataset, labels, np.random.default_rng(0))
    assert online.scores(others).shares == pytest.approx(at_once.scores(others).shares)


def test_wta_names_the_label_that_it_followed():
    dataset = dataset_of([(0, 1, 1), (2, 3, 1)])
    labels = Labels(np.array([0, 3]), np.array([0, 1]), ("A", "B"))
    reasons = WeightedTree().fit(dataset, labels, np.random.default_rng(0)).reasons(np.array([1, 2]), np.array([0, 1]))
    assert reasons.to_pylist() == [
        "n0, the nearest labelled node along the tree, is A",
        "n3, the nearest labelled node along the tree, is B",
    ]
