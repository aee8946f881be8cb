"""A support vector machine whose scores say how close the call was."""

import numpy as np
from sklearn.svm import SVC

from nodelabel.core.arrays import Floats
from nodelabel.core.threads import thread_map

MARGINS_AT_A_TIME = 1 << 20
ROWS_AT_A_TIME = 4096


class NarrowestMarginSVC(SVC):
    """Scores each class by its worst one-against-one margin.

    scikit-learn counts the contests won, which gives a narrow winner and a clear one nearly the same score.
    """

    def decision_function(self, X: Floats) -> Floats:
        classes, contests = len(self.classes_), super().decision_function
        first, second = np.triu_indices(classes, 1)

        def narrowest(rows: Floats) -> Floats:
            margins = np.full((len(rows), classes, classes), np.inf)
            margins[:, first, second] = contests(rows) if classes > 2 else -contests(rows)[:, None]
            margins[:, second, first] = -margins[:, first, second]
            return margins.min(axis=2)

        step = min(ROWS_AT_A_TIME, max(1, MARGINS_AT_A_TIME // classes**2))
        return np.vstack(thread_map(narrowest, [X[start : start + step] for start in range(0, len(X), step)]))


def support_vector_machine() -> NarrowestMarginSVC:
    return NarrowestMarginSVC(decision_function_shape="ovo")
