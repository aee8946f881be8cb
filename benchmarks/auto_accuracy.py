"""How `auto` does with attributes, on other networks, and at finding wrong labels and choosing new ones.

Run as `python -m benchmarks.auto_accuracy [STUDY ...]`, with any of: attributes, tables, elsewhere, audit, suggest,
intervals, calibration and latent. It prints Markdown.
"""

import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import issparse, load_npz
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import nodelabel as nl
from benchmarks.harness import SHARED
from nodelabel.dataset.load import load_labelled
from nodelabel.validation.estimate import wilson_interval

PUBLISHED_GCN = {"cora": 82.6, "tolokers": 83.6, "chameleon_filtered": 46.3}
FOR_ADVICE = ("cora", "polblogs", "email_eu_core", "fb100_amherst41_year", "lastfm_asia", "airports_usa", "yeast")


def graph(name: str, **options) -> tuple[nl.Dataset, nl.Labels]:
    folder = SHARED / "graphs" / name
    options["directed"] = "Directed: yes" in (folder / "SOURCE.md").read_text()
    return load_labelled(folder / "edges.csv.gz", folder / "labels.csv", options)


def split(truth: nl.Labels, size: int, seed: int) -> tuple[nl.Labels, nl.Labels]:
    order = np.random.default_rng(seed).permutation(len(truth))
    return truth[np.sort(order[:size])], truth[order[size:]]


def probabilities(result, test: nl.Labels) -> np.ndarray:
    return result.probabilities[np.searchsorted(result.nodes, test.nodes)]


def accuracy(result, test: nl.Labels) -> float:
    return 100 * np.mean(probabilities(result, test).argmax(axis=1) == test.codes)


def standing(runs: list[dict[str, float]]) -> dict:
    """The mean accuracy of `auto`, and its lead over the peer with the best mean."""
    means = pd.DataFrame(runs).mean()
    ours = means.pop("auto")
    return {"auto": ours, "Best peer": means.idxmax(), "Lead": ours - means.max()}


def attributes() -> Iterator[dict]:
    for name, published in PUBLISHED_GCN.items():
        dataset, truth = graph(name, attributes=SHARED / "graphs" / name / "features.npz")
        parts = pd.read_csv(SHARED / "graphs" / name / "split.csv", dtype=str).set_index("node").iloc[:, 0]
        part = parts.reindex(dataset.network.ids.take(truth.nodes).to_pylist()).to_numpy()
        row, test = {"Network": name, "GCN": published}, truth[part == "test"]
        for title, used in (("Training labels", ["train"]), ("With validation labels", ["train", "val"])):
            scores = []
            for seed in range(5):
                start = time.process_time()
                result = nl.predict(replace(dataset), truth[np.isin(part, used)], seed=seed)
                row["CPU seconds"] = time.process_time() - start
                is_binary = len(truth.classes) == 2
                scores.append(
                    100 * roc_auc_score(test.codes, probabilities(result, test)[:, 1])
                    if is_binary
                    else accuracy(result, test)
                )
            row[title] = np.mean(scores)
        yield row


def _attribute_sets() -> Iterator[tuple[str, nl.Dataset, nl.Labels, object]]:
    articles = pd.read_json(SHARED / "news" / "bbc" / "articles.jsonl.gz", lines=True).drop_duplicates("text")
    for title, (values, classes) in {
        "digits": load_digits(return_X_y=True),
        "breast cancer": load_breast_cancer(return_X_y=True),
        "BBC word counts": (CountVectorizer(min_df=3).fit_transform(articles["text"]), articles["tags"].astype(str)),
    }.items():
        links = nx.to_scipy_sparse_array(nx.gnm_random_graph(len(classes), 4 * len(classes), seed=0))
        yield f"{title}, random edges", *load_labelled(links, list(classes), {"attributes": values}), values
    for name in ("actor", "wisconsin", "chameleon_filtered", "cora", "twitch_de"):
        path = SHARED / "graphs" / name / "features.npz"
        yield name, *graph(name, attributes=path), load_npz(path)


def tables() -> Iterator[dict]:
    """Beside ordinary classifiers that see the attributes alone. Random edges can only mislead `auto`."""
    peers = {
        "logistic": LogisticRegression(C=10, max_iter=300),
        "SVM": SVC(C=10),
        "forest": RandomForestClassifier(random_state=0, n_jobs=-1),
    }
    for name, dataset, truth, values in _attribute_sets():
        rows = np.array(dataset.network.ids.to_pylist(), int)
        values, row = (TfidfTransformer().fit_transform(values) if issparse(values) else scale(values))[rows], {}
        for share in (0.5, 0.05):
            runs = []
            for seed in range(2 if share * len(truth) > 400 else 8):
                known, test = split(truth, int(share * len(truth)), seed)
                fitted = {peer: model.fit(values[known.nodes], known.codes) for peer, model in peers.items()}
                runs.append({peer: 100 * model.score(values[test.nodes], test.codes) for peer, model in fitted.items()})
                runs[-1]["auto"] = accuracy(nl.predict(dataset, known), test)
            row |= {f"{share:.0%}: {title}": value for title, value in standing(runs).items()}
        yield {"Attributes": name} | row


def _other_networks() -> Iterator[tuple[str, nl.Dataset, nl.Labels]]:
    school = SHARED / "transactions" / "highschool2013"
    pupils = pd.read_csv(school / "labels.csv", dtype=str).query("gender != 'Unknown'")
    yield "karate club", *load_labelled(nx.karate_club_graph(), None, {"label_column": "club"})
    yield "political books", *load_labelled(SHARED / "formats" / "polbooks.gml", None, {"label_column": "value"})
    yield (
        "high school, gender",
        *load_labelled(school / "transactions.csv.gz", pupils, {"label_column": "gender", "directed": False}),
    )
    yield (
        "Reddit, banned",
        *load_labelled(*(SHARED / "rare" / "reddit_banned" / name for name in ("edges.csv.gz", "labels.csv")), {}),
    )
    for title, load in (("digits", load_digits), ("wines", load_wine)):
        values, classes = load(return_X_y=True)
        nearest = kneighbors_graph(scale(values), 10)
        yield f"{title}, 10 nearest neighbours", *load_labelled(nearest.maximum(nearest.T), classes, {})
    for title, options in {
        "alike": {"classes": 8, "homophily": 0.45},
        "unlike": {"classes": 3, "homophily": 0.05},
        "100 classes": {"classes": 100, "homophily": 0.5},
        "directed, weighted": {"classes": [0.6, 0.3, 0.1], "directed": True, "weighted": True, "homophily": 0.6},
        "grid": {"classes": 6, "shape": "grid"},
    }.items():
        made = nl.simulate.network(4000, 24_000, seed=11, **options)
        yield f"simulated: {title}", nl.Dataset(made.network), made.truth


def _peers(dataset: nl.Dataset, known: nl.Labels) -> dict[str, np.ndarray]:
    from scipy.sparse import csr_matrix
    from sknetwork.classification import DiffusionClassifier, PageRankClassifier

    matrix, seeds = csr_matrix(dataset.network.adjacency.to_scipy()), known.per_node(dataset.network.size)
    if dataset.records:
        matrix = matrix.log1p()
    labelled, ties = nx.from_scipy_sparse_array(matrix), (matrix > 0).astype(float)
    nx.set_node_attributes(labelled, dict(zip(known.nodes.tolist(), known.codes.tolist(), strict=True)), "label")
    votes = matrix @ known.one_hot(len(seeds))
    return {
        "SciPy vote": np.where(votes.any(axis=1), votes.argmax(axis=1), -1),
        "networkx harmonic": np.array(nx.node_classification.harmonic_function(labelled)),
        "networkx consistency": np.array(nx.node_classification.local_and_global_consistency(labelled)),
        "scikit-network diffusion": DiffusionClassifier().fit_predict(matrix, seeds),
        "scikit-network PageRank": PageRankClassifier().fit_predict(matrix, seeds),
        "scikit-learn LINK": LogisticRegression(max_iter=300).fit(ties[known.nodes], known.codes).predict(ties),
    }


def elsewhere() -> Iterator[dict]:
    for name, dataset, truth in _other_networks():
        for share in (0.5, 0.05):
            if share < 0.5 and share * len(truth) < 20:
                continue
            runs = []
            for seed in range(20 if len(truth) < 400 else 2):
                known, test = split(truth, int(share * len(truth)), seed)
                found = {
                    peer: np.where(codes < 0, known.counts.argmax(), codes)
                    for peer, codes in _peers(dataset, known).items()
                }
                runs.append({peer: 100 * np.mean(codes[test.nodes] == test.codes) for peer, codes in found.items()})
                runs[-1]["auto"] = accuracy(nl.predict(dataset, known), test)
            yield {"Network": name, "Labelled": f"{share:.0%}"} | standing(runs)


def audit() -> Iterator[dict]:
    for name in FOR_ADVICE:
        (dataset, truth), found = graph(name), []
        for seed in range(3):
            rng, codes = np.random.default_rng(seed), truth.codes.copy()
            flipped = rng.permutation(len(truth))[: len(truth) // 20]
            codes[flipped] = (codes[flipped] + rng.integers(1, len(truth.classes), len(flipped))) % len(truth.classes)
            top = nl.predict(dataset, replace(truth, codes=codes)).audit().table["node"][: len(truth) // 10]
            found.append(100 * np.isin(truth.nodes[flipped], dataset.network.index_of(top)).mean())
        yield {"Network": name, "Flipped labels found, %": np.mean(found)}


def suggest(repeats: int = 8) -> Iterator[dict]:
    """From 50 labels, add 50 in two rounds. Both ways are scored on the nodes that neither labelled."""
    for name in FOR_ADVICE:
        (dataset, truth), runs = graph(name), []
        for seed in range(repeats):
            known, _ = split(truth, 50, seed)
            at_random, _ = split(truth, 100, seed)
            for _ in range(2):
                listed = dataset.network.index_of(nl.predict(dataset, known).suggest(100).table["node"])
                known = truth[np.isin(truth.nodes, [*known.nodes, *listed[np.isin(listed, truth.nodes)][:25]])]
            test = truth[~np.isin(truth.nodes, [*known.nodes, *at_random.nodes])]
            runs.append([accuracy(nl.predict(dataset, labels), test) for labels in (known, at_random)])
        suggested, random = np.mean(runs, axis=0)
        yield {"Network": name, "Suggested": suggested, "Random": random, "Gain": suggested - random}


def intervals() -> Iterator[dict]:
    """How often the 95% interval holds the accuracy on the other nodes, from 40 or 120 labels."""
    networks = [graph(name) for name in FOR_ADVICE]
    for method in ("auto", "harmonic", "vote", "link"):
        held = []
        for (dataset, truth), seed in product(networks, range(20)):
            known, test = split(truth, (40, 120)[seed % 2], seed)
            result = nl.predict(dataset, known, method=method)
            if result.estimated_accuracy is not None:
                both = result.summary["accuracy_interval"], wilson_interval(result.estimated_accuracy, len(known))
                held.append([low <= accuracy(result, test) / 100 <= high for low, high in both])
        ours, plain = 100 * np.mean(held, axis=0)
        yield {"Method": method, "Runs": len(held), "Held, %": ours, "Held by Wilson's alone, %": plain}


def calibration() -> Iterator[dict]:
    """With 5% of the labels. Errors that cancel between splits come from the luck of the sample."""
    for name in FOR_ADVICE:
        (dataset, truth), gaps = graph(name), []
        for seed in range(24):
            known, test = split(truth, len(truth) // 20, seed)
            present = np.flatnonzero(known.counts)
            known = nl.Labels(known.nodes, present.searchsorted(known.codes), tuple(np.take(truth.classes, present)))
            shares = probabilities(nl.predict(dataset, known), test)
            confidence, right = shares.max(axis=1), present[shares.argmax(axis=1)] == test.codes
            gaps.append(
                [100 * np.mean((confidence - right)[rows]) for rows in np.array_split(confidence.argsort(), 10)]
            )
        each, together = np.abs(gaps).mean(), np.abs(np.mean(gaps, axis=0)).mean()
        yield {"Network": name, "Labels": len(known), "Error of one split": each, "Of all together": together}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    studies = {
        study.__name__: study for study in (attributes, tables, elsewhere, audit, suggest, intervals, calibration)
    }
    for name in sys.argv[1:] or studies:
        print(pd.DataFrame(studies[name]()).to_markdown(index=False, floatfmt=".1f"), end="\n\n", flush=True)
