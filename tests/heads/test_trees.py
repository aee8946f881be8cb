import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.heads.forest import Forest, Tree
from nodelabel.heads.trees import BINS, Trees


def slowly_grown(bins, gradients, depth, penalty):
    """The value that each row gets from a tree that tries every split."""

    def worth(rows):
        sums = gradients[rows].sum(axis=0, dtype=float)
        return (sums[:-1] ** 2).sum() / (sums[-1] + penalty)

    def fill(rows, depth):
        sides = [rows & (column <= level) for column in bins.T for level in np.unique(column[rows])[:-1]]
        left = max(sides, key=lambda side: worth(side) + worth(rows & ~side), default=None)
        if depth and left is not None and worth(left) + worth(rows & ~left) > worth(rows):
            return fill(left, depth - 1) + fill(rows & ~left, depth - 1)
        sums = gradients[rows].sum(axis=0)
        return rows[:, None] * sums[:-1] / (sums[-1] + penalty)

    return fill(np.ones(len(bins), bool), depth)


@pytest.mark.parametrize("outputs", [1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_a_tree_makes_the_best_split_at_every_node(outputs, seed):
    rng = np.random.default_rng(seed)
    bins = rng.integers(BINS, size=(300, 4), dtype=np.uint8)
    gradients = np.column_stack([rng.standard_normal((300, outputs)), np.ones(300)]).astype(np.float32)
    tree, gains = Trees.grow(bins, np.arange(300), np.arange(4), gradients, 3, 2.0, 1)
    np.testing.assert_allclose(tree(bins), slowly_grown(bins, gradients, 3, 2.0), atol=1e-4)
    np.testing.assert_allclose(Trees.joined([tree, tree])(bins), 2 * tree(bins))
    assert set(np.flatnonzero(gains)) == set(tree.column[tree.threshold < BINS])


@given(st.integers(1, 80), st.integers(0, 99))
def test_each_leaf_holds_the_class_shares_of_the_rows_that_reach_it(size, seed):
    rng = np.random.default_rng(seed)
    values, codes = rng.integers(5, size=(size, 3)).astype(np.float32), rng.integers(3, size=size)
    tree, leaves = Tree.grow(np.ascontiguousarray(values.T), codes, 3, np.arange(size), 2, seed), []
    for row in values:
        node = 0
        while tree.child[node]:
            node = tree.child[node] + (row[tree.feature[node]] > tree.threshold[node])
        leaves.append(node)
    found = np.zeros((size, 3), np.float32)
    tree.add_shares(values, np.arange(size), found)
    np.testing.assert_allclose(
        found, [np.eye(3)[codes[np.equal(leaves, leaf)]].mean(axis=0) for leaf in leaves], atol=1e-6
    )


def test_a_forest_learns_an_interaction_and_is_honest_out_of_bag():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1600, 4))
    codes = ((values[:, 0] * values[:, 1] > 0) ^ (rng.random(1600) < 0.1)).astype(int)
    forest, left_out, _ = Forest.fit(values[:800], codes[:800], 2, 64, rng)
    fresh = np.mean(forest.shares(values[800:]).argmax(axis=1) == codes[800:])
    assert fresh > 0.82
    assert np.mean(left_out.argmax(axis=1) == codes[:800]) == pytest.approx(fresh, abs=0.05)
