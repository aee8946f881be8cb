"""Choosing several labels for a node from their probabilities."""

import numpy as np

from nodelabel.core.arrays import Bools, Floats

MOST_CHOSEN = 24
ROWS_AT_A_TIME = 4096
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def best_sets(probabilities: Floats, *, may_be_empty: bool) -> tuple[Bools, Floats]:
    """The set with the best expected F1 if the labels are independent, and that expectation.

    It holds the k likeliest labels for some k. As 1/(k + n) is the integral of t^(k + n - 1) from 0 to 1, the
    expectation over the number n of true labels is an integral of a product, which a few points give.

    >>> best_sets(np.array([[0.9, 0.2, 0.05], [0.4, 0.4, 0.05]]), may_be_empty=False)[0].tolist()
    [[True, False, False], [True, True, False]]
    """
    member, expected = np.zeros(probabilities.shape, bool), np.empty(len(probabilities))
    points, sizes = (_POINTS + 1) / 2, np.arange(1, min(MOST_CHOSEN, probabilities.shape[1]) + 1)
    for start in range(0, len(probabilities), ROWS_AT_A_TIME):
        rows = slice(start, start + ROWS_AT_A_TIME)
        chances = probabilities[rows]
        order = np.argsort(-chances, axis=1, kind="stable")[:, : len(sizes)]
        top, scores = np.take_along_axis(chances, order, axis=1), np.zeros(order.shape)
        for point, weight in zip(points, _WEIGHTS, strict=True):
            whole = np.prod(1 - chances * (1 - point), axis=1, keepdims=True)
            scores += weight * point**sizes * whole * np.cumsum(top / (1 - top * (1 - point)), axis=1)
        none = np.prod(1 - chances, axis=1, keepdims=True)
        scores = (
            np.hstack([none, scores])
            if may_be_empty
            else np.hstack([0 * none - 1, scores / np.maximum(1 - none, 1e-12)])
        )
        np.put_along_axis(member[rows], order, sizes <= scores.argmax(axis=1)[:, None], axis=1)
        expected[rows] = scores.max(axis=1).clip(0, 1)
    return member, expected


def f1_of_each(chosen: Bools, truth: Bools) -> Floats:
    """Two empty sets agree."""
    sizes = chosen.sum(axis=1) + truth.sum(axis=1)
    return np.where(sizes > 0, 2 * (chosen & truth).sum(axis=1) / np.maximum(sizes, 1), 1)
