"""The column that best stands for an answer, with its value and what is usual."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.graph import Features
from nodelabel.core.wording import figure, phrase, rounded
from nodelabel.validation.normal_scores import NormalScores

MOST_CANDIDATES = 16
UNUSUAL = 0.25  # in normal scores


def telling_trait(
    columns: Features, dates: Collection[str], known: Ints, mass: Floats, gains: Floats, rows: Ints, codes: Ints
) -> pa.Array:
    """For each of `rows`, a column in which it is unusual in the way that its class is. Null if there is none.

    The `known` rows have the classes in `mass`. `gains` say how much the trees made of each column. The `dates`
    are columns whose numbers would mean nothing to a reader.
    """
    worded = np.flatnonzero([bool(low) for low, _ in columns.phrases])
    if not len(worded) or not len(known):
        return pa.nulls(len(rows), pa.large_string())
    values = columns.values[known][:, worded]
    scores, centred = NormalScores.fit(values)(values), mass - mass.mean(axis=0)
    correlations = centred.T @ scores / (np.outer(*(np.linalg.norm(part, axis=0) for part in (centred, scores))) + 1e-9)
    leaning = correlations * ((correlations**2).max(axis=0) + gains[worded] / (gains.sum() + 1e-9))
    best = np.argsort(-np.abs(leaning).max(axis=0), kind="stable")[:MOST_CANDIDATES]
    places, leaning, values = worded[best], leaning[:, best], values[:, best]
    usual = np.ma.median(np.ma.masked_invalid(values), axis=0).filled(0)
    is_flag = [np.isin(column[~np.isnan(column)], (0, 1)).all() for column in values.T]
    own = columns.values[rows[:, None], places]
    scores = NormalScores.fit(values)(own)
    support = scores * leaning[codes] * (np.abs(scores) > UNUSUAL) * ((own != usual) | is_flag)
    chosen, each = support.argmax(axis=1), np.arange(len(rows))

    def sentence(column: int, high: int, digits: int, power: int) -> str:
        name, words = columns.names[places[column]], columns.phrases[places[column]][high]
        if (is_flag[column] and " is " in name) or name in dates:
            return words
        typical = figure(*(int(part[0]) for part in rounded(usual[column : column + 1])))
        named = "" if name in words or name.endswith("degree") else f"{name} "
        return f"{words} ({named}{figure(digits, power)}, usually {typical})"

    said = phrase(sentence, chosen, (scores[each, chosen] > 0).astype(np.int64), *rounded(own[each, chosen]))
    return pc.if_else(support[each, chosen] > 0, said, None)
