"""The votes of a node's labelled neighbours."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa

from nodelabel.core.arrays import Floats
from nodelabel.core.graph import Graph
from nodelabel.core.wording import tally
from nodelabel.heads.table import Basis, Topic
from nodelabel.sources.forms import lift, share_of_votes, total
from nodelabel.sources.source import Case, Source, Spread
from nodelabel.sources.tallies import tallied
from nodelabel.sources.ties import Ties
from nodelabel.sources.visible import Visible


def leaning(name: str, subject: str) -> Topic:
    contrary = f"{subject} lean away from {{}}, as is usual for that class"
    return Topic(name, Basis.LABELS_IN_REACH, f"{subject} lean {{}}", contrary)


CONTACTS = leaning("labels of contacts", "its contacts")
SOURCES = leaning("nodes that link to it", "nodes that link to it")
TARGETS = leaning("nodes that it links to", "nodes that it links to")
SHARED = leaning("shared contacts", "nodes with the same contacts")
VOTE = Spread("vote", CONTACTS, signed=True, form=share_of_votes)
IN_VOTE = Spread("in-vote", SOURCES, signed=True, form=share_of_votes)
OUT_VOTE = Spread("out-vote", TARGETS, signed=True, form=share_of_votes)
TWO_HOPS = Spread("two hops", SHARED, signed=True, form=lift)


class Contacts(Source):
    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread | str, Floats]]:
        ties = Ties.of(graph)
        votes = ties.both @ visible.mass
        yield VOTE, votes
        yield "labelled contacts", total(visible.by_fold(votes))
        yield TWO_HOPS, ties.both @ (votes / ties.strength)
        if ties.outgoing and ties.incoming:
            yield IN_VOTE, ties.incoming @ visible.mass
            yield OUT_VOTE, ties.outgoing @ visible.mass

    def cite(self, case: Case) -> pa.Array | None:
        """Whatever carried the labels to a node, the count among its contacts is what a person would check first."""
        network = case.task.graph.network
        if case.topic.basis is not Basis.LABELS_IN_REACH or case.topic is SHARED:
            return None
        sides = {SOURCES: (network.incoming, "incoming contact"), TARGETS: (network.outgoing, "outgoing contact")}
        side, noun = sides.get(case.topic, (network.adjacency, "contact"))
        return tallied(case, [side or network.adjacency], lambda count, name, total, _: tally(count, total, name, noun))
