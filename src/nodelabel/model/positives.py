"""Ranking from known positives alone.

A few unlabelled nodes, drawn at random, stand in for the negatives, and a method learns to tell the positives from
them. That is repeated, and each node is scored by the rounds in which it was no stand-in (bagging for
positive-unlabelled learning, Mordelet and Vert 2014). Each round also hides some positives, to test the ranking.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.core.progress import progress
from nodelabel.core.wording import phrase
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.laplacian import Laplacian
from nodelabel.graph.neighbours import neighbour_votes
from nodelabel.graph.structure import structural_features
from nodelabel.methods.activity import telling_traits
from nodelabel.methods.protocol import Predictor
from nodelabel.validation.losses import sigmoid
from nodelabel.validation.normal_scores import NormalScores
from nodelabel.validation.splitters import NEVER, deal_folds

FOLDS, FEWEST_ROUNDS = 5, 2
MOST_WORK_FOR_ALL_ROUNDS = 2_000_000  # edges + 10 * nodes
FEWEST_TO_HIDE = 10
STAND_INS_PER_POSITIVE = 4
FEWEST_STAND_INS = 50
RESTART = 0.15
# Of the method, personalised PageRank over degree, and degree, before any positive has been hidden.
PRIOR_WEIGHTS = np.array([0.8, 0.2, 0.1])
PRIOR_STRENGTH = 4.0
MOST_BLENDING_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class PositiveRanking:
    scores: Floats  # of every node, from 0 to 1; one half is as like the positives as like the rest
    tested: tuple[Floats, Bools] | None  # scores while hidden, and which were positives


def rank_from_positives(
    predictor: Predictor, dataset: Dataset, positives: Ints, unlabelled: Ints, rng: np.random.Generator, *, blend: bool
) -> PositiveRanking:
    """With `blend`, the method is combined with walks from the positives, as far as the hidden ones bear each out."""
    size, testing = dataset.size, len(positives) >= FEWEST_TO_HIDE
    positive, fold = np.zeros(size, bool), np.full(size, NEVER)
    positive[positives], cohort, unlabelled = True, np.append(positives, unlabelled), rng.permutation(unlabelled)
    fold[cohort] = deal_folds(positive[cohort].astype(np.int64), FOLDS, rng)
    stand_ins = max(FEWEST_STAND_INS, STAND_INS_PER_POSITIVE * len(positives))
    played = FOLDS if dataset.network.edge_count + 10 * size <= MOST_WORK_FOR_ALL_ROUNDS else FEWEST_ROUNDS
    tested, total, rounds = np.zeros((size, 3)), np.zeros(size), np.zeros(size)
    with progress("Learning from the positives", played) as advance:
        for index in range(played):
            shown = positives[fold[positives] != index] if testing else positives
            drawn = unlabelled[fold[unlabelled] == (index + 1) % FOLDS][:stand_ins]
            nodes, odds = _log_odds(predictor, dataset, shown, drawn, cohort, rng)
            total[nodes] += odds
            rounds[nodes] += 1
            if testing:
                own = fold[nodes] == index
                tested[nodes[own], 0] = odds[own]
                if blend:
                    tested[nodes[own], 1:] = _nearness(dataset.network, shown)[nodes[own]]
            advance(1)
    learned, was_tested = total / np.maximum(rounds, 1), (fold != NEVER) & (fold < played)
    if not blend:
        return PositiveRanking(
            sigmoid(learned), (sigmoid(tested[was_tested, 0]), positive[was_tested]) if testing else None
        )
    evidence = np.column_stack([learned, _nearness(dataset.network, positives)])
    if not testing:
        return PositiveRanking(sigmoid(evidence @ PRIOR_WEIGHTS), None)
    sample, held = positive.copy(), np.zeros(size)
    sample[unlabelled[:MOST_BLENDING_ROWS]] = True
    for index in range(played):  # the weights too are tested on nodes that did not shape them
        others = sample & was_tested & (fold != index)
        weights, shift = _blend(tested[others], positive[others])
        held[fold == index] = tested[fold == index] @ weights + shift
    weights, shift = _blend(tested[sample & was_tested], positive[sample & was_tested])
    return PositiveRanking(sigmoid(evidence @ weights + shift), (sigmoid(held[was_tested]), positive[was_tested]))


def personalised_pagerank(network: Network, sources: Ints) -> Floats:
    """Where walks from `sources` spend their time, ignoring direction. It sums to 1."""
    strengths = np.where(network.adjacency.strengths > 0, network.adjacency.strengths, 1)
    start = np.zeros((network.size, 1))
    start[sources] = RESTART / (1 - RESTART) / len(sources)
    solution = Laplacian(network.adjacency, strengths / (1 - RESTART)).solve(start, 1e-9, 2000)
    return np.maximum(solution.values[:, 0], 0) * strengths


def positive_reasons(dataset: Dataset, positives: Ints, nodes: Ints) -> pa.Array:
    """What ties each node to the positives, and what it has in common with them. Stand-ins are never mentioned."""
    network = dataset.network
    known = Labels(positives, np.zeros(len(positives), np.int64), ("",)).per_node(network.size)
    direct = neighbour_votes(network.adjacency, known, 1, np.arange(network.size), weighted=False)[:, 0]
    shared = neighbour_votes(network.adjacency, np.where(direct > 0, 0, -1).astype(np.int32), 1, nodes, weighted=False)

    def sentence(direct: int, shared: int, contacts: int) -> str:
        if direct:
            return f"{direct} of {contacts} contacts {'is a known positive' if direct == 1 else 'are known positives'}"
        if shared:
            return f"shares {shared} of {contacts} contacts with known positives"
        return "no known positive within two steps"

    ties = phrase(sentence, direct[nodes].astype(int), shared[:, 0].astype(int), network.adjacency.degrees[nodes])
    features = dataset.activity() or structural_features(network)
    scale = NormalScores.fit(features.values)
    leaning = scale(features.values[positives]).mean(axis=0)
    leaning[np.abs(leaning) * np.sqrt(len(positives)) < 2.5] = 0  # no more than chance gives
    traits = telling_traits(features, scale(features.values[nodes]), leaning).cast(pa.large_string())
    return pc.coalesce(pc.binary_join_element_wise(ties, traits, pa.scalar("; like them, ", pa.large_string())), ties)


def _log_odds(
    predictor: Predictor, dataset: Dataset, positives: Ints, stand_ins: Ints, cohort: Ints, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """The other nodes, and how much likelier than usual each is to be a positive."""
    code = np.full(dataset.network.size, -1)
    code[stand_ins], code[positives] = 0, 1
    labelled, nodes = np.flatnonzero(code >= 0), cohort[code[cohort] < 0]
    if not len(stand_ins) or not len(nodes):
        return nodes, np.zeros(len(nodes))
    scores = predictor.fit(dataset, Labels(labelled, code[labelled], ("other", "positive")), rng).scores(nodes)
    odds = np.log((scores.shares[:, 1] + 0.002) / (scores.shares[:, 0] + 0.002) * len(stand_ins) / len(positives))
    return nodes, odds * scores.has_evidence


def _nearness(network: Network, positives: Ints) -> Floats:
    """Two columns of logs: visits by walks from the positives over what its degree would bring, and that degree."""
    strengths = network.adjacency.strengths
    usual = np.where(strengths > 0, strengths, strengths[strengths > 0].min(initial=1)) / max(strengths.sum(), 1e-300)
    visits = personalised_pagerank(network, positives) / usual
    degree = np.log1p(network.adjacency.degrees)
    return np.column_stack([np.log(visits + 0.01), degree - degree.mean()])


def _blend(evidence: Floats, positive: Bools) -> tuple[Floats, float]:
    """Logistic weights, drawn towards the prior and never negative for the method, and the shift to even odds."""
    from scipy.optimize import minimize

    balance = np.where(positive, 1, positive.sum() / max((~positive).sum(), 1))
    design = np.column_stack([evidence, np.ones(len(evidence))])

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins, away = design @ weights, np.append(weights[:-1] - PRIOR_WEIGHTS, 0)
        value = balance @ (np.logaddexp(0, margins) - positive * margins) + PRIOR_STRENGTH * away @ away / 2
        return value, (balance * (sigmoid(margins) - positive)) @ design + PRIOR_STRENGTH * away

    bounds = [(0, None), *[(None, None)] * 3]
    found = minimize(loss, np.append(PRIOR_WEIGHTS, 0), jac=True, method="L-BFGS-B", bounds=bounds).x
    return found[:-1], float(found[-1])
