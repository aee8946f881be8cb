"""`predict`: a label, confidence and reason for each unlabelled node."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.api.leaks import without_leaks
from nodelabel.api.prediction import NOTHING_TO_PREDICT, Prediction
from nodelabel.api.result import dataset_summary
from nodelabel.api.trust import trust_summary
from nodelabel.core.arrays import Bools, Ints
from nodelabel.core.errors import InputError
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.load import load_labelled
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.methods import registry
from nodelabel.methods.assessment import Assessed, fit_and_assess
from nodelabel.methods.neighbours import neighbour_votes
from nodelabel.methods.protocol import GivesReasons, Predictor
from nodelabel.methods.wording import phrase, spoken

DECIMALS = 6


def predict(
    data: Source,
    labels: Source = None,
    *,
    method: str | Predictor = "auto",
    params: Mapping[str, Any] | None = None,
    min_confidence: float = 0.0,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Prediction:
    """Predict the label of every node that has none.

    `data` is a path or an object: an edge table, graph, sparse matrix, log or mailbox. `labels` is a table with
    a node and a label column, a mapping or a pandas Series. Nodes below `min_confidence` are left unanswered.

    >>> edges = [("ann", "bob"), ("bob", "cat"), ("cat", "ann"), ("dan", "eve"), ("eve", "fay"), ("cat", "dan")]
    >>> predict(edges, {"ann": "red", "fay": "blue"}, method="harmonic").to_dict()
    {'bob': 'red', 'cat': 'red', 'dan': 'red', 'eve': 'blue'}
    """
    if not 0 <= min_confidence <= 1:
        raise InputError(f"The minimum confidence is {min_confidence}. Give a fraction from 0 to 1.")
    predictor, name = registry.create(method, params), registry.name_of(method)
    dataset, known = load_labelled(data, labels, options)
    screened = without_leaks(dataset, known, seed)
    assessed = fit_and_assess(predictor, screened.dataset, known, seed)
    nodes = np.flatnonzero(known.per_node(dataset.network.size) < 0)
    scores = assessed.fitted.scores(nodes)
    codes = scores.best(known.counts)
    probabilities = assessed.probabilities(scores, nodes)
    confidence = probabilities[np.arange(len(nodes)), codes] * scores.has_evidence
    answered = scores.has_evidence & (confidence.round(DECIMALS) >= min_confidence)

    reasons = reasons_for(assessed, name, dataset, nodes, codes, scores.has_evidence)
    if (doubtful := scores.has_evidence & ~answered).any():
        shares = np.floor((100 * confidence).round(DECIMALS - 2)).astype(np.int64)  # or 79.9% would read as enough
        best = phrase(lambda code, share: f"too doubtful ({spoken(known.classes[code])} at {share}%)", codes, shares)
        reasons = pc.if_else(doubtful, best, reasons)
    columns = {
        "node": dataset.network.ids.take(nodes),
        "label": pa.array(["", *known.classes], pa.large_string()).take((codes + 1) * answered),
        "confidence": confidence.round(DECIMALS),
        "reason": reasons,
        **{f"p_{label}": probabilities[:, code].round(DECIMALS) for code, label in enumerate(known.classes)},
    }
    summary = dataset_summary(dataset) | {
        "method": name,
        "seed": seed,
        "labelled": len(known),
        "classes": dict(zip(known.classes, known.counts.tolist(), strict=True)),
        "predicted": int(answered.sum()),
        "unanswered": int((~answered).sum()),
    }
    trust, warnings = trust_summary(assessed, screened.dataset, nodes, confidence, probabilities, min_confidence)
    if not len(nodes):
        warnings.insert(0, NOTHING_TO_PREDICT)
    summary |= trust | screened.summary | {"warnings": [*screened.warnings, *warnings]}
    return Prediction(pa.table(columns), summary, dataset, predictor, assessed, nodes, probabilities)


def reasons_for(
    assessed: Assessed, method: str, dataset: Dataset, nodes: Ints, codes: Ints, has_evidence: Bools
) -> pa.Array:
    fitted, labels, network = assessed.fitted, assessed.labels, dataset.network
    reasons = pa.nulls(len(nodes), pa.large_string())
    if has_evidence.any():
        if isinstance(fitted, GivesReasons):
            given = fitted.reasons(nodes[has_evidence], codes[has_evidence]).cast(pa.large_string())
        else:
            given = phrase(lambda code: f"{method} scores {labels.classes[code]} highest", codes[has_evidence])
        if has_evidence.all():
            return given
        reasons = pc.replace_with_mask(reasons, has_evidence, given)
    lacking = nodes[~has_evidence]
    causes = ("it has no edges", "no path leads to a labelled node", f"no label is near enough for {method}")
    # Most such nodes are next to one with evidence, which spares a search of the whole network.
    informed = np.full(network.size, -1, np.int32)
    informed[nodes[has_evidence]] = 0
    has_edges = network.adjacency.degrees[lacking] > 0
    is_connected = neighbour_votes(network.adjacency, informed, 1, lacking)[:, 0] > 0
    if (has_edges & ~is_connected).any():
        is_connected = network.connected_to(labels.nodes)[lacking]
    cause = has_edges.astype(np.int64) + is_connected
    return pc.replace_with_mask(reasons, ~has_evidence, phrase(lambda index: f"no evidence: {causes[index]}", cause))
