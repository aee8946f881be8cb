"""Attributes as plain columns, which trees can split and reasons can name."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.methods.auto.encoded import Attributes
from nodelabel.validation.normal_scores import NormalScores

if TYPE_CHECKING:
    from scipy.sparse import csr_array

GAPS_WORTH_A_COLUMN = 0.02  # as a share of the nodes


@dataclass(frozen=True, eq=False)
class AttributeColumns:
    """Measurements as normal scores, flags for those that are missing, and the commonest categories or words."""

    numbers: Floats
    scores: NormalScores
    gappy: Ints
    indicators: csr_array
    centre: Floats  # of the flags and indicators, so that lacking a common word stands out as having a rare one does
    spread: Floats
    names: tuple[str, ...]
    phrases: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, attributes: Attributes, most_numbers: int, most_indicators: int) -> AttributeColumns:
        numbers, names = attributes.numbers[:, :most_numbers], attributes.number_names[:most_numbers]
        gappy = np.flatnonzero(np.isnan(numbers).mean(axis=0) > GAPS_WORTH_A_COLUMN)
        filled = np.bincount(attributes.indicators.indices, minlength=len(attributes.indicator_names))
        common = np.argsort(-filled, kind="stable")[:most_indicators]
        having = [attributes.indicator_names[column].replace(" is ", " ", 1) for column in common]
        flags = [(f"has a known {names[column]}", f"has no {names[column]}") for column in gappy]
        flags += [(f"does not have {name}", f"has {name}") for name in having]
        indicators, gaps = attributes.indicators[:, common].astype(np.float32), np.isnan(numbers[:, gappy]).mean(axis=0)
        centre = np.append(gaps, indicators.mean(axis=0))
        spread = np.sqrt((np.append(gaps, indicators.power(2).mean(axis=0)) - centre**2).clip(1e-12))
        return cls(
            numbers,
            NormalScores.fit(numbers),
            gappy,
            indicators,
            centre.astype(np.float32),
            spread.astype(np.float32),
            (*names, *(high for _, high in flags)),
            (*((f"has low {name}", f"has high {name}") for name in names), *flags),
        )

    def __call__(self, nodes: Ints) -> Floats:
        """Dense, so ask for few nodes at a time where there are many columns."""
        numbers = self.numbers[nodes]
        flags = np.hstack([np.isnan(numbers[:, self.gappy]), self.indicators[nodes].toarray()])
        flags -= self.centre
        flags /= self.spread
        return np.hstack([self.scores(numbers), flags])
