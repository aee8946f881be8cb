"""The edge list that a log or a mailbox implies."""

from __future__ import annotations

from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.dataset.logs import open_log
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.records.sociomatrix import sociomatrix
from nodelabel.results.overview import Overview
from nodelabel.results.tables import EdgeList


def network(data: Source, *, binary: bool = False, **options: Unpack[ReadOptions]) -> EdgeList:
    """Infer who talks to whom from a log or mail.

    Parameters
    ----------
    data : path or object
        A log or mail. A log may be a file, a data frame or a Spark DataFrame.
    binary : bool, default False
        Give every edge the weight 1, and not its number of messages.
    **options
        The reading options. A pair needs `min_messages` to be linked, counted both ways together if not
        `directed`.

    Returns
    -------
    EdgeList
        The columns `source`, `target` and `weight`.

    Examples
    --------
    >>> log = {"from": ["ann", "bo"], "to": ["bo", "ann"], "time": ["2024-03-01 09:00", "2024-03-01 09:30"]}
    >>> network(log, directed=False).table.to_pylist()
    [{'source': 'ann', 'target': 'bo', 'weight': 2}]
    """
    with open_log(data, options) as log:
        records = log.records
        source, target, weight = sociomatrix(
            log.deliveries, directed=records.directed, min_messages=records.min_messages
        )
    if binary or not records.log.weight:
        weight = (np.ones(len(weight)) if binary else weight).astype(np.int64)
    table = pa.table({"source": records.log.ids.take(source), "target": records.log.ids.take(target), "weight": weight})
    overview = Overview.of_log(log, len(weight), bool(len(weight) and weight.min() < weight.max()))
    linked = pc.is_in(log.ids, records.log.ids.take(np.union1d(source, target)))
    if unlinked := linked.false_count:
        overview.notes.append(f"Nodes that have no edge, and so are not in the table: {unlinked:,}.")
    return EdgeList(table, overview)
