"""What to do about the labels: which to check, and which to add."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Floats
from nodelabel.core.errors import InputError, counted
from nodelabel.core.labels import Known, Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.core.wording import figure, percent, phrase, rounded, spoken, tally
from nodelabel.dataset.dataset import Dataset
from nodelabel.graph.neighbours import agreeing_neighbours
from nodelabel.model.answers import DECIMALS, Answers, joined_names
from nodelabel.model.assessment import Assessed, fit_and_assess
from nodelabel.model.model import FittedModel
from nodelabel.model.next_labels import most_informative
from nodelabel.model.numbers import hidden_intervals
from nodelabel.validation.estimate import FEWEST_LABELS
from nodelabel.validation.label_sets import best_sets

FINDINGS = ("disputed", "agrees", "not tested")
SURPRISING = 0.99  # a number is disputed outside this interval
Audited = tuple[dict[str, pa.Array | np.ndarray], Floats, Bools, Bools]  # columns, doubt, disputed, tested


def key_columns(dataset: Dataset, rows: Known) -> dict[str, pa.Array]:
    """The node of each row, and its time if it has one."""
    columns = {"node": dataset.network.ids.take(rows.nodes)}
    if rows.times is not None:
        columns["time"] = pa.array(rows.times, pa.timestamp("us", "UTC"))
    return columns


def audit(model: FittedModel) -> pa.Table:
    """The known labels, the most doubtful first. With times, those that had earlier ones to be predicted from."""
    assessed, target = model.assessed, model.target
    if assessed.holdout is None:
        raise InputError(f"An audit tests labels against each other, and needs {FEWEST_LABELS}, several in each class.")
    # An audit is of the labelled nodes alone, so it can use the attributes that only they have.
    is_whole = len(assessed.holdout.hidden) == len(target) or target.times is not None
    if not is_whole or model.screened.dataset is not model.dataset or model.known_columns is not None:
        nobody = Known(target.nodes[:0], times=target[:0].times)
        assessed = fit_and_assess(model.predictor, model.dataset, target, model.seed, asked=nobody, hide_all=True)
    if assessed.holdout is None:
        raise InputError(f"An audit needs {FEWEST_LABELS} labels in this network.")
    hidden = assessed.holdout.hidden
    of_kind = (
        _of_classes if isinstance(hidden, Labels) else _of_label_sets if isinstance(hidden, LabelSets) else _of_numbers
    )
    columns, doubt, disputed, tested = of_kind(assessed)
    order = np.lexsort((-doubt, ~tested))
    reason = columns.pop("reason")
    reason = pc.if_else(assessed.holdout.scores.has_evidence, reason, "not tested: no evidence while it was hidden")
    finding = pa.array(FINDINGS).take(np.where(tested, ~disputed, 2))
    table = pa.table(
        {
            **key_columns(model.dataset, hidden),
            **columns,
            "score": (doubt * tested).round(DECIMALS),
            "reason": reason,
            "finding": finding,
        }
    )
    return table.take(order).add_column(0, "rank", [np.arange(1, len(order) + 1)])


def _of_classes(assessed: Assessed) -> Audited:
    """The doubt is 1 less the probability that the given label got while it was hidden."""
    estimate, labels, network = assessed.estimate, assessed.labels, assessed.network
    assert estimate is not None and isinstance(labels, Labels)
    hidden, names = estimate.hidden, pa.array(labels.classes)
    chance, is_lone = estimate.probabilities[np.arange(len(hidden)), hidden.codes], labels.counts[hidden.codes] == 1
    if hidden.times is None:
        counts = agreeing_neighbours(
            network.adjacency, labels.per_node(network.size), len(names), hidden.nodes, hidden.codes
        )
        reasons = phrase(
            lambda code, *count: tally(count[0], count[1], spoken(labels.classes[code])), hidden.codes, *counts
        )
    else:
        reasons = phrase(
            lambda code, share: f"its earlier records give {spoken(labels.classes[code])} {share}%",
            hidden.codes,
            percent(chance),
        )
    columns = {
        "label": names.take(hidden.codes),
        "predicted": pc.if_else(estimate.has_evidence, names.take(estimate.predicted), ""),
        "reason": pc.if_else(is_lone, "no other node has this label", reasons),
    }
    return columns, 1 - chance, ~estimate.right, estimate.has_evidence & ~is_lone


def _of_label_sets(assessed: Assessed) -> Audited:
    """The doubt is that of the one label, given or missing, that is least likely to be so."""
    holdout = assessed.holdout
    assert holdout is not None and isinstance(holdout.hidden, LabelSets)
    hidden = holdout.hidden
    probabilities = assessed.calibrated(holdout.scores, holdout.contacts)
    chosen, surprise = best_sets(probabilities, may_be_empty=False)[0], np.abs(hidden.member - probabilities)
    cell = np.arange(len(hidden)), surprise.argmax(axis=1)

    def sentence(code: int, given: int, share: int) -> str:
        return f"it {'has' if given else 'lacks'} {spoken(hidden.classes[code])}, which got {share}% while hidden"

    columns = {
        "label": joined_names(hidden.member, probabilities, hidden.classes),
        "predicted": joined_names(chosen & holdout.scores.has_evidence[:, None], probabilities, hidden.classes),
        "reason": phrase(sentence, cell[1], hidden.member[cell].astype(np.int64), percent(probabilities[cell])),
    }
    return columns, surprise[cell], (chosen & hidden.member).sum(axis=1) == 0, holdout.scores.has_evidence


def _of_numbers(assessed: Assessed) -> Audited:
    """The doubt is the share of hidden numbers that lay nearer to their predictions, for their intervals."""
    holdout, labels = assessed.holdout, assessed.labels
    assert holdout is not None and isinstance(holdout.hidden, Values) and isinstance(labels, Values)
    hidden = holdout.hidden
    value, low, high = hidden_intervals(holdout, labels)
    reach = np.where(hidden.values > value, high - value, value - low)
    distance = np.abs(hidden.values - value) / np.maximum(reach, 0.05 * np.median(high - low) + 1e-300)
    doubt = np.searchsorted(np.sort(distance), distance) / len(distance)
    reasons = phrase(
        lambda a, b, c, d: f"nine in ten like it lie from {figure(a, b)} to {figure(c, d)}",
        *rounded(low),
        *rounded(high),
    )
    columns = {
        "label": hidden.values,
        "predicted": pa.array(value, mask=~holdout.scores.has_evidence),
        "reason": reasons,
    }
    return columns, doubt, (doubt >= SURPRISING) & (distance > 1), holdout.scores.has_evidence


def suggest(model: FittedModel, answers: Answers, count: int) -> pa.Table:
    """The nodes to label next: first those that the labels do not speak for, then the doubtful ones."""
    network, target, remote = model.dataset.network, model.target, ~model.support.supported
    doubt = np.maximum(1 - answers.confidence, model.support.remoteness)
    rows, gains = most_informative(network, model.asked.nodes, doubt, remote, count)

    def sentence(is_remote: int, code: int, share: int, degree: int) -> str:
        if is_remote or isinstance(target, Values):
            why = "the labels do not speak for it" if is_remote else "its interval is wide"
        else:
            why = f"{share}% sure of {spoken(target.classes[code])}" if share else "no evidence"
        return f"{why}; {counted(degree, 'contacts')}"

    degrees = network.degrees[model.asked.nodes[rows]]
    reasons = phrase(
        sentence, remote[rows].astype(np.int64), answers.codes[rows], percent(answers.confidence[rows]), degrees
    )
    keys = key_columns(model.dataset, model.asked[rows])
    return pa.table({"rank": np.arange(1, len(rows) + 1), **keys, "score": gains.round(DECIMALS), "reason": reasons})
