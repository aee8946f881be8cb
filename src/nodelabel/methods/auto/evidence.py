"""One kind of evidence for each class, and what to expect of it before any label is seen."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from nodelabel.core.arrays import Floats, Ints


class Kind(StrEnum):
    """The groups in which evidence is explained to the user."""

    CONTACTS = "labels of contacts"
    SOURCES = "nodes that link to it"
    TARGETS = "nodes that it links to"
    NEARBY = "labels nearby"
    SHARED = "shared contacts"
    COMPATIBLE = "likely classes of contacts"
    COMMUNITY = "community"
    PROFILE = "own profile"
    ATTRIBUTES = "attributes"
    ATTRIBUTES_NEARBY = "attributes nearby"
    MIX = "mix of contacts and profile"
    CLASS_SIZES = "class sizes"


PASSED_ALONG_EDGES = (
    Kind.CONTACTS,
    Kind.SOURCES,
    Kind.TARGETS,
    Kind.NEARBY,
    Kind.SHARED,
    Kind.COMPATIBLE,
    Kind.COMMUNITY,
)


@dataclass(frozen=True)
class Belief:
    """A Gaussian prior on a weight."""

    kind: Kind
    mean: float
    spread: float = 0.5
    may_be_negative: bool = True


@dataclass(frozen=True)
class Evidence:
    """Log-odds up to a weight, as (nodes, classes). No node's row has seen that node's own label."""

    belief: Belief
    hidden: Floats  # for the hidden labels
    at: Callable[[Ints], Floats]  # for unlabelled nodes


def rows_of(values: Floats, nodes: Ints) -> Floats:
    return values.take(nodes, axis=0)
