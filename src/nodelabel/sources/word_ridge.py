"""Ridge regression on every word and category, since a rare one can say what no leading direction holds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Graph
from nodelabel.core.targets import Values
from nodelabel.core.wording import joined
from nodelabel.heads.table import Basis, Signal
from nodelabel.sources.attributes import ATTRIBUTES
from nodelabel.sources.source import UNSAVED, Case, Source, Task
from nodelabel.sources.visible import Visible
from nodelabel.sources.words import Words
from nodelabel.validation.splitters import NEVER

MOST_ROWS = 100_000
TELLING = 0.05  # logits: a word that adds less is no reason
PENALTY = 0.03
SHARE_TO_LOGIT = 4  # the slope of the logit at one half
# A few steps of the solver give a smooth fit, and many a close one.
SMOOTH_STEPS, CLOSE_STEPS, SELECTIVE_STEPS = 3, 24, 8
SIGNALS = (
    Signal("words", ATTRIBUTES, 0.25, 0.7, portable=True),
    Signal("words, closely fitted", ATTRIBUTES, 0.0, 0.7, portable=True),
    Signal("telling words", ATTRIBUTES, 0.1, 0.7, portable=True),
)


@dataclass(frozen=True, eq=False)
class WordRidge(Source):
    timed = True
    digests: Ints | None = None  # of the words that it knows, sorted
    rarity: Floats | None = None
    coefficients: Floats | None = None  # (words, SIGNALS, outputs)
    intercept: Floats | None = None
    out_of_fold: Floats | None = field(default=None, metadata=UNSAVED)

    def fit(self, task: Task, rng: np.random.Generator) -> WordRidge | None:
        words, folds = Words.of(task.graph), task.folds
        if words is None or not len(shared := np.flatnonzero(words.rarity)):
            return None
        shared = shared[np.argsort(words.digests[shared])]
        rows = np.argsort(folds.fold == NEVER, kind="stable")[:MOST_ROWS]
        matrix = words.weighted(words.rarity).among(folds.target.nodes[rows], shared, len(words.names))
        present = np.flatnonzero(np.bincount(matrix.indices, minlength=1))  # the other words get no weight
        matrix = matrix.among(np.arange(len(rows)), present, len(shared))
        transposed, truth = matrix.transposed(len(present)), task.loss.truth(folds.target[rows])
        seen = np.column_stack([*(folds.visible_in(fold)[rows] for fold in range(folds.count)), rows >= 0])
        visible = Visible(task.graph.size, rows, truth, seen)
        mean = (transposed.strengths / len(rows)).astype(np.float32)

        def predicted(coefficients: Floats) -> Floats:
            return matrix @ coefficients - mean @ coefficients

        def fitted(emphasis: Floats | float, *steps: int) -> list[Floats]:
            def primal(dual: Floats) -> Floats:
                return emphasis * (transposed @ dual - np.outer(mean, np.einsum("ij->j", dual)))

            path = enumerate(islice(visible.kernel_ridge(lambda dual: predicted(primal(dual)), PENALTY), max(steps)), 1)
            return [
                primal(dual) * (1 if isinstance(task.target, Values) else SHARE_TO_LOGIT)
                for step, dual in path
                if step in steps
            ]

        fits = fitted(1, SMOOTH_STEPS, CLOSE_STEPS) + fitted(_emphasis(transposed, visible), SELECTIVE_STEPS)
        hidden = np.arange(min(len(folds.hidden), len(rows))), folds.fold[rows[: len(folds.hidden)]]
        out_of_fold = np.stack([visible.by_fold(predicted(fit))[hidden] for fit in fits], axis=1)
        final = np.stack([visible.by_fold(fit)[:, -1] for fit in fits], axis=1)
        coefficients = np.zeros((len(shared), *final.shape[1:]), np.float32)
        coefficients[present] = final
        return WordRidge(
            words.digests[shared], words.rarity[shared], coefficients, -np.tensordot(mean, final, 1), out_of_fold
        )

    def transform(self, task: Task) -> Iterator[tuple[Signal, Floats]]:
        assert self.intercept is not None
        matrix, coefficients = self._matched(task.graph, task.rows.nodes)
        logits = (matrix @ coefficients.reshape(len(coefficients), -1)).reshape(-1, *coefficients.shape[1:])
        logits += self.intercept
        if self.out_of_fold is not None:
            logits[: len(self.out_of_fold)] = self.out_of_fold
        for place, signal in enumerate(SIGNALS):
            yield signal, np.ascontiguousarray(logits[:, place])

    def cite(self, case: Case) -> pa.Array | None:
        """The two of its words that speak most for the answer."""
        words = Words.of(case.task.graph)
        if words is None or case.topic.basis not in (Basis.OWN_ATTRIBUTES, Basis.ATTRIBUTES_NEARBY):
            return None
        matrix, coefficients = self._matched(case.task.graph, case.nodes)
        rows, codes = matrix.rows(), case.codes[matrix.rows()]
        if isinstance(case.task.target, Values):
            support = matrix.weights * coefficients.mean(axis=1)[matrix.indices, 0] * (2 * codes - 1)
        else:
            support = matrix.weights * coefficients.mean(axis=1)[matrix.indices, codes]
        filled, named, least = np.flatnonzero(matrix.degrees), [], np.full(matrix.size, TELLING)
        for _ in range(2):
            best, word = np.zeros(matrix.size), np.full(matrix.size, -1)
            best[filled] = np.maximum.reduceat(support, matrix.indptr[filled])
            entries = np.flatnonzero((support == best[rows]) & (support > least[rows]))[::-1]
            word[rows[entries]] = matrix.indices[entries]
            named.append(words.names.take(pa.array(word, mask=word < 0)))
            support[matrix.indices == word[rows]], least = -np.inf, np.maximum(best / 2, TELLING)
        return joined("has ", pc.coalesce(joined(named[0], " and ", named[1]), named[0]))

    def _matched(self, graph: Graph, nodes: Ints) -> tuple[Adjacency, Floats]:
        """The nodes' rows of tf-idf over the graph's words, and the coefficients of those: zero for a new word."""
        assert self.digests is not None and self.rarity is not None and self.coefficients is not None
        if (words := Words.of(graph)) is None:
            return Adjacency(np.zeros(len(nodes) + 1, np.int64), np.empty(0, np.int32), np.empty(0)), self.coefficients
        place = np.searchsorted(self.digests, words.digests).clip(max=len(self.digests) - 1)
        known = self.digests[place] == words.digests
        matrix = words.weighted(self.rarity[place] * known).among(nodes, np.arange(len(place)), len(place))
        return matrix, self.coefficients[place] * known[:, None, None]


def _emphasis(words: Adjacency, visible: Visible) -> Floats:
    """For each word, fold and class, a prior variance that grows with how far the word goes with the class."""
    variances = np.einsum("ij,ij->j", visible.centred, visible.centred) / np.einsum("ij->j", visible.mask).clip(1)
    lengths = (words.squared() @ visible.seen.astype(np.float32)).repeat(visible.label_mass.shape[1], axis=1)
    squared_z = (words @ visible.centred) ** 2 / (lengths * variances + 1e-12)
    return (1 + squared_z) / 2
