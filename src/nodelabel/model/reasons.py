"""The reason for each answer, or for the lack of one."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Ints
from nodelabel.core.labels import Known
from nodelabel.core.targets import Values
from nodelabel.core.wording import phrase, spoken
from nodelabel.graph.neighbours import neighbour_votes
from nodelabel.methods.protocol import GivesReasons
from nodelabel.model.answers import DECIMALS, Answers
from nodelabel.model.model import FittedModel
from nodelabel.validation.losses import loss_for
from nodelabel.validation.splitters import NEVER, Folds


def reasons_for_answers(model: FittedModel, answers: Answers) -> pa.Array:
    reasons, target = reasons_for(model, np.arange(len(model.asked)), answers.codes), model.target
    if not isinstance(target, Values) and (doubtful := model.scores.has_evidence & ~answers.answered).any():
        shares = np.floor((100 * answers.confidence).round(DECIMALS - 2)).astype(
            np.int64
        )  # or 79.9% would read as enough
        best = phrase(
            lambda code, share: f"too doubtful ({spoken(target.classes[code])} at {share}%)", answers.codes, shares
        )
        reasons = pc.if_else(doubtful, best, reasons)
    return reasons


def reasons_for(model: FittedModel, rows: Ints, codes: Ints) -> pa.Array:
    """For some of the rows that were asked for."""
    fitted, target, network = model.assessed.fitted, model.target, model.dataset.network
    has_evidence, nodes = model.scores.has_evidence[rows], model.asked.nodes[rows]
    reasons = pa.nulls(len(rows), pa.large_string())
    if has_evidence.any():
        if isinstance(fitted, GivesReasons):
            given = fitted.reasons(model.keys[rows[has_evidence]], codes[has_evidence]).cast(pa.large_string())
        else:
            given = _counted(model, nodes[has_evidence], codes[has_evidence])
        if has_evidence.all():
            return given
        reasons = pc.replace_with_mask(reasons, has_evidence, given)
    lacking = nodes[~has_evidence]
    causes = ("it has no edges", "no path leads to a labelled node", f"no label is near enough for {model.method}")
    # Most such nodes are next to one with evidence, which spares a search of the whole network.
    informed = np.full(network.size, -1, np.int32)
    informed[nodes[has_evidence]] = 0 if getattr(model.predictor, "learns_nothing", False) else -1
    has_edges = network.adjacency.degrees[lacking] > 0
    is_connected = neighbour_votes(network.adjacency, informed, 1, lacking)[:, 0] > 0
    if (has_edges & ~is_connected).any():
        is_connected = network.connected_to(target.nodes)[lacking]
    cause = has_edges.astype(np.int64) + is_connected
    return pc.replace_with_mask(reasons, ~has_evidence, phrase(lambda index: f"no evidence: {causes[index]}", cause))


def _counted(model: FittedModel, nodes: Ints, codes: Ints) -> pa.Array:
    """For a method without reasons of its own: the count among a node's contacts, where that backs the answer."""
    from nodelabel.sources.contacts import CONTACTS, Contacts
    from nodelabel.sources.source import Case, Task

    target = model.target
    task = Task(model.dataset, Folds(target, np.full(len(target), NEVER)), loss_for(target), Known(nodes))
    if isinstance(target, Values):
        plain = phrase(lambda code: f"the labels further out are {('low', 'high')[code]}", codes)
    else:
        plain = phrase(lambda code: f"{model.method} scores {spoken(target.classes[code])} highest", codes)
    return pc.coalesce(Contacts().cite(Case(task, CONTACTS, np.arange(len(nodes)), codes)), plain)
