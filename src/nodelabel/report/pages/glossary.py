"""The methods and protocols of a comparison, for a reader who has only the page."""

from collections.abc import Collection, Sequence

import pyarrow as pa

from nodelabel.report.table import Table

_PROTOCOLS = {
    "transductive": "had the whole network and the training labels, and predicted the hidden labels",
    "inductive": "learned without the test nodes and their edges, and predicted them once they were added",
    "online": "predicted the test nodes in random order, and was then told each true label",
}
# A method's name is its family, and after a hyphen its variant.
_FAMILIES = {
    "auto": "Learns from the known labels how to weigh many kinds of evidence",
    "vote": "Takes the commonest class, or the mean, among a node's labelled contacts",
    "harmonic": "Goes by the label that a random walk from the node meets first",
    "spreading": "Lets labels spread along the edges, and fade with distance",
    "poisson": "Treats the labels as sources and sinks of a current through the network",
    "link": "Fits a logistic regression on who a node's contacts are",
    "wta": "Takes the nearest label along a depth-first tour",
    "cwta": "Lets a committee vote, each member taking the nearest label along a depth-first tour",
    "gpa": "Trains a perceptron on the distances",
    "shazoo": "Takes the class of the nearest label or decided fork",
    "activity": "Classifies how each node sends and receives",
    "latent": "Classifies each node's position in a space where linked nodes lie close",
}
_VARIANTS = {
    "mst": " in the spanning tree of greatest weight",
    "nwst": " in a uniformly random spanning tree",
    "rwst": " in a random spanning tree that favours heavy edges",
    "dfst": " in a random depth-first spanning tree",
    "spst": " in a spanning tree of shortest paths",
    "unweighted": ", ignoring weights",
    "logistic": ", by logistic regression",
    "tree": ", with one decision tree",
    "forest": ", with a random forest",
    "boosting": ", with boosted trees",
    "svm": ", with a support vector machine",
    "lda": ", by linear discriminant analysis",
}


def protocol_words(protocol: str) -> str:
    if protocol == "forward":
        return (
            "Each repeat is one period. A method learned from the labels before it, and for each label it could use "
            "only the records up to that label's time."
        )
    return (
        f"Under the {protocol} protocol, each method {_PROTOCOLS[protocol]}. "
        "Each repeat splits the known labels into training and test, in the same way for all methods."
    )


def methods_table(methods: Sequence[str], built_in: Collection[str]) -> Table:
    words = [method_words(name) if name in built_in else "A method that the user supplied." for name in methods]
    return Table.of("The methods", "", pa.table({"method": methods, "what_it_does": words}))


def method_words(name: str) -> str:
    """
    >>> method_words("gpa-spst")
    'Trains a perceptron on the distances in a spanning tree of shortest paths.'
    """
    family, _, variant = name.partition("-")
    return f"{_FAMILIES.get(family, 'A built-in method, under a name that the user gave')}{_VARIANTS.get(variant, '')}."
