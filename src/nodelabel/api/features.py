"""One row of activity features for each node of a log."""

from __future__ import annotations

from typing import Unpack

import numpy as np
import pyarrow as pa

from nodelabel.dataset.logs import open_log
from nodelabel.dataset.options import ReadOptions, Source
from nodelabel.records.sociomatrix import count_edges
from nodelabel.results.overview import Overview
from nodelabel.results.tables import FeatureTable


def features(data: Source, **options: Unpack[ReadOptions]) -> FeatureTable:
    """Describe how each node talks: the 23 features of Chipman's talk, and further ones.

    Parameters
    ----------
    data : path or object
        A log or mail. A log may be a file, a data frame or a Spark DataFrame.
    **options
        The reading options.

    Returns
    -------
    FeatureTable
        The column `node` and one for each feature, which is null where the feature is undefined.

    Examples
    --------
    >>> log = {"from": ["ann", "ann"], "to": ["bo", "cy"], "time": ["2024-03-01 09:00"] * 2}
    >>> features(log).table.select(["node", "OutVolume", "AvgRecip"]).to_pydict()
    {'node': ['ann', 'bo', 'cy'], 'OutVolume': [1.0, 0.0, 0.0], 'AvgRecip': [2.0, None, None]}
    """
    with open_log(data, options) as log:
        found = log.records.features(log.ids, log.deliveries)
        edges = count_edges(log.deliveries, directed=log.records.directed, min_messages=log.records.min_messages)
    columns = [pa.array(column, mask=np.isnan(column)) for column in found.values.T]
    table = pa.table([log.ids, *columns], ["node", *found.names])
    return FeatureTable(table, Overview.of_log(log, *edges), list(found.names))
