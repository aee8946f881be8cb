"""The topics of evidence that did most for an answer of `auto`, in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.targets import Values
from nodelabel.core.wording import joined, phrase
from nodelabel.heads.stack import Stack
from nodelabel.heads.table import Basis, Table, Topic
from nodelabel.sources.gather import Gathered
from nodelabel.sources.source import Case, Source, Task
from nodelabel.sources.tallies import class_names
from nodelabel.sources.traits import telling_trait

SECOND_WORTH_NAMING = 0.25  # as a share of the first
MOST_SAMPLED = 5000
MIX = Topic("mix of contacts and profile", Basis.PROFILE, "its mix of contacts and profile is typical of {}")
HISTORY = Topic("earlier records", Basis.PROFILE, "its earlier records are typical of {}")


@dataclass(frozen=True, eq=False)
class Terms:
    """A row's logits are a sum of one term for each topic: the pool's signals, and all that later heads added."""

    task: Task
    sources: Sequence[Source]
    gathered: Gathered
    table: Table
    stack: Stack
    logits: Floats
    trust: Floats
    added: Floats

    @cached_property
    def topics(self) -> list[Topic]:
        later = MIX if self.task.rows.times is None else HISTORY
        return [*dict.fromkeys(signal.topic for signal in self.table.signals), later]

    def importances(self) -> dict[str, float]:
        """Each topic's share in the variation of the logits."""
        rows = np.flatnonzero(self.trust[:, 0])
        rows = rows[:: 1 + len(rows) * self.logits.shape[1] // (8 * MOST_SAMPLED)]
        terms = self._terms(rows[:, None], np.arange(self.logits.shape[1]))
        if self.task.loss.exclusive:
            terms -= terms.mean(axis=2, keepdims=True)
        total = terms.sum(axis=0)
        shares = np.einsum("tij,ij->t", terms, total - total.sum(axis=0) / max(len(rows), 1)).tolist()
        pairs = [
            (share, own.name)
            for share, own in zip(shares, self.topics, strict=True)
            if own.basis is not Basis.CLASS_SIZES
        ]
        kept = sorted((pair for pair in pairs if pair[0] > 1e-9), reverse=True)
        return {name: share / sum(share for share, _ in kept) for share, name in kept}

    def of_one_row(self, row: int, code: int) -> dict[str, float]:
        margins = self._margins(np.array([row]), np.array([code]))[:, 0].tolist()
        return dict(sorted(zip((topic.name for topic in self.topics), margins, strict=True), key=lambda item: -item[1]))

    def reasons(self, rows: Ints, codes: Ints) -> pa.Array:
        margins, each = self._margins(rows, codes), np.arange(len(rows))
        bases = np.array([topic.basis.value for topic in self.topics])
        margins[bases == Basis.CLASS_SIZES.value] = 1e-4  # named only when nothing else is
        first = margins.argmax(axis=0)
        largest = margins[first, each]
        # A second topic on the same basis would cite the same count again.
        margins[(bases[:, None] == bases[first]) | (bases[:, None] == Basis.CLASS_SIZES.value)] = -np.inf
        second = np.where(margins.max(axis=0) >= SECOND_WORTH_NAMING * largest, margins.argmax(axis=0), -1)
        leading, further = (self._worded(rows, codes, topics) for topics in (first, second))
        further = pc.if_else(pc.equal(leading, further), None, further)
        reasons = pc.coalesce(joined(leading, "; ", further), leading)
        lone = self.gathered.cut_off[rows]
        return (
            pc.if_else(lone, joined("no path leads to a labelled node; ", reasons), reasons) if lone.any() else reasons
        )

    def _terms(self, rows: Ints, codes: Ints) -> Floats:
        """(topics, ...) at these entries of the logits."""
        cells = rows * self.logits.shape[1] + codes
        terms = np.zeros((len(self.topics), *cells.shape), np.float32)
        for signal, weight, evidence in zip(
            self.table.signals, self.stack.pool.weights, self.table.evidence, strict=True
        ):
            if weight:
                terms[self.topics.index(signal.topic)] += weight * evidence.reshape(-1).take(cells)
        terms *= self.trust[rows, 0]
        terms[-1] = self.added.reshape(-1).take(cells)
        return terms

    def _margins(self, rows: Ints, codes: Ints) -> Floats:
        """What each topic adds for the answer: among classes, over the best other one."""
        if isinstance(self.task.target, Values):
            return self._terms(rows, 0 * codes) * (2 * codes - 1)
        if not self.task.loss.exclusive:
            return self._terms(rows, codes)
        others = self.logits[rows]
        others[np.arange(len(rows)), codes] = -np.inf
        return self._terms(rows, codes) - self._terms(rows, others.argmax(axis=1))

    def _worded(self, rows: Ints, codes: Ints, topics: Ints) -> pa.Array:
        """Null where the topic is -1. The work on each is done once for all its rows."""
        places = [np.flatnonzero(topics == index) for index in range(-1, len(self.topics))]
        cases = [
            Case(self.task, topic, rows[own], codes[own]) for topic, own in zip(self.topics, places[1:], strict=True)
        ]
        words = [pa.nulls(len(places[0]), pa.large_string()), *(self._cited(case) for case in cases if len(case.rows))]
        order = np.empty(len(rows), np.int64)
        order[np.concatenate(places)] = np.arange(len(rows))
        return pa.concat_arrays(words).take(order)

    def _cited(self, case: Case) -> pa.Array:
        """The first checkable reason that a source or a column gives, or else the topic's own wording."""
        topic, names = case.topic, class_names(self.task.target)
        weights = [
            weight
            for own, weight in zip(self.table.signals, self.stack.pool.weights, strict=True)
            if own.topic == topic
        ]
        is_contrary = topic.contrary_wording is not None and sum(weights) < 0
        wording = topic.contrary_wording if is_contrary and topic.contrary_wording else topic.wording
        words = pa.nulls(len(case.rows), pa.large_string())
        for cite in [] if is_contrary else [*(source.cite for source in self.sources), self._trait]:
            if not (lacking := np.asarray(words.is_null())).any():
                break
            if (cited := cite(replace(case, rows=case.rows[lacking], codes=case.codes[lacking]))) is not None:
                words = pc.replace_with_mask(words, lacking, cited)
        return pc.coalesce(words, phrase(lambda code: wording.format(names[code]), case.codes))

    def _trait(self, case: Case) -> pa.Array | None:
        columns, hidden, gains = self.gathered.described, self.task.folds.hidden, self.stack.gains
        attributes = self.task.graph.attributes or {}
        if case.topic.basis is Basis.OWN_ATTRIBUTES:
            is_own = [name.split(" is ")[0] in attributes for name in columns.names]
            columns = replace(
                columns, phrases=tuple(p if own else ("", "") for p, own in zip(columns.phrases, is_own, strict=True))
            )
        elif case.topic.basis is not Basis.PROFILE:
            return None
        # Without hidden labels, the model's own answers show what each class is like.
        known = np.arange(0, len(hidden) or len(self.table), 1 + (len(hidden) or len(self.table)) // MOST_SAMPLED)
        means = self.task.loss.truth(hidden[known]) if len(hidden) else self.task.loss.mean(self.logits[known])
        mass = np.hstack([-means, means]) if isinstance(hidden, Values) else means
        dates = [name for name, column in attributes.items() if getattr(column, "is_date", False)]
        weights = np.array([gains.get(name, 0) for name in columns.names])
        return telling_trait(columns, dates, known, mass, weights, case.rows, case.codes)
