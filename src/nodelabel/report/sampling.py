"""Which part of a large network to draw."""

from collections import deque

import numpy as np

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Ints

DRAWN_WHOLE, SAMPLE_SIZE = 3000, 2000
SEEDS, BRANCHING = 25, 8


def sample_nodes(adjacency: Adjacency, focus: Ints | None = None) -> Ints:
    """All the nodes of a small network, in increasing order; of a large one, patches that keep their edges.

    Nodes drawn at random from a large network are hardly ever linked. So each patch grows outwards from one node:
    from each of `focus`, then from random ones.
    """
    if adjacency.size <= DRAWN_WHOLE:
        return np.arange(adjacency.size)
    rng = np.random.default_rng(0)
    first = [] if focus is None else focus[: SAMPLE_SIZE // 4].tolist()
    linked = np.flatnonzero(adjacency.degrees)
    others = rng.choice(linked, min(len(linked), SAMPLE_SIZE), replace=False).tolist()
    patch_size = SAMPLE_SIZE // max(len(first), SEEDS)
    chosen = set(first)
    for seed in [*first, *others] or range(SAMPLE_SIZE):
        if len(chosen) >= SAMPLE_SIZE:
            break
        chosen.add(seed)
        full, queue = min(len(chosen) + patch_size - 1, SAMPLE_SIZE), deque([seed])
        while queue and len(chosen) < full:
            contacts = adjacency.row(queue.popleft())[0]
            picked = rng.choice(contacts, min(len(contacts), BRANCHING), replace=False).tolist()
            new = [node for node in picked if node not in chosen][: full - len(chosen)]
            chosen.update(new)
            queue.extend(new)
    return np.array(sorted(chosen))


def some_of(values: Ints, most: int) -> Ints:
    """At most so many, drawn at random and kept in order."""
    if len(values) <= most:
        return values
    return values[np.sort(np.random.default_rng(0).choice(len(values), most, replace=False))]
