"""How many labels `auto` hides, and in how many folds."""

from __future__ import annotations

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.core.graph import Graph
from nodelabel.core.labels import Known
from nodelabel.core.targets import Target, Values
from nodelabel.sources.gather import NEGLIGIBLE_SHARE
from nodelabel.validation.splitters import NEVER, AtRandom, Folds, ForwardInTime

FOLDS = 10
MOST_HIDDEN, FEWEST_HIDDEN, HIDDEN_TO_RETEST = 20_000, 400, 2000
HIDDEN_TO_SHARE_A_PASS = 6000  # where so many are a negligible share, one pass serves them and the unlabelled nodes
WORK_BUDGET = 100_000_000  # (edges + 10 * nodes) * classes * folds
CUTS_IN_TIME = (0.55, 0.7, 0.85)  # the shares of the labels that come before each test


def unlabelled(graph: Graph, target: Target) -> Known:
    """The other nodes of the labelled kind. Timed labels imply no question of their own."""
    if target.times is not None:
        return Known(np.zeros(0, np.int64), times=np.zeros(0, np.int64))
    is_asked = graph.same_kind_as(target.nodes)
    is_asked[target.nodes] = False
    return Known(np.flatnonzero(is_asked))


def plan_folds(
    graph: Graph, target: Target, rng: np.random.Generator, *, hide_all: bool = False, sample: bool = False
) -> Folds:
    """As many folds as are useful and affordable. A `sample` is for a model that has done its learning."""
    if not len(target) or (sample and target.times is not None):
        return Folds(target, np.full(len(target), NEVER))
    if target.times is not None:
        if (folds := ForwardInTime(target.times, CUTS_IN_TIME).split(target, rng)).count < 2:
            raise InputError(
                "Nearly all the labels have one time, so none can be tested on earlier ones. Give labels at several "
                "times. Or leave `label_time_column` out, and cut the records at that time with `until`."
            )
        return folds
    width = 2 if isinstance(target, Values) else len(target.classes)
    affordable = WORK_BUDGET // ((len(graph.network.adjacency.indices) + 10 * graph.size) * width)
    usual, most = FOLDS if affordable >= FOLDS // 2 else FOLDS // 2, HIDDEN_TO_RETEST if sample else MOST_HIDDEN
    if len(target) * NEGLIGIBLE_SHARE > HIDDEN_TO_SHARE_A_PASS:
        most = min(most, int(len(target) * NEGLIGIBLE_SHARE * 0.8))
    count = min(len(target), usual if hide_all else max(usual, len(target) // most))
    size = len(target) / count
    used = min(count, np.ceil(most / size - 0.5), max(affordable, np.ceil(FEWEST_HIDDEN / size)))
    return AtRandom(count, count if hide_all else int(used)).split(target, rng)
