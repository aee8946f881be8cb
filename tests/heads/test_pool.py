import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

import nodelabel as nl
from nodelabel.heads.head import Examples
from nodelabel.heads.pool import Pool
from nodelabel.heads.stack import Stack
from nodelabel.heads.table import Basis, Signal, Table, Topic
from nodelabel.validation.log_linear import Prior, most_probable
from nodelabel.validation.losses import Sigmoid, Softmax, Squared
from nodelabel.validation.splitters import AtRandom

NEARBY, OWN, AROUND = (
    Topic("", basis, "") for basis in (Basis.LABELS_IN_REACH, Basis.OWN_ATTRIBUTES, Basis.ATTRIBUTES_NEARBY)
)


def table_of(signals, evidence):
    return Table(tuple(signals), tuple(np.float32(evidence)), (), np.empty((len(evidence[0]), 0), np.float32))


def weight_of_noise(signals, labels):
    """The pool's mean weight for all signals but the first, which alone says anything."""
    rng, weights = np.random.default_rng(0), []
    for _ in range(10):
        evidence = rng.standard_normal((len(signals), labels, 4))
        truth = np.eye(4, dtype=np.float32)[(evidence[0] + rng.gumbel(size=(labels, 4))).argmax(axis=1)]
        examples = Examples(
            table_of(signals, evidence), truth, Softmax(), 0 * truth, np.arange(labels), np.ones(labels, bool)
        )
        weights.append(Pool().fit(examples, rng).weights[1:])
    return np.mean(weights)


def test_a_few_labels_suffice_to_discount_a_useless_network():
    signals = [
        Signal("own", OWN, 0.6, signed=True),
        Signal("around", AROUND, 0.5, signed=True),
        Signal("walks", NEARBY, 0.5),
    ]
    assert weight_of_noise(signals, 30) < 0.07


def test_a_few_labels_suffice_to_discount_useless_attributes():
    signals = [Signal("walks", NEARBY, 0.5, signed=True), *(Signal(str(piece), OWN, 0.3) for piece in range(6))]
    assert weight_of_noise(signals, 40) < 0.06


def test_confidence_is_corrected_where_clear_cases_are_overstated_and_doubtful_ones_understated():
    rng = np.random.default_rng(0)
    stated = rng.standard_normal((5000, 12)) * rng.uniform(0.5, 5, (5000, 1))
    real = stated * (1.7 - softmax(stated, axis=1).max(axis=1, keepdims=True))
    truth = nl.Labels(np.arange(5000), (real + rng.gumbel(size=real.shape)).argmax(axis=1), tuple("abcdefghijkl"))
    table = table_of([Signal("vote", NEARBY, 1.0)], [stated])
    stack, _, _ = Stack.fit(table[:4000], AtRandom(10, 10).split(truth[:4000], rng), Softmax(), rng)
    found = stack.evaluate(table[4000:])[0]
    assert np.abs(softmax(found, axis=1).max(axis=1) - softmax(real[4000:], axis=1).max(axis=1)).mean() < 0.02


@pytest.mark.parametrize("loss", [Softmax(), Sigmoid(), Squared()])
def test_newton_finds_the_same_mode_as_a_general_optimiser(loss):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((200, 4, 3), np.float32)
    truth = np.eye(4, dtype=np.float32)[(values @ [2, -1, -1] + rng.gumbel(size=(200, 4))).argmax(axis=1)]
    prior = Prior(np.array([0.5, 0, 0.2]), np.eye(3) / 4 + 0.02, np.array([False, False, True]))

    def cost(weights):
        away = weights - prior.mean
        return loss.total(loss.mean(values @ weights), truth) + away @ np.linalg.solve(prior.covariance, away) / 2

    expected = minimize(cost, prior.mean, bounds=[(None, None), (None, None), (0, None)]).x
    np.testing.assert_allclose(most_probable(values, truth, loss, prior, prior.mean)[0], expected, atol=0.02)
