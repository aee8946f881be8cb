"""The accuracy tables of docs/logs.md: `python -m benchmarks.activity_accuracy enron|rare`."""

import argparse
from collections import defaultdict

import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit

import nodelabel as nl
from benchmarks.harness import SHARED
from nodelabel.dataset.load import load_labelled
from nodelabel.model.positives import personalised_pagerank
from nodelabel.validation.lift import alc_prime

TOP = 200


def enron(repeats: int, methods: str) -> None:
    folder = SHARED / "transactions" / "enron"
    for title, aliases in (("Aliases merged", folder / "aliases.csv"), ("Not merged", None)):
        data = folder / "transactions.csv.gz", folder / "labels.csv"
        found = nl.compare(*data, methods=methods, train_share=0.8, repeats=repeats, target="senior", aliases=aliases)
        print(f"\n{title}\n\n| Method | Error (s.d.) | AUC′ |\n|---|---|---|")
        for row in found.table.to_pylist():
            print(
                f"| {row['method']} | {row['error']:.3f} ({row['error_sd']:.2f}) | {row['auc_prime']:.3f} |", flush=True
            )


def rare(repeats: int, methods: str) -> None:
    """Half of the labels are known. The yardsticks need only the known positives."""
    folder = SHARED / "rare" / "reddit_banned"
    dataset, labels = load_labelled(folder / "edges.csv.gz", folder / "labels.csv", {})
    network, banned = dataset.network, labels.codes == labels.classes.index("banned")
    degree, ids = network.adjacency.degrees, np.array(network.ids.to_pylist())

    def ranked(known: object, **options: object) -> np.ndarray:
        result, scores = nl.rank(dataset, known, target="banned", **options), np.zeros(network.size)
        scores[result.nodes] = result.table["score"]
        return scores

    figures = defaultdict(list)
    for train, test in StratifiedShuffleSplit(repeats, train_size=0.5, random_state=0).split(ids, banned):
        known, positives = labels[np.sort(train)], labels.nodes[train[banned[train]]]
        visits = personalised_pagerank(network, positives)
        scores = {"Degree, high first": degree, "Degree, low first": -degree, "Personalised PageRank": visits}
        scores["Personalised PageRank over degree"] = visits / np.maximum(degree, 1)
        for method in methods.split(","):
            scores[f"`rank --method {method}`"] = ranked(known, method=method)
            scores[f"`rank --method {method}`, positives alone"] = ranked(ids[positives].tolist(), method=method)
        scores["`rank --attributes features.npz`"] = ranked(known, attributes=folder / "features.npz")
        for name, values in scores.items():
            figures[name].append([alc_prime(values[labels.nodes[test]], banned[test], k) for k in (None, TOP)])
    print(f"| Ranking | AUC′ (s.e.) | ALC′ at k = {TOP} (s.e.) |\n|---|---|---|")
    for name, rows in figures.items():
        means, errors = np.mean(rows, axis=0), np.std(rows, axis=0, ddof=1) / np.sqrt(repeats)
        print(f"| {name} |", *(f"{mean:.3f} ({error:.3f}) |" for mean, error in zip(means, errors, strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["enron", "rare"])
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--methods")
    chosen = parser.parse_args()
    if chosen.table == "enron":
        enron(chosen.repeats or 25, chosen.methods or "talk,auto")
    else:
        rare(chosen.repeats or 10, chosen.methods or "auto")
