"""`auto`: hide labels, gather evidence about them, and learn how far to trust each kind."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.progress import progress
from nodelabel.core.scores import Scores
from nodelabel.core.threads import one_blas_thread, thread_map
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.auto.attribute_views import attribute_views
from nodelabel.methods.auto.combiner import Combiner
from nodelabel.methods.auto.encoded import Attributes
from nodelabel.methods.auto.evidence import Kind
from nodelabel.methods.auto.holdout import Holdout
from nodelabel.methods.auto.network_evidence import network_evidence
from nodelabel.methods.auto.network_views import network_views
from nodelabel.methods.auto.profile import profile
from nodelabel.methods.auto.reasons import DRIVER_COLUMNS, find_drivers, word_reasons
from nodelabel.methods.auto.ties import Ties
from nodelabel.validation.log_linear import softmax

CELLS_PER_CHUNK = 40_000
MOST_NODES_PER_CHUNK = 4096


@dataclass(frozen=True)
class Auto:
    """The default method. It has no parameters: what it needs, it learns from the labels."""

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> FittedAuto:
        with one_blas_thread():
            with progress("Describing the nodes"):
                ties = dataset.cached("auto ties", lambda: Ties.of(dataset.network))
                described = dataset.cached("auto profile", lambda: profile(dataset, ties))
                views = dataset.cached("auto views", lambda: network_views(dataset, ties, described))
                if attributes := Attributes.of(dataset.attributes, dataset.size):
                    views = views + dataset.cached("auto attribute views", lambda: attribute_views(attributes, ties))
            holdout = Holdout.plan(dataset.network, labels, rng)
            evidence = network_evidence(ties, views, holdout)
            with progress("Weighing the evidence"):
                return FittedAuto(dataset, holdout, Combiner.fit(evidence, described, attributes, holdout, rng))


@dataclass(frozen=True)
class FittedAuto:
    dataset: Dataset
    holdout: Holdout
    combiner: Combiner

    def scores(self, nodes: Ints) -> Scores:
        return self._as_scores(nodes, self._evaluate(nodes, None))

    def held_out(self) -> tuple[Labels, Scores]:
        hidden = self.holdout.hidden
        return hidden, self._as_scores(hidden.nodes, softmax(self.combiner.final.hidden))

    def reasons(self, nodes: Ints, codes: Ints) -> pa.Array:
        stale = self._drivers[nodes, 0] != codes
        self._evaluate(nodes[stale], codes[stale])
        return word_reasons(self.dataset.network, self.holdout.labels, self.combiner, nodes, self._drivers[nodes])

    def importances(self) -> dict[str, float]:
        """Each kind's share in the variation of the log-odds between hidden labels."""
        terms = self.combiner.hidden_terms()
        terms = {kind: term - term.mean(axis=1, keepdims=True) for kind, term in terms.items()}
        total = np.sum([term - term.mean(axis=0) for term in terms.values()], axis=0)
        shares = {str(kind): float((term * total).sum()) for kind, term in terms.items() if kind != Kind.CLASS_SIZES}
        kept = sorted((item for item in shares.items() if item[1] > 0), key=lambda item: -item[1])
        return {kind: share / sum(share for _, share in kept) for kind, share in kept}

    def evidence(self, node: int, code: int) -> dict[str, float]:
        terms = self.combiner.terms(np.array([node]))
        logits = np.sum(list(terms.values()), axis=0)[0]
        rival = np.where(np.arange(len(logits)) == code, -np.inf, logits).argmax()
        margins = {str(kind): float(term[0, code] - term[0, rival]) for kind, term in terms.items()}
        return dict(sorted(margins.items(), key=lambda item: -item[1]))

    @cached_property
    def _drivers(self) -> Ints:
        """What drove each answer, kept from scoring so that the reasons need no second pass."""
        return np.full((self.dataset.network.size, DRIVER_COLUMNS), -1, np.int16)

    def _evaluate(self, nodes: Ints, codes: Ints | None) -> Floats:
        """The probabilities. It also notes what spoke for `codes`, which by default are the winning classes."""
        probabilities, drivers = np.empty((len(nodes), len(self.holdout.labels.classes))), self._drivers
        step = min(MOST_NODES_PER_CHUNK, max(1, CELLS_PER_CHUNK // probabilities.shape[1]))

        def evaluate(start: int) -> None:
            part = slice(start, start + step)
            terms = self.combiner.terms(nodes[part])
            logits = np.sum(list(terms.values()), axis=0).astype(np.float64)
            chosen = logits.argmax(axis=1) if codes is None else codes[part]
            drivers[nodes[part]] = find_drivers(self.combiner, nodes[part], terms, logits, chosen)
            probabilities[part] = softmax(logits)
            advance(len(logits))

        with one_blas_thread(), progress("Predicting", len(nodes)) as advance:
            thread_map(evaluate, range(0, len(nodes), step))
        return probabilities

    def _as_scores(self, nodes: Ints, probabilities: Floats) -> Scores:
        """Of a node with neither edges nor attributes, nothing is known."""
        known = (self.dataset.network.adjacency.degrees[nodes] > 0) | (self.dataset.attributes is not None)
        return Scores.from_mass(probabilities.astype(np.float64) * known[:, None])
