"""The reason for each answer, or for the lack of one."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.labels import Known
from nodelabel.core.memory import release_freed_memory
from nodelabel.core.targets import Values
from nodelabel.core.wording import phrase, spoken
from nodelabel.graph.neighbours import neighbour_votes
from nodelabel.methods.protocol import GivesReasons
from nodelabel.model.answers import DECIMALS, Answers
from nodelabel.model.model import FittedModel
from nodelabel.validation.losses import loss_for
from nodelabel.validation.splitters import NEVER, Folds

MOST_ROWS_AT_ONCE = 1_000_000  # while it is put together, a sentence is held several times over


def reasons_for_answers(model: FittedModel, answers: Answers) -> pa.ChunkedArray:
    count, target, blocks = len(model.asked), model.target, []
    step = max(count, 1) if count <= MOST_ROWS_AT_ONCE else MOST_ROWS_AT_ONCE // 4
    for start in range(0, count, step):
        if step < count:
            release_freed_memory()
        rows = np.arange(start, min(start + step, count))
        blocks.append(reasons_for(model, rows, answers.codes[rows], answers.has_evidence[rows]))
    reasons = pa.chunked_array(blocks, pa.large_string())
    if not isinstance(target, Values) and (doubtful := answers.has_evidence & ~answers.answered).any():
        shares = np.floor((100 * answers.confidence).round(DECIMALS - 2)).astype(
            np.int64
        )  # or 79.9% would read as enough
        best = phrase(
            lambda code, share: f"too doubtful ({spoken(target.classes[code])} at {share}%)", answers.codes, shares
        )
        reasons = pc.if_else(doubtful, best, reasons)
    return reasons


def reasons_for(model: FittedModel, rows: Ints, codes: Ints, has_evidence: Bools) -> pa.Array:
    """For some of the rows that were asked for."""
    fitted, target, network = model.assessed.fitted, model.target, model.dataset.network
    nodes = model.asked.nodes[rows]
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
