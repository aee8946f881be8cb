"""Each fast form beside a slow, obvious one."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.graph import Relation
from nodelabel.sources import collective, lookalikes, shared_contacts
from nodelabel.sources.contacts import VOTE
from nodelabel.sources.gaussian import GaussianFeatures
from nodelabel.sources.streams import Stream
from nodelabel.sources.ties import Ties
from nodelabel.sources.views import View, unit_rows
from nodelabel.sources.visible import Visible
from nodelabel.sources.words import tokenised
from nodelabel.validation.losses import Softmax


def visible(size, labels, *folds):
    seen = np.column_stack([np.isin(np.arange(len(labels)), np.arange(len(labels))[fold]) for fold in folds])
    return Visible(size, labels.nodes, Softmax().mass(labels), seen)


def test_shared_contacts_is_kernel_ridge_regression():
    made = simulate.network(60, 200, directed=True, weighted=True)
    network, known = made.network, made.truth[:25]
    seen, rows = visible(60, known, np.s_[:]), network.outgoing.to_scipy().toarray()
    kernel = rows @ rows.T / (rows**2).sum(axis=1).mean()
    dual = np.linalg.solve(kernel[np.ix_(known.nodes, known.nodes)] + np.eye(25), seen.centred)
    found = shared_contacts.regressed_on_rows(network.outgoing, network.incoming, seen, steps=40, cosine=False)
    np.testing.assert_allclose(found, kernel[:, known.nodes] @ dual, atol=1e-3)


def test_lookalike_walks_sum_the_powers_of_the_step():
    values = unit_rows(np.random.default_rng(0).standard_normal((50, 4)))
    known = nl.Labels(np.arange(9), np.arange(9) % 3, ("a", "b", "c"))
    seen, alike = visible(50, known, np.s_[:], np.s_[:5]), lookalikes.Lookalikes.of(values)
    near = np.zeros((50, 50))
    np.put_along_axis(near, alike.nearest, 1, axis=1)
    step = near / near.sum(axis=0) @ near.T / lookalikes.NEAREST
    expected = sum(lookalikes.FADE**n * np.linalg.matrix_power(step, n + 1) for n in range(60)) @ seen.mass
    np.testing.assert_allclose(alike.walks(seen), expected, atol=1e-3)


def test_compatibility_learns_which_unlike_classes_link():
    rng, codes = np.random.default_rng(0), np.arange(300) % 3
    source = rng.integers(300, size=1500)
    target = 3 * rng.integers(100, size=1500) + np.array([1, 0, 2])[codes[source]]
    ties = Ties.of(nl.Dataset(nl.Network.from_edges(list(map(str, range(300))), source, target)))
    seen = visible(300, nl.Labels(np.arange(200), codes[:200], ("a", "b", "c")), np.s_[:])
    fits = collective.compatibility(ties, seen, ties.both @ seen.mass)
    assert np.mean(fits[200:].argmax(axis=1) == codes[200:]) > 0.97


@pytest.mark.parametrize("columns", [5, 70])
def test_a_view_gives_each_fold_the_regression_of_its_own_labels(columns):
    rng, folds = np.random.default_rng(0), (np.s_[:30], np.s_[8:], np.s_[:])
    values, known = (
        rng.standard_normal((60, columns), np.float32),
        nl.Labels(np.arange(40), rng.integers(3, size=40), (*"abc",)),
    )
    seen = visible(60, known, *folds)
    ((_, found),) = View(values, {VOTE: 2.0}).regressed(seen)
    for place, labels in enumerate(known[fold] for fold in folds):
        rows, targets = values[labels.nodes], np.eye(3)[labels.codes] - labels.counts / len(labels)
        alone = np.linalg.solve(rows.T @ rows + 2 * np.eye(columns), rows.T @ targets)
        np.testing.assert_allclose(seen.by_fold(found)[:, place], values @ alone, atol=1e-4)


def test_words_are_cut_as_scikit_learn_cuts_them():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("abÉж1  ,.-\t\n'"), rng.integers(30))) for _ in range(200)]
    rows, words, vocabulary = tokenised(pa.array(texts))
    cut = CountVectorizer(token_pattern=r"\w+").build_analyzer()
    assert [vocabulary.take(words[rows == row]).to_pylist() for row in range(200)] == list(map(cut, texts))


def test_a_stream_gives_the_means_that_a_filter_does():
    rng = np.random.default_rng(0)
    log = pd.DataFrame({"node": rng.integers(9, size=200), "time": np.sort(rng.integers(50, size=200))})
    log["amount"] = np.where(rng.random(200) < 0.2, np.nan, rng.random(200))
    relation = Relation(
        "paid",
        log.node.to_numpy(),
        np.arange(200),
        times=log.time.to_numpy(),
        columns={"amount": log.amount.to_numpy()},
    )
    stream = Stream.of("paid", 10, relation.source, relation, relation.target)
    nodes, times = rng.integers(10, size=100), rng.integers(-5, 60, size=100)
    ((_, means),) = stream.means(stream.starts[nodes], stream.end(nodes, times - 9), stream.end(nodes, times))
    earlier = [log[(log.node == node) & (log.time <= time)] for node, time in zip(nodes, times, strict=True)]
    np.testing.assert_allclose(
        means, [rows.amount[rows.time > time - 9].mean() for rows, time in zip(earlier, times, strict=True)]
    )
    places, contacts = stream.latest(nodes, times, 2)
    assert [contacts[places == row].tolist() for row in range(100)] == [
        rows.index[::-1][:2].tolist() for rows in earlier
    ]


def test_gaussian_features_multiply_to_the_centred_kernel():
    values = np.random.default_rng(0).standard_normal((30, 4), np.float32)
    features, centring = GaussianFeatures.of(values, 30, 0.7, np.random.default_rng(0))(values), np.eye(30) - 1 / 30
    kernel = np.exp(-0.7 * cdist(values, values, "sqeuclidean"))
    np.testing.assert_allclose(features @ features.T, centring @ kernel @ centring, atol=1e-4)
