"""The graph perceptron on a spanning tree (Herbster and Pontil 2007; Herbster, Pontil and Rojas-Galeano 2009)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.jit import kernel
from nodelabel.core.labels import Labels
from nodelabel.core.scores import Scores
from nodelabel.core.threads import even_blocks, run_blocks
from nodelabel.core.wording import phrase
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.trees.forest import Forest
from nodelabel.graph.trees.laplacian_kernel import TreeKernel, add_term, evaluate, look_ahead
from nodelabel.graph.trees.numbers import wide
from nodelabel.methods.tree_method import TreeMethod


@dataclass(frozen=True)
class GraphPerceptron(TreeMethod):
    """One pass of a kernel perceptron over the labels, in random order, with the kernel L⁺ + b·11ᵀ of each tree."""

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> Perceptron:
        perceptron = Perceptron(self.forest(dataset, rng), labels.classes)
        shuffled = labels[rng.permutation(len(labels))]
        perceptron.learn(shuffled.nodes, shuffled.codes)
        return perceptron


class Perceptron:
    """After a mistake the true class gains the node's kernel column, and its best rivals lose it between them."""

    def __init__(self, forest: Forest, classes: tuple[str, ...]) -> None:
        self.place, self.tree, self.classes = forest.place, forest.tree, classes
        self.kernel = TreeKernel.of(forest, len(classes))
        self.present = np.zeros((len(self.kernel.bias), len(classes)), np.bool_)  # the classes seen in each tree

    def learn(self, nodes: Ints, codes: Ints) -> None:
        places = self.place[nodes]
        self.present[self.tree[places], codes] = True
        _learn(self.kernel, places, codes, np.empty(len(self.classes)))

    def reveal(self, node: int, code: int) -> None:
        self.learn(np.array([node]), np.array([code]))

    def margins(self, nodes: Ints) -> Floats:
        """(nodes, classes), in units of b."""
        margins = np.empty((len(nodes), len(self.classes)))
        run_blocks(_evaluate_all, even_blocks(len(nodes), 16), self.kernel, self.place[nodes], margins)
        return margins

    def scores(self, nodes: Ints) -> Scores:
        present = self.present[self.tree[self.place[nodes]]]
        return _softmax_among(self.margins(nodes), present)

    def score_new(self, dataset: Dataset, nodes: Ints) -> Scores:
        """Hang each new node on the tree by its heaviest edge; a leaf has the margins of its parent."""
        anchors = _heaviest_neighbours(dataset.network.adjacency, nodes, len(self.place))
        present = self.present[self.tree[self.place[anchors]]] & (anchors >= 0)[:, None]
        return _softmax_among(self.margins(anchors), present)

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        return phrase(lambda code: f"a perceptron places it in a part of the tree that is {self.classes[code]}", codes)


def _softmax_among(margins: Floats, allowed: Bools) -> Scores:
    return Scores.from_margins(np.where(allowed, margins, np.finfo(float).min / 2), np.asarray(allowed.any(axis=1)))


def _heaviest_neighbours(adjacency: Adjacency, nodes: Ints, below: int) -> Ints:
    """For each node, its heaviest neighbour numbered under `below`, or -1."""
    rows = adjacency.to_scipy()[nodes][:, :below]
    return np.where(np.diff(rows.indptr) > 0, rows.argmax(axis=1), -1)


@kernel
def _learn(tree_kernel: TreeKernel, places: Ints, codes: Ints, margins: Floats) -> None:
    for turn in range(len(places)):
        place, code = wide(places[turn]), codes[turn]
        look_ahead(tree_kernel, places, turn)
        evaluate(tree_kernel, place, margins)
        best, rivals = -np.inf, 0
        for other in range(len(margins)):
            if other != code and margins[other] >= best:
                best, rivals = margins[other], rivals + 1 if margins[other] == best else 1
        if margins[code] > best:
            continue
        for other in range(len(margins)):
            if other == code or margins[other] == best:
                add_term(tree_kernel, place, other, 1.0 if other == code else -1.0 / rivals)


@kernel
def _evaluate_all(start: int, stop: int, tree_kernel: TreeKernel, places: Ints, margins: Floats) -> None:
    for row in range(start, stop):
        look_ahead(tree_kernel, places, row)
        evaluate(tree_kernel, wide(places[row]), margins[row])
