"""The tables of docs/latent.md. Run with `python -m benchmarks.latent_accuracy [talk] [optimisers] [mds]`."""

import sys
import time

import nodelabel as nl
from benchmarks.harness import SHARED
from benchmarks.held_out_links import HeldOutLinks
from nodelabel.graph.latent.likelihood import exact_loss
from nodelabel.graph.latent.model import Settings
from nodelabel.graph.latent.space import fit_space
from nodelabel.methods.latent import Latent

NETWORKS = ("addhealth_1", "ukfaculty", "football", "addhealth_9", "email_eu_core", "polblogs", "imdb_all", "cora")
VARIANTS = {"MDS": {"model": "mds"}, "Model": {}, "Effects": {"effects": True}, "Poisson": {"model": "poisson"}}


def show(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def accuracies(name: str, methods: dict[str, object], share: float, repeats: int) -> dict[str, tuple[float, float]]:
    """Inductive accuracy and its standard error, by method."""
    files = (SHARED / "graphs" / name / file for file in ("edges.csv.gz", "labels.csv"))
    result = nl.compare(*files, methods=methods, protocol="inductive", train_share=share, repeats=repeats)
    return {row["method"]: (1 - row["error"], row["error_sd"] / repeats**0.5) for row in result.table.to_pylist()}


def talk() -> None:
    methods = {f"{kind} {dims}": Latent(kind, dims) for kind in ("svm", "lda") for dims in (2, 3, 4, 5)}
    for repeats in 25, 200:
        found = accuracies("addhealth_1", methods | {"vote": "vote-unweighted"}, 0.9, repeats)
        for name, (accuracy, error) in sorted(found.items()):
            show(f"{repeats} splits", name, f"{accuracy:.3f} ± {error:.3f}")


def optimisers() -> None:
    for name in "addhealth_1", "addhealth_9", "email_eu_core", "imdb_all", "cora":
        network = nl.load(SHARED / "graphs" / name / "edges.csv.gz").network
        network, cells = network.subnetwork(network.adjacency.degrees.nonzero()[0]), []
        for optimiser in "annealing", "lbfgs", "sampled":
            fit_space(network.subnetwork(network.adjacency.row(0)[0]), Settings(4, optimiser=optimiser))
            start = time.process_time()
            space = fit_space(network, Settings(4, optimiser=optimiser))
            seconds = time.process_time() - start
            cells.append((exact_loss(space.ties(network), space.points, space.intercept).value, seconds))
        show(name, f"{network.size:,}", *(f"{-loss:,.0f} ({seconds / cells[1][1]:.2g}x)" for loss, seconds in cells))


def mds() -> None:
    for name in NETWORKS:
        network = nl.load(SHARED / "graphs" / name / "edges.csv.gz").network
        links = HeldOutLinks.hide(network)
        aucs = [links.auc(fit_space(links.network, Settings(4, **kind)).points, 4) for kind in VARIANTS.values()]
        methods = {variant: Latent("svm", 4, **kind) for variant, kind in VARIANTS.items()}
        found = accuracies(name, methods | {"Vote": "vote"}, 0.8, 50 if network.size < 300 else 5)
        cells = (f"{found[variant][0]:.3f}" for variant in (*VARIANTS, "Vote"))
        show(name, f"{network.size:,}", *(f"{auc:.3f}" for auc in aucs), *cells, f"{found['Model'][1]:.3f}")


if __name__ == "__main__":
    for table in sys.argv[1:] or ("talk", "optimisers", "mds"):
        {"talk": talk, "optimisers": optimisers, "mds": mds}[table]()
