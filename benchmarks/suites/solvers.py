"""`vote` and `harmonic` on a network in memory, to the same residual as their peers."""

from collections.abc import Iterator
from functools import partial

import approx_chol
import numpy as np
import pyamg

import nodelabel as nl
from benchmarks.harness import Row, time_call
from benchmarks.peers import polars_scipy
from nodelabel import simulate
from nodelabel.methods import registry

PRECONDITIONERS = {
    "SciPy, Jacobi CG": None,
    "PyAMG": lambda system: pyamg.ruge_stuben_solver(system).aspreconditioner(),
    "approx-chol": approx_chol.factorize,
}


def run(scale: float) -> Iterator[Row]:
    nodes, side = round(1_000_000 * scale), round(700 * scale**0.5)
    large = simulate.network(nodes, 10 * nodes, 5, weighted=True)
    yield _race(f"{10 * nodes:,} edges, heavy-tailed", large, 0.5, "vote", {"SciPy, sparse product": polars_scipy.vote})
    yield _race(
        f"{10 * nodes:,} edges, heavy-tailed", large, 0.5, "harmonic", {"SciPy, Jacobi CG": polars_scipy.harmonic}
    )
    solvers = {name: partial(polars_scipy.harmonic, precondition=make) for name, make in PRECONDITIONERS.items()}
    medium = simulate.network(nodes // 10, nodes, 5, weighted=True)
    for share in (0.5, 0.01):
        yield _race(f"{nodes:,} edges, heavy-tailed", medium, share, "harmonic", solvers)
    for weighted in (False, True):
        grid = simulate.network(side**2, 0, 5, shape="grid", weighted=weighted)
        yield _race(f"{side} x {side} grid" + ", weighted" * weighted, grid, 0.01, "harmonic", solvers)


def _race(title: str, made: simulate.SimulatedNetwork, share: float, method: str, peers: dict) -> Row:
    network, labels = made.network, made.truth[: round(share * made.network.size)]
    free, matrix, one_hot = made.truth.nodes[len(labels) :], network.adjacency.to_scipy(), labels.one_hot(network.size)
    answers = {}

    def ours() -> None:
        adjacency = network.adjacency.with_weights(network.adjacency.weights)  # nothing is kept from the last call
        fitted = registry.create(method).fit(
            nl.Dataset(nl.Network(network.ids, adjacency)), labels, np.random.default_rng(0)
        )
        answers["ours"] = fitted.scores(free).shares

    def theirs(name: str) -> None:
        answers[name] = peers[name](matrix, one_hot, free)

    timings = {name: time_call(partial(theirs, name), 3 if method == "vote" else 1) for name in peers}
    fastest, timing = min(timings, key=lambda name: timings[name].seconds), time_call(ours)
    agreement = np.mean(answers["ours"].argmax(axis=1) == answers[fastest].argmax(axis=1))
    slower = [f"{name} {other}" for name, other in timings.items() if name != fastest]
    note = "; ".join([f"{agreement:.2%} the same labels", *slower])
    return Row(f"`{method}`, {title}, {share:.0%} labelled", timing, fastest, timings[fastest], note)
