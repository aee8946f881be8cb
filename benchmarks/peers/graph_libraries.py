"""networkx or scikit-network, with its own reader: `python graph_libraries.py LIBRARY METHOD EDGES LABELS OUT`."""

import csv
import sys
from pathlib import Path


def with_networkx(method: str, edges: str, known: dict[str, str]) -> dict[str, str]:
    import networkx as nx

    with Path(edges).open("rb") as file:
        next(file)
        graph = nx.read_weighted_edgelist(file, delimiter=",")
    if method == "harmonic":
        nx.set_node_attributes(graph, known, "label")
        return dict(zip(graph, nx.node_classification.harmonic_function(graph), strict=True))
    found = {}
    for node in graph.nodes - known.keys():
        votes = {"": 0.0}
        for other, edge in graph[node].items():
            if other in known:
                votes[known[other]] = votes.get(known[other], 0) + edge["weight"]
        found[node] = max(votes, key=votes.get)
    return found


def with_sknetwork(method: str, edges: str, known: dict[str, str]) -> dict[str, str]:
    import numpy as np
    from sknetwork.classification import DiffusionClassifier
    from sknetwork.data import from_csv

    rows = Path(edges).with_suffix(".headless.csv")  # its reader takes no header
    graph, classes = from_csv(str(rows), delimiter=",", data_structure="edge_list"), sorted(set(known.values()))
    seeds = np.array([classes.index(known[name]) if name in known else -1 for name in graph.names])
    codes = DiffusionClassifier(n_iter=1 if method == "vote" else 10).fit_predict(graph.adjacency, seeds)
    return {name: classes[code] for name, code in zip(graph.names, codes, strict=True)}


if __name__ == "__main__":
    library, method, edges, labels, out = sys.argv[1:]
    with Path(labels).open() as file:
        known = dict(list(csv.reader(file))[1:])
    found = {"networkx": with_networkx, "scikit-network": with_sknetwork}[library](method, edges, known)
    with Path(out).open("w", newline="") as file:
        csv.writer(file).writerows([("node", "label"), *(row for row in found.items() if row[0] not in known)])
