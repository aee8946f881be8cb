"""The map, the searchable table of nodes, and what the page tells of a node that the reader chooses."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Bools, Floats, Ints
from nodelabel.core.graph import Relation
from nodelabel.core.labels import Known
from nodelabel.core.network import Network
from nodelabel.core.wording import spoken
from nodelabel.graph.ties import ties_between
from nodelabel.report.maps import Colouring, NodeMap
from nodelabel.report.sampling import some_of
from nodelabel.report.table import Review, Table, columns_of
from nodelabel.report.text import percent, shown, size_as_json

LISTED_WHOLE, LISTED_OF_MANY = 25_000, 5000
CONTACTS_IN_ALL, MOST_CONTACTS, FEW_CONTACTS = 200_000, 100, 4
LIKELIEST, STARTERS = 3, 10
MOST_BYTES = 6_500_000


@dataclass(frozen=True)
class Explorer:
    """Row i of `table` is about node `nodes[i]`. With timed labels a node may have many rows."""

    network: Network
    colouring: Colouring
    draw: Callable[[], NodeMap]  # put off, since a notebook may not need it
    title: str
    caption: str
    table: pa.Table
    nodes: Ints
    kinds: Mapping[str, str] = field(default_factory=dict)
    best_first: bool = False  # of a long table, list the top and not a sample
    chances: Floats | None = None  # (rows, classes)
    in_notebook: bool = False  # whether the map is
    relations: Sequence[Relation] = ()
    review: Review | None = None
    guesses: Bools | None = None  # the rows whose answers are not supported

    @cached_property
    def map(self) -> NodeMap:
        return self.draw()

    def first_rows(self, count: int) -> Table:
        return self._table(np.arange(min(count, len(self.nodes))), "")

    def _table(self, rows: Ints, caption: str, **more: Any) -> Table:
        """The reason comes last. Support is shown where some answer lacks it."""
        names, marked = sorted(self.table.column_names, key=lambda name: name == "reason"), []
        if self.guesses is not None and self.guesses.any():
            marked = np.flatnonzero(self.guesses[rows]).tolist()
            caption += " Shaded rows are not supported: the labels do not speak for them."
        else:
            names = [name for name in names if name != "supported"]
        return Table(self.title, caption, columns_of(self.table.select(names).take(rows), self.kinds), marked, **more)

    def contents(self) -> tuple[Table, dict[str, Any]]:
        """The table, and the data of the page's script. If they are too long, contacts are cut, and then rows."""
        count = len(self.nodes) if len(self.nodes) <= LISTED_WHOLE else LISTED_OF_MANY
        contacts = int(np.clip(CONTACTS_IN_ALL // (count + len(self.map.nodes)), 8, MOST_CONTACTS))
        while True:
            table, data = self._contents(count, contacts)
            if not count or size_as_json([table.columns, data]) <= MOST_BYTES:
                return table, data
            count, contacts = (count, FEW_CONTACTS) if contacts > FEW_CONTACTS else (count // 4, contacts // 2)

    def _contents(self, count: int, most_contacts: int) -> tuple[Table, dict[str, Any]]:
        drawn, colouring, every = self.map.nodes, self.colouring, np.arange(len(self.nodes))
        rows = every[:count] if self.best_first else some_of(every, count)
        if count:
            times = self.table["time"].cast(pa.int64()).to_numpy() if "time" in self.table.column_names else None
            latest = Known(self.nodes, times=times).latest_rows(self.network.size)[drawn]
            rows = np.union1d(rows, latest[latest >= 0])
        caption = self.caption
        if len(rows) < len(every):
            which = f"the first {count:,}" if self.best_first else f"{count:,} drawn at random"
            caption += f" Of {len(every):,} rows, this page holds {which}, and those on the map."

        # The script numbers nodes so: those on the map, others in the table, and then their further contacts.
        detailed = np.concatenate([drawn, np.setdiff1d(self.nodes[rows], drawn)])
        contacts = [self._contacts(node, most_contacts) for node in detailed.tolist()]
        listed = np.concatenate([detailed, np.setdiff1d(np.concatenate(contacts), detailed)])
        absent = "The network has no node {}."
        if len(listed) < self.network.size:
            absent = "The node {} is not in this page's sample of the network."
        table = self._table(rows, caption, review=self.review, absent=absent)
        number = np.zeros(self.network.size, np.int64)
        number[listed] = np.arange(len(listed))
        used, codes = np.unique(np.append(colouring.codes[listed], -1), return_inverse=True)
        names, colours = [*colouring.classes, colouring.unclassed], [*colouring.colours, colouring.unclassed_colour]
        starters = np.array(list(dict.fromkeys(self.nodes[rows].tolist())), int)
        if not self.best_first:
            starters = starters[np.argsort(-self.network.adjacency.degrees[starters], kind="stable")]
        return table, {
            "classes": [(shown(spoken(names[code])), colours[code], colouring.shape(code)) for code in used],
            "legend": np.searchsorted(used, colouring.legend_codes(drawn)).tolist(),
            "ids": [shown(name) for name in self.network.ids.take(listed).to_pylist()],
            "codes": codes[:-1].tolist(),
            "words": colouring.words and [shown(own, 60) for own in colouring.words(listed)],
            "known": colouring.known[listed].astype(int).tolist(),
            "degrees": self.network.adjacency.degrees[detailed].tolist(),
            "contacts": [number[own].tolist() for own in contacts],
            **self._ties(detailed, contacts),
            "edges": self.map.edges.tolist(),
            "rowNodes": number[self.nodes[rows]].tolist(),
            "startersTitle": "Top of the list" if self.best_first else "Best connected",
            "starters": number[starters[:STARTERS]].tolist(),
            **self._likeliest(rows),
        }

    def _contacts(self, node: int, most: int) -> Ints:
        """The heaviest first and, among equals, those with a known label."""
        contacts, weights = self.network.adjacency.row(node)
        return contacts[np.lexsort((~self.colouring.known[contacts], -weights))[:most]]

    def _ties(self, nodes: Ints, contacts: list[Ints]) -> dict[str, Any]:
        """For each contact of each node, its place in a list of the distinct ways in which two nodes are tied."""
        network, counts = self.network, [len(own) for own in contacts]
        if not (network.weighted or network.directed or len(self.relations) > 1):
            return {}
        ties = ties_between(network, np.repeat(nodes, counts), np.concatenate(contacts), self.relations)
        distinct: dict[str, int] = {}
        places = [distinct.setdefault(_tie_words(tie, network.weighted), len(distinct)) for tie in ties.to_pylist()]
        return {
            "tieWords": list(distinct),
            "ties": [places[end - count : end] for count, end in zip(counts, np.cumsum(counts).tolist(), strict=True)],
        }

    def _likeliest(self, rows: Ints) -> dict[str, Any]:
        if self.chances is None:
            return {}
        chances, colouring = self.chances[rows], self.colouring
        best = np.argsort(-chances, axis=1, kind="stable")[:, :LIKELIEST]
        pairs = zip(best.tolist(), np.take_along_axis(chances, best, axis=1).tolist(), strict=True)
        return {
            "chanceClasses": {
                int(code): (shown(spoken(colouring.classes[code])), colouring.colours[code]) for code in np.unique(best)
            },
            "chances": [list(zip(codes, map(percent, shares), strict=True)) for codes, shares in pairs],
        }


def _tie_words(tie: Mapping[str, Any], weighted: bool) -> str:
    """
    >>> _tie_words({"weight_out": 1250.0, "weight_in": 0.5, "relation": "pays"}, weighted=True)
    'pays · outgoing 1,250 · incoming 0.5'
    """
    words = [shown(tie.get("relation", ""), 60)]
    for key, name in ("weight", "weight" * weighted), ("weight_out", "outgoing"), ("weight_in", "incoming"):
        if name and (weight := tie.get(key)):
            words.append(name + f" {weight:{',.0f' if weight >= 100 else '.3g'}}" * weighted)
    return " · ".join(filter(None, words))
