"""The columns that `auto` used, for a model of the user's own."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError
from nodelabel.core.graph import Features
from nodelabel.core.labels import Known
from nodelabel.core.targets import Values
from nodelabel.heads.table import Basis
from nodelabel.methods.auto import Auto, FittedAuto
from nodelabel.model.advice import key_columns
from nodelabel.model.model import FittedModel


def features_of(model: FittedModel) -> tuple[Known, Features]:
    """A row for each label and each row that was asked for. No row has seen its own label."""
    fitted = model.assessed.fitted
    if not isinstance(fitted, FittedAuto):
        raise InputError(f"The method {model.method} has no features to export. Use auto.")
    if len(fitted.task.folds.hidden) < len(model.target):
        method = Auto() if model.known_columns is None else fitted.trained
        fitted = method.fit(model.screened.dataset, model.target, np.random.default_rng(model.seed), model.asked, True)
    table, target, rows = fitted.table, model.target, fitted.task.rows
    parts = [Features.unworded(table.columns, table.names)]
    # With times the signals are left out: they come from models that later labels have shaped too.
    for signal, values in zip(table.signals, table.evidence, strict=True) if rows.times is None else ():
        if signal.topic.basis is Basis.CLASS_SIZES:
            continue
        names = [signal.name] if isinstance(target, Values) else [f"{signal.name}: {name}" for name in target.classes]
        if len(names) == 2 and fitted.task.loss.exclusive:
            values, names = values[:, 1:] - values[:, :1], names[1:]
        parts.append(Features.unworded(values, names))
    order, features = (
        np.lexsort((rows.nodes,) if rows.times is None else (rows.times, rows.nodes)),
        Features.joined(parts),
    )
    return rows[order], features.take(order, features.names)


def feature_table(model: FittedModel) -> pa.Table:
    rows, features = features_of(model)
    keys = key_columns(model.dataset, rows)
    names = [f"{name} (attribute)" if name in keys else name for name in features.names]
    columns = [pa.array(column, mask=np.isnan(column)) for column in np.ascontiguousarray(features.values.T)]
    return pa.table([*keys.values(), *columns], names=[*keys, *names])
