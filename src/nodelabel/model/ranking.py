"""Ordering the unlabelled nodes by how likely each is to be of one class."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.labels import Known, Labels
from nodelabel.dataset.dataset import Dataset
from nodelabel.methods.protocol import AssessesItself, Predictor
from nodelabel.model.answers import UNTESTED
from nodelabel.model.assessment import ENOUGH_HIDDEN
from nodelabel.model.classes import corrected
from nodelabel.model.model import FittedModel, rows_to_answer, screen
from nodelabel.model.positives import FEWEST_TO_HIDE, positive_reasons, rank_from_positives
from nodelabel.model.reasons import reasons_for
from nodelabel.validation.leads import found_through_one_another
from nodelabel.validation.leaks import Screened, leak_warnings
from nodelabel.validation.support import shift

FEWEST_HIDDEN_OF_EACH = 5
ENOUGH_HIDDEN_POSITIVES = 50
MOST_EDGES_TO_HIDE_ALL = 1_000_000
LEAST_SUPPORTED = 0.5


@dataclass(eq=False)
class Order:
    """`rows` are the kept places in `asked`, best first, and `scores` are those of all the rows."""

    screened: Screened
    asked: Known
    rows: Ints
    scores: Floats
    reasons: pa.Array
    supported: Bools
    tested: tuple[Floats, Bools] | None  # scores of nodes while their labels were hidden, and which are targets
    warnings: list[str]
    evidence: dict[str, float] = field(default_factory=dict)


def order_nodes(
    method: str, predictor: Predictor, dataset: Dataset, known: Labels, top: int | None, seed: int
) -> Order:
    """Code 1 of `known` is the target."""
    positives_only = bool(known.codes.all())
    order = (_from_positives if positives_only else _from_both)(method, predictor, dataset, known, top, seed)
    if not len(order.asked):
        order.warnings.append("Every node has a label, so there is nothing to rank.")
    if not order.tested or min(order.tested[1].sum(), (~order.tested[1]).sum()) < FEWEST_HIDDEN_OF_EACH:
        needed = f"{FEWEST_TO_HIDE} known positives" if positives_only else "20 labels, 5 of them positive and 5 not"
        order.tested = None
        order.warnings.append(f"The ranking is untested: that takes at least {needed}.")
    elif known.times is None and found_through_one_another(dataset.network, known, order.asked.nodes):
        order.tested = None
        order.warnings.append(
            "The ranking is untested, because the known positives may have been found through one another. Hidden "
            "ones would be found again at once, which says nothing of positives elsewhere. To test it, label "
            "a random sample."
        )
    elif len(order.asked) and order.supported.mean() < LEAST_SUPPORTED:
        order.tested = None
        order.warnings.append("The ranking is untested, because the labels speak for too few of the ranked nodes.")
    return order


def _from_both(method: str, predictor: Predictor, dataset: Dataset, known: Labels, top: int | None, seed: int) -> Order:
    sample_is_thin = known.codes.mean() * ENOUGH_HIDDEN < ENOUGH_HIDDEN_POSITIVES
    hide_all = bool(sample_is_thin) and dataset.network.edge_count <= MOST_EDGES_TO_HIDE_ALL
    model = FittedModel.fit(method, predictor, dataset, known, seed, hide_all=hide_all, keep_winner=False)
    fitted, estimate, question = model.assessed.fitted, model.assessed.estimate, model.question()
    shares = question.scores
    # Evening out the classes far from the labels would lift the nodes about which least is known.
    probabilities, _, warnings = corrected(question, even_out=False)
    rows = np.lexsort((-shares.shares[:, 1], -probabilities[:, 1]))[:top]
    leaning = (probabilities[rows, 1] > probabilities[:, 1].sum() / max(len(probabilities), 1)).astype(np.int64)
    if not (isinstance(fitted, AssessesItself) or getattr(fitted, "argues_for_any_class", False)):
        leaning = shares[rows].best(known.counts)
    tested = (estimate.probabilities[:, 1], estimate.hidden.codes == 1) if estimate else None
    warnings = [*(line for line in model.warnings() if not line.startswith(UNTESTED)), *warnings]
    reasons = reasons_for(model, rows, leaning, shares.has_evidence[rows])
    return Order(
        model.screened,
        model.asked,
        rows,
        probabilities[:, 1],
        reasons,
        model.support.supported,
        tested,
        warnings,
        model.evidence,
    )


def _from_positives(
    method: str, predictor: Predictor, dataset: Dataset, known: Labels, top: int | None, seed: int
) -> Order:
    if known.times is not None:
        raise InputError("With times, rank needs labels of both kinds. Add rows for nodes that were not positive then.")
    asked = rows_to_answer(dataset, known)
    screened = screen(dataset, known, asked, seed, [predictor])
    dataset, degrees = screened.dataset, dataset.network.adjacency.degrees
    found = rank_from_positives(
        predictor, dataset, known.nodes, asked.nodes, np.random.default_rng(seed), blend=method == "auto"
    )
    scores = found.scores[asked.nodes]
    rows = np.argsort(-scores, kind="stable")[:top]
    warnings = [*screened.warnings, *leak_warnings(dataset, known, asked.nodes, with_records=False)]
    # Without negatives, a trait of the class cannot be told from a trait of how its members came to be known.
    ours, theirs = degrees[known.nodes].astype(float), degrees[asked.nodes].astype(float)
    if found.tested and max(shift(ours, theirs), shift(-ours, -theirs)) > 0.2:
        warnings.append(
            f"The known positives differ from the rest: they typically have {np.median(ours):,.0f} contacts, against "
            f"{np.median(theirs):,.0f}. If that is why they are known, and not a trait of all positives, the "
            "ranking will "
            "find the others less well than the test says."
        )
    reasons = positive_reasons(dataset, known.nodes, asked.nodes[rows])
    return Order(screened, asked, rows, scores, reasons, np.ones(len(asked), bool), found.tested, warnings)
