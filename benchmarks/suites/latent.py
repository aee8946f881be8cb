"""The latent space: the fit beside dense NumPy, its growth with size, and projection."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import expit

import nodelabel as nl
from benchmarks.harness import NODELABEL, SHARED, Row, cached_input, time_call, time_process
from benchmarks.held_out_links import HeldOutLinks
from benchmarks.peers import dense_latent
from nodelabel import simulate
from nodelabel.graph.latent.model import Settings
from nodelabel.graph.latent.placement import project
from nodelabel.graph.latent.space import fit_space
from nodelabel.io.formats.output import write_table


def run(scale: float) -> Iterator[Row]:
    warm = simulate.network(1200, 6000).network
    project(fit_space(warm.subnetwork(np.arange(1100)), Settings()), warm, np.r_[:1100, [-1] * 100])
    size = max(100, int(2000 * scale))
    yield beside_dense(f"{size:,} nodes drawn from the model", drawn_from_the_model(size))
    yield beside_dense(f"{size:,} nodes with heavy-tailed degrees", simulate.network(size, 10 * size).network)
    if scale >= 1 and (real := SHARED / "graphs" / "imdb_all" / "edges.csv.gz").exists():
        yield beside_dense("imdb_all", nl.load(real).network)
    yield from growth(max(100, int(10_000 * scale)))


def drawn_from_the_model(size: int) -> nl.Network:
    rng = np.random.default_rng(0)
    positions = rng.normal(0, np.sqrt(size) / 6, (size, 2))
    source, target = np.triu_indices(size, 1)
    tied = rng.random(len(source)) < expit(0.5 - pdist(positions))
    return nl.Network.from_edges([str(node) for node in range(size)], source[tied], target[tied])


def beside_dense(name: str, network: nl.Network) -> Row:
    links, found = HeldOutLinks.hide(network), {}
    ours = time_call(lambda: found.update(ours=fit_space(links.network, Settings()).positions))
    theirs = time_call(lambda: found.update(theirs=dense_latent.fit(links.network, 2)), repeats=1)
    note = f"held-out link AUC {links.auc(found['ours'], 2):.4f} against {links.auc(found['theirs'], 2):.4f}"
    return Row(f"Fit 2 dimensions: {name}", ours, "dense NumPy, SciPy's L-BFGS", theirs, note)


def growth(small: int) -> Iterator[Row]:
    sizes, fits, commands = (small, 10 * small), [], []
    for size in sizes:
        made = simulate.network(size, 10 * size)
        path = cached_input(f"latent-{size}.csv", lambda path, made=made: write_table(made.table, path))
        fits.append(time_call(lambda made=made: fit_space(made.network, Settings()), repeats=1))
        commands.append(time_process(NODELABEL, "embed", path))
    smaller, larger = (f"{size:,} nodes, {10 * size:,} edges" for size in sizes)
    yield Row(f"Fit 2 dimensions: {larger}", fits[1], smaller, fits[0])
    yield Row(f"`nodelabel embed`: {larger}", commands[1], smaller, commands[0])

    old = 9 * small
    space, known = fit_space(made.network.subnetwork(np.arange(old)), Settings()), np.r_[:old, [-1] * small]
    placing = time_call(lambda: project(space, made.network, known), repeats=1)
    yield Row(f"Project {small:,} new nodes among {old:,}", placing, "fitting again", fits[1])
