"""LINK (Zheleva and Getoor 2009): logistic regression on the rows of the adjacency matrix."""

import warnings
from dataclasses import dataclass

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.core.labels import Labels
from nodelabel.core.threads import one_blas_thread
from nodelabel.dataset.dataset import Dataset
from nodelabel.predictors.everywhere import MassEverywhere


@dataclass(frozen=True)
class Link:
    """Learns what a tie to each single node says. It wins where friends of friends are alike and friends are not.

    A node that shares no neighbour with a labelled node has no evidence. Weights are ignored.
    """

    penalty: float = 1.0
    max_steps: int = 1000

    def __post_init__(self) -> None:
        if not self.penalty > 0:
            raise InputError(f"The parameter penalty is {self.penalty}, but must be above 0.")

    def fit(self, dataset: Dataset, labels: Labels, rng: np.random.Generator) -> MassEverywhere:
        from scipy.sparse import hstack
        from sklearn.linear_model import LogisticRegression

        network = dataset.network
        sides = [network.outgoing, network.incoming] if network.directed else [network.adjacency]
        ties = hstack([side.to_scipy() > 0 for side in sides if side], format="csr", dtype=np.float64)
        ties = ties[:, np.unique(ties[labels.nodes].indices)]
        mass, notes = np.zeros((network.size, len(labels.classes))), []
        if ties.shape[1] and np.count_nonzero(labels.counts) > 1:
            with one_blas_thread(), warnings.catch_warnings(action="ignore"):  # convergence is reported below
                model = LogisticRegression(C=1 / self.penalty, max_iter=self.max_steps)
                model.fit(ties[labels.nodes], labels.codes)
            mass[:, model.classes_] = model.predict_proba(ties)
            if model.n_iter_.max() >= self.max_steps:
                notes.append("The classifier did not converge. Raise its limit with --param max_steps=N.")
        else:
            mass[:] = labels.counts
        mass[np.diff(ties.indptr) == 0] = 0
        return MassEverywhere(network, labels, mass, "it shares contacts with nodes that are {name}", notes)
