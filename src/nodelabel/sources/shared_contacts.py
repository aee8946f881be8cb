"""Ridge regression on adjacency rows, for classes whose members have the same contacts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import counted
from nodelabel.core.graph import Graph
from nodelabel.heads.table import Basis, Regime
from nodelabel.sources.budget import is_large
from nodelabel.sources.contacts import SHARED
from nodelabel.sources.source import Case, Source, Spread
from nodelabel.sources.tallies import tallied
from nodelabel.sources.ties import Ties, as_column
from nodelabel.sources.visible import Visible

STEPS = 8
ROWS = Spread("rows", SHARED, 0.1, 1.0, regimes={Regime.SHARED_CONTACTS: 0.3})
COSINE_ROWS = Spread(
    "cosine rows", SHARED, 0.3, regimes={Regime.HOMOPHILY: 0.4, Regime.SHARED_CONTACTS: 0.4}, first_guess=0.6
)
IN_ROWS = Spread("in-rows", SHARED, regimes={Regime.SHARED_CONTACTS: 0.3})
OUT_ROWS = Spread("out-rows", SHARED, regimes={Regime.SHARED_CONTACTS: 0.2})


class SharedContacts(Source):
    def spread(self, graph: Graph, visible: Visible) -> Iterator[tuple[Spread, Floats]]:
        ties = Ties.of(graph)
        regressed = partial(regressed_on_rows, visible=visible, steps=STEPS // 2 if is_large(graph) else STEPS)
        yield COSINE_ROWS, regressed(ties.both, ties.both, cosine=True, closed=True)
        if not is_large(graph):
            yield ROWS, regressed(ties.both, ties.both, cosine=False)
        if ties.outgoing and ties.incoming:
            yield IN_ROWS, regressed(ties.incoming, ties.outgoing, cosine=True)
            yield OUT_ROWS, regressed(ties.outgoing, ties.incoming, cosine=True)

    def cite(self, case: Case) -> pa.Array | None:
        def sentence(agreeing: int, name: str, labelled: int, _: int) -> str:
            share = f"{agreeing:,} of them " * (agreeing < labelled)
            return f"its contacts have {counted(labelled, 'links')} to labelled nodes, {share}{name}"

        adjacency = case.task.graph.network.adjacency
        return tallied(case, [adjacency] * 2, sentence) if case.topic.basis is Basis.LABELS_IN_REACH else None


def regressed_on_rows(
    rows: Adjacency, columns: Adjacency, visible: Visible, *, steps: int, cosine: bool, closed: bool = False
) -> Floats:
    """Solved in its dual. `columns` is the transpose of `rows`.

    With `cosine`, rows have length 1 and popular contacts count for less. With `closed`, a node is its own contact.
    """
    rarity: Floats = (np.maximum(columns.degrees, 1) + 2.0) ** -0.5 if cosine else np.ones(rows.size)
    squares = rows.squared() @ rarity + closed * rarity + 1e-9
    scale, rarity = as_column((squares if cosine else np.full(rows.size, squares.mean())) ** -0.5), as_column(rarity)

    # Only labelled nodes have dual weights, so the steps need only their rows.
    known, everyone = visible.nodes, np.arange(rows.size)
    from_known, to_known = columns.among(everyone, known), rows.among(known, everyone)

    def similarity(dual: Floats, matrix: Adjacency = to_known, nodes: Ints = known) -> Floats:
        dual = dual * scale[known]
        primal = from_known @ dual
        if closed:
            primal[known] += dual
        primal *= rarity
        image = matrix @ primal
        if closed:
            image += primal[nodes]
        image *= scale[nodes]
        return image

    dual = next(islice(visible.kernel_ridge(similarity, 0.7 if cosine else 1.0), steps - 1, None))
    return similarity(dual, rows, everyone)
