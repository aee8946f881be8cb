"""Telling positives that were found by following leads from ones that are a fair sample."""

from nodelabel.core.arrays import Ints
from nodelabel.core.labels import Labels
from nodelabel.core.network import Network
from nodelabel.validation.support import sampled_nearness, shift

LINKED = 0.9  # of the positives


def found_through_one_another(network: Network, known: Labels, unlabelled: Ints) -> bool:
    """Whether nearly every positive, of code 1, touches another.

    A large fair sample of a close-knit class looks the same, and is taken for the same, to be safe. Only labelled
    negatives can clear it: in a fair sample, positives lie no nearer to the labels than any other node does.
    """
    links, positives = network.adjacency, known.nodes[known.codes == 1]
    if (links.among(positives).degrees > 0).mean() < LINKED:
        return False
    ours, theirs = (sampled_nearness(links, known.nodes, nodes) for nodes in (positives, unlabelled))
    return len(positives) == len(known) or shift(ours, theirs) > 0
