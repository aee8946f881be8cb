"""Evidence that passes from labelled nodes to others, computed afresh for each fold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.progress import progress
from nodelabel.core.threads import side_by_side
from nodelabel.methods.auto.collective import collective_round, link_pattern, usual_logits
from nodelabel.methods.auto.evidence import PASSED_ALONG_EDGES, Belief, Evidence, Kind, rows_of
from nodelabel.methods.auto.forms import Form, direction, lift, log_lift, per_label, share_of_votes, standard
from nodelabel.methods.auto.holdout import Holdout, Seen
from nodelabel.methods.auto.ties import Ties, shared_contacts
from nodelabel.methods.auto.view import View

Stream = Iterator[tuple[str, Floats]]  # named matrices of (nodes, folds * classes)

SOURCES: dict[str, tuple[Form, Belief]] = {
    "vote": (share_of_votes, Belief(Kind.CONTACTS, 0.0)),
    "in-vote": (share_of_votes, Belief(Kind.SOURCES, 0.0)),
    "out-vote": (share_of_votes, Belief(Kind.TARGETS, 0.0)),
    "two hops": (lift, Belief(Kind.SHARED, 0.0)),
    "short walks": (per_label, Belief(Kind.NEARBY, 0.0)),
    "long walks": (log_lift, Belief(Kind.NEARBY, 0.5, may_be_negative=False)),
    "clamped walks": (log_lift, Belief(Kind.NEARBY, 0.2)),
    "harmonic": (log_lift, Belief(Kind.NEARBY, 1.5, may_be_negative=False)),
    "rows": (standard, Belief(Kind.SHARED, 0.1, 1.0, may_be_negative=False)),
    "cosine rows": (standard, Belief(Kind.SHARED, 0.3, may_be_negative=False)),
    "in-rows": (standard, Belief(Kind.SHARED, 0.0, may_be_negative=False)),
    "out-rows": (standard, Belief(Kind.SHARED, 0.0, may_be_negative=False)),
    "communities": (standard, Belief(Kind.COMMUNITY, 0.2, may_be_negative=False)),
    "landmarks": (standard, Belief(Kind.COMMUNITY, 0.55, may_be_negative=False)),
    "profile and contacts": (standard, Belief(Kind.PROFILE, 0.45, may_be_negative=False)),
    "attributes": (standard, Belief(Kind.ATTRIBUTES, 0.1, may_be_negative=False)),
    "attribute kernel": (standard, Belief(Kind.ATTRIBUTES, 0.3, 0.7, may_be_negative=False)),
    "contacts' attributes": (standard, Belief(Kind.ATTRIBUTES_NEARBY, 0.1)),
    "attributes nearby": (standard, Belief(Kind.ATTRIBUTES_NEARBY, 0.4, may_be_negative=False)),
    "topics": (standard, Belief(Kind.ATTRIBUTES_NEARBY, 0.3, may_be_negative=False)),
    "contacts' leanings": (direction, Belief(Kind.NEARBY, 0.15, 0.8)),
    "compatible contacts": (standard, Belief(Kind.COMPATIBLE, 0.1, may_be_negative=False)),
    "pattern of links": (standard, Belief(Kind.COMPATIBLE, 0.05, may_be_negative=False)),
    "centres of communities": (standard, Belief(Kind.COMMUNITY, 0.15, may_be_negative=False)),
    "centres of attributes": (standard, Belief(Kind.ATTRIBUTES, 0.2, may_be_negative=False)),
    "centres of attributes nearby": (standard, Belief(Kind.ATTRIBUTES_NEARBY, 0.3, may_be_negative=False)),
    "look-alikes in communities": (log_lift, Belief(Kind.COMMUNITY, 0.15, may_be_negative=False)),
    "look-alikes in attributes": (log_lift, Belief(Kind.ATTRIBUTES, 0.2, may_be_negative=False)),
    "look-alikes in topics": (log_lift, Belief(Kind.ATTRIBUTES_NEARBY, 0.3, may_be_negative=False)),
    "collective vote": (lift, Belief(Kind.NEARBY, 0.0)),
}
# The collective round starts from these. Fixed weights, since learned ones would carry hidden labels back in.
FIRST_GUESS = {"long walks": 2.4, "cosine rows": 0.6, "landmarks": 0.6, "attributes nearby": 2.0}
OWN_WEIGHT = 5.0  # of the view that starts the pattern of links, times its skill


def network_evidence(ties: Ties, views: list[View], holdout: Holdout) -> dict[str, Evidence]:
    """A hidden node takes its row from the fold that hides it, and an unlabelled node from all the labels."""
    labels, classes = holdout.labels, len(holdout.labels.classes)
    views = [view.tuned(labels) for view in views]
    far = ties.has_far_nodes(labels)
    raw: dict[str, Floats] = defaultdict(lambda: np.zeros((holdout.size, classes), np.float32))
    counts, cut_off = np.zeros((holdout.size, classes), np.float32), np.zeros(holdout.size, bool)

    def keep(stream: Stream, seen: Seen, served: list[Ints]) -> None:
        for name, values in stream:
            for fold, nodes in enumerate(served):
                raw[name][nodes] = seen.by_fold(values)[nodes, fold]

    with progress("Gathering evidence"):
        for seen, served in holdout.batches():
            for fold, nodes in enumerate(served):
                counts[nodes] = seen.counts[fold]
                cut_off[nodes] = ~ties.network.connected_to(seen.labels[fold].nodes)[nodes]
            streams = _with_guesses(ties, views, seen), _without_guesses(ties, views, seen, far)
            side_by_side(*(partial(keep, stream, seen, served) for stream in streams))
    in_use = np.flatnonzero(counts.any(axis=1))  # labels that are never hidden have no rows
    counts = counts[in_use]

    def shaped(name: str) -> Evidence:
        (form, belief), values = SOURCES[name], raw[name]
        values[in_use] = form(values[in_use], counts)
        if belief.kind in PASSED_ALONG_EDGES:
            values[cut_off] = 0
        return Evidence(belief, values[holdout.hidden.nodes], partial(rows_of, values))

    return {name: shaped(name) for name in SOURCES if name in raw}


def _with_guesses(ties: Ties, views: list[View], seen: Seen) -> Stream:
    guess = np.zeros_like(seen.by_fold(seen.one_hot)) + usual_logits(seen)
    for name, values in _first_round(ties, views, seen):
        if name in FIRST_GUESS:
            guess += FIRST_GUESS[name] * SOURCES[name][0](seen.by_fold(values), seen.counts)
        yield name, values
    yield from collective_round(ties, views, seen, guess)


def _first_round(ties: Ties, views: list[View], seen: Seen) -> Stream:
    yield from zip(("short walks", "long walks"), ties.walks(seen), strict=True)
    yield "cosine rows", shared_contacts(ties.both, ties.both, seen, cosine=True, closed=True)
    for view in views:
        if not view.starts_pattern:
            yield view.name, view.regressed(seen)
        if view.lookalikes:
            yield f"look-alikes in {view.name}", view.lookalikes.walks(seen)


def _without_guesses(ties: Ties, views: list[View], seen: Seen, far: bool) -> Stream:
    votes = ties.both @ seen.one_hot
    yield "vote", votes
    yield "two hops", ties.both @ (votes / ties.strength)
    yield "clamped walks", ties.clamped_walks(seen)
    if far:
        yield "harmonic", ties.harmonic(seen)
    yield "rows", shared_contacts(ties.both, ties.both, seen, cosine=False)
    if ties.outgoing and ties.incoming:
        yield "in-vote", ties.incoming @ seen.one_hot
        yield "out-vote", ties.outgoing @ seen.one_hot
        yield "in-rows", shared_contacts(ties.incoming, ties.outgoing, seen, cosine=True)
        yield "out-rows", shared_contacts(ties.outgoing, ties.incoming, seen, cosine=True)
    own = usual_logits(seen)
    for view in views:
        if view.starts_pattern:
            values, skill = view.regressed_with_skill(seen)
            yield view.name, values
            own = own + OWN_WEIGHT * skill * standard(seen.by_fold(values), seen.counts)
    yield "pattern of links", link_pattern(ties, seen, own)
