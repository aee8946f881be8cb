"""Polars to read and number the ids, SciPy to predict: `python polars_scipy.py METHOD EDGES LABELS OUT`."""

import sys

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import cg

TOLERANCE = 1e-6


def vote(matrix: sp.csr_array, one_hot: np.ndarray, free: np.ndarray) -> np.ndarray:
    return (matrix @ one_hot)[free]


def harmonic(matrix: sp.csr_array, one_hot: np.ndarray, free: np.ndarray, precondition=None) -> np.ndarray:
    """Conjugate gradients for each class, by default with the diagonal as preconditioner."""
    rows = matrix[free]
    system = (sp.diags_array(rows.sum(axis=1) + 1e-12) - rows[:, free]).tocsr()
    inverse = precondition(system) if precondition else sp.diags_array(1 / system.diagonal())
    return np.column_stack([cg(system, right, rtol=TOLERANCE, M=inverse)[0] for right in (rows @ one_hot).T])


def pagerank(matrix: sp.csr_array, one_hot: np.ndarray, free: np.ndarray) -> np.ndarray:
    """Personalised to each class, by twenty steps of the power method."""
    visits, strengths = one_hot, np.maximum(matrix.sum(axis=1), 1e-300)[:, None]
    for _ in range(20):
        visits = 0.15 * one_hot + 0.85 * (matrix @ (visits / strengths))
    return visits[free]


def main(method: str, edges_path: str, labels_path: str, out: str) -> None:
    import polars as pl

    node = pl.Categorical(pl.Categories("nodes"))
    edges = pl.read_csv(edges_path, schema_overrides={"source": node, "target": node})
    labels = pl.read_csv(labels_path, schema_overrides={"node": node})
    source, target, known = (column.to_physical().to_numpy() for column in (*edges[:, :2], labels["node"]))
    size = int(max(source.max(), target.max(), known.max())) + 1
    matrix = sp.csr_array((edges["weight"].to_numpy(), (source, target)), shape=(size, size))
    matrix = matrix + matrix.T
    classes = labels["label"].unique().sort()
    one_hot = np.zeros((size, len(classes)))
    one_hot[known, labels["label"].cast(pl.Enum(classes)).to_physical().to_numpy()] = 1
    free = np.flatnonzero(~one_hot.any(axis=1))
    scores = {"vote": vote, "harmonic": harmonic, "pagerank": pagerank}[method](matrix, one_hot, free)
    shares = scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-300)
    columns = {"node": pl.Series(free, dtype=pl.UInt32).cat.to(node), "label": classes.gather(shares.argmax(axis=1))}
    columns |= {"confidence": shares.max(axis=1)} | {f"p_{name}": shares[:, code] for code, name in enumerate(classes)}
    pl.DataFrame(columns).write_csv(out, float_precision=6)


if __name__ == "__main__":
    main(*sys.argv[1:])
