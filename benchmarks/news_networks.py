"""Tables 2 to 4 of Ali et al., and their comparison of methods, on BBC and AllSides articles.

    python -m benchmarks.news_networks [FOLDER]

The stores stay in FOLDER, so that the name model runs once.
"""

import random
import sys
from pathlib import Path

import nodelabel as nl
from benchmarks.harness import INPUTS, SHARED
from nodelabel.datasets.rebuild import LABELLING_TOPICS

FIVE = ",".join(LABELLING_TOPICS["allsides"])
NETWORKS = [
    ("BBC, the paper's settings", "bbc", {"preset": "paper"}),
    ("BBC", "bbc", {}),
    ("BBC, disjoint", "bbc", {"disjoint_labels": True}),
    ("AllSides", "allsides_2019_2020", {"topics": FIVE}),
    ("AllSides, disjoint", "allsides_2019_2020", {"topics": FIVE, "disjoint_labels": True}),
]


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for title, corpus, settings in NETWORKS:
        store = folder / f"{corpus}.db"
        if not store.exists():
            nl.news.add(SHARED / "news" / corpus / "articles.jsonl.gz", store)
        network = nl.news.network(store, **settings)
        print(f"\n## {title}\n{network}")
        for topic in network.summary["classes"]:
            people = [row["node"] for row in network.labels.to_pylist() if row["label"] == topic]
            print(f"{topic}: {', '.join(random.Random(0).sample(people, min(5, len(people))))}")
        if len(network.summary["classes"]) > 1:
            for row in nl.describe(network.edges, network.labels).table.to_pylist():
                print(row)
            rows = nl.compare(network.edges, network.labels, methods="paper", one_vs_rest=True).table.to_pylist()
            errors: dict[str, list[float]] = {}
            for row in rows:
                if row["task"] in network.summary["classes"]:
                    errors.setdefault(row["method"], []).append(row["error"])
            print({method: round(100 * sum(each) / len(each), 1) for method, each in errors.items()})
            [auto] = nl.compare(network.edges, network.labels, methods="auto").table.to_pylist()
            print(f"auto, all topics at once: {auto['error']:.1%}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else INPUTS)
