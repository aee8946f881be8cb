"""The kinds of evidence that did most for an answer, in words."""

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.methods.auto.combiner import Combiner
from nodelabel.methods.auto.evidence import PASSED_ALONG_EDGES, Kind
from nodelabel.methods.neighbours import agreeing_neighbours
from nodelabel.methods.wording import phrase, spoken, tally

DRIVER_COLUMNS = 4  # the class, the two leading kinds, and the most telling trait
NOTHING = -1
SECOND_WORTH_NAMING = 0.25  # as a share of the first
_KINDS = list(Kind)
# What to say where like goes with like, and where the network works the other way.
_WORDS = {
    Kind.CONTACTS: ("its contacts lean {}", "its contacts lean away from {}, as is usual for that class"),
    Kind.SOURCES: (
        "nodes that link to it lean {}",
        "nodes that link to it lean away from {}, as is usual for that class",
    ),
    Kind.TARGETS: (
        "nodes that it links to lean {}",
        "nodes that it links to lean away from {}, as is usual for that class",
    ),
    Kind.NEARBY: ("labels a few steps away lean {}", "labels nearby lean away from {}, as is usual for that class"),
    Kind.SHARED: ("shares contacts with nodes that are {}", "shares few contacts with nodes that are {}"),
    Kind.COMPATIBLE: ("its contacts are of the classes that {} nodes link to",) * 2,
    Kind.COMMUNITY: ("its community leans {}", "its community leans away from {}, as is usual for that class"),
    Kind.ATTRIBUTES: ("its attributes are typical of {}", "its attributes point to {}"),
    Kind.ATTRIBUTES_NEARBY: ("attributes around it are typical of {}", "attributes around it point to {}"),
    Kind.PROFILE: ("its profile is typical of {}",) * 2,
    Kind.MIX: ("its mix of contacts is typical of {}",) * 2,
    Kind.CLASS_SIZES: ("nothing else speaks for it, but {} is common",) * 2,
}


def find_drivers(combiner: Combiner, nodes: Ints, terms: dict[Kind, Floats], logits: Floats, codes: Ints) -> Ints:
    """(nodes, DRIVER_COLUMNS), by what each kind adds to the margin of `codes` over the best other class."""
    rows = np.arange(len(codes))
    others = logits.copy()
    others[rows, codes] = -np.inf
    rivals = others.argmax(axis=1)
    margins = np.zeros((len(codes), len(_KINDS)))
    for kind, term in terms.items():
        margins[:, _KINDS.index(kind)] = term[rows, codes] - term[rows, rivals]
    margins[:, _KINDS.index(Kind.CLASS_SIZES)] = 1e-4  # named only when nothing else is
    first = margins.argmax(axis=1)
    largest, margins[rows, first] = margins[rows, first], -np.inf
    margins[:, _KINDS.index(Kind.CLASS_SIZES)] = -np.inf
    second = np.where(margins.max(axis=1) >= SECOND_WORTH_NAMING * largest, margins.argmax(axis=1), NOTHING)
    trait = np.full(len(codes), NOTHING)
    for leading in (second, first):  # the first kind's trait wins
        for kind, traits in combiner.traits.items():
            driven = leading == _KINDS.index(kind)
            trait[driven] = traits.most_telling(nodes[driven], codes[driven])
    return np.column_stack([codes, first, second, trait])


def word_reasons(network: Network, labels: Labels, combiner: Combiner, nodes: Ints, drivers: Ints) -> pa.Array:
    codes, first, second, trait = drivers.T
    known = labels.per_node(network.size)
    agreeing, total = agreeing_neighbours(network.adjacency, known, len(labels.classes), nodes, codes)
    contrary = {kind: combiner.is_contrary(kind) for kind in Kind}
    # A count that a person can check stands in for the vaguer words, where it tells the same story.
    is_local = np.array([kind in PASSED_ALONG_EDGES and not contrary[kind] for kind in _KINDS])
    counted = is_local[first] & (2 * agreeing > total)
    second = np.where(counted & is_local[second], NOTHING, second)

    def sentence(code: int, first: int, second: int, trait: int, agreeing: int, total: int, reached: int) -> str:
        name = spoken(labels.classes[code])
        kinds = [_KINDS[index] for index in (first, second) if index != NOTHING]
        parts = [_WORDS[kind][contrary[kind]].format(name) for kind in kinds]
        if trait != NOTHING:
            place = [kind in combiner.traits for kind in kinds].index(True)
            named = combiner.traits[kinds[place]].phrase(trait)
            # One attribute is only an example, since many may share in the answer.
            parts[place] = f"{parts[place]} ({named})" if kinds[place] == Kind.ATTRIBUTES else named
        if total:
            parts[0] = tally(agreeing, total, name)
        return "; ".join(parts if reached else ["no path leads to a labelled node", *parts])

    reached = network.connected_to(labels.nodes)[nodes].astype(np.int64)
    return phrase(sentence, codes, first, second, trait, agreeing * counted, total * counted, reached)
