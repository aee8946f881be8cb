"""The company that each full name keeps: the evidence on which two spellings are taken for one person."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from nodelabel.core.arrays import Ints
from nodelabel.core.errors import counted

CROWD = 200  # names; in a longer list, being named together says nothing
HUB_ARTICLES, HUB_SHARE = 100, 0.05  # two names have nothing in common for both appearing with a president
MANY_CONTACTS = 25

Matrix = Any


@dataclass(frozen=True)
class Overlap:
    """What a rarer name has in common with a commoner one."""

    stories: int  # of the rarer
    together: int  # those of them that also have the commoner
    contacts: int  # of the rarer
    shared: int  # those of them that the commoner has too

    @property
    def is_more_than_a_contact(self) -> bool:
        return self.shared > 1 or self.together > 0

    @property
    def is_close(self) -> bool:
        """Several contacts in common, and either many or at least half of the rarer name's."""
        return self.shared > 1 and self.shared >= min(self.contacts / 2, MANY_CONTACTS)

    @property
    def is_inseparable(self) -> bool:
        """As when a site follows each name with its form in a pop-up."""
        return self.together > 1 and self.together >= 0.8 * self.stories

    def __str__(self) -> str:
        return (
            f"shares {self.shared:,} of its {counted(self.contacts, 'contacts')} "
            f"and {self.together:,} of its {counted(self.stories, 'stories')}"
        )


class Company:
    """`articles` holds the numbers of each article's names, of which there are `size`."""

    def __init__(self, articles: Sequence[set[int]], size: int) -> None:
        named = incidence(articles, size)
        self.counts: list[int] = np.bincount(named.indices, minlength=size).tolist()
        self.named = named[np.diff(named.indptr) <= CROWD]
        self._stories = self.named.T.tocsr()
        telling = np.array(self.counts) <= max(HUB_ARTICLES, HUB_SHARE * len(articles))
        self.neighbours = self._stories @ (self.named @ sparse.diags_array(telling, dtype=bool))
        self.neighbours.eliminate_zeros()

    def overlap(self, rare: Sequence[int], common: Sequence[int]) -> Overlap:
        """Each side is a group of spellings."""
        stories = _columns(self._stories, rare)
        contacts = np.setdiff1d(_columns(self.neighbours, rare), [*rare, *common], assume_unique=True)
        together = np.isin(stories, _columns(self._stories, common), assume_unique=True)
        shared = np.isin(contacts, _columns(self.neighbours, common), assume_unique=True)
        return Overlap(len(stories), int(together.sum()), len(contacts), int(shared.sum()))


def incidence(rows: Sequence[set[int] | list[int]], width: int) -> Matrix:
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int32, starts[-1])
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), (len(rows), width))


def _columns(matrix: Matrix, rows: Sequence[int]) -> Ints:
    parts = [matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]] for row in rows]
    return parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts))
