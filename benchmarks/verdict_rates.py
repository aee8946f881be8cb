"""How often each verdict of `compare` is given, on simulated methods whose true gap is known.

Run `python -m benchmarks.verdict_rates`. It makes the table in docs/compare.md.
"""

import numpy as np
from scipy.special import ndtri

from nodelabel.study.measures import ERROR
from nodelabel.validation.significance import paired_gap, verdicts

NODES, RUNS, REPEATS = 2000, 1000, (3, 5, 10)
STEADY, ERRATIC = 0.003, 0.06  # the standard deviation of a method's error from fit to fit
CASES = {
    "Two equal, steady methods": [(0.15, STEADY)] * 2,
    "Ten equal, steady methods": [(0.15, STEADY)] * 10,
    "Equal; one is erratic": [(0.15, STEADY), (0.15, ERRATIC)],
    "Equal; both are erratic": [(0.15, ERRATIC)] * 2,
    "3 points behind, steady": [(0.15, STEADY), (0.18, STEADY)],
    "3 points behind, erratic": [(0.15, STEADY), (0.18, ERRATIC)],
    "15 points behind, erratic": [(0.15, STEADY), (0.30, ERRATIC)],
}


def comparison(methods, repeats, rng, nodes=NODES):
    """The verdicts of all but the best, and whether each one's interval holds its true gap.

    A node's hardness is part shared by all methods, part each method's own, and part new in each repeat.
    """
    errors, spreads = np.array(methods).T
    lasting = 0.6**0.5 * rng.normal(size=nodes) + 0.2**0.5 * rng.normal(size=(len(methods), nodes))
    tests = [rng.permutation(nodes)[: nodes // 2] for _ in range(repeats)]
    wrong = np.empty((len(methods), repeats, nodes // 2))
    for repeat, test in enumerate(tests):
        threshold = ndtri(np.clip(rng.normal(errors, spreads), 0.001, 0.999))
        wrong[:, repeat] = lasting[:, test] + 0.2**0.5 * rng.normal(size=wrong[:, 0].shape) < threshold[:, None]
    best, *others = np.argsort(wrong.mean(axis=(1, 2)))
    gaps = [paired_gap(zip(tests, wrong[other] - wrong[best], strict=True), nodes) for other in others]
    held = [gap.low <= errors[other] - errors[best] <= gap.high for other, gap in zip(others, gaps, strict=True)]
    return [verdict for verdict, _ in verdicts(gaps, ERROR.margin)], held


def rates(methods, repeats, runs=RUNS, nodes=NODES):
    """The shares of runs in which any method is called worse, and close; and the share of intervals that hold."""
    rng = np.random.default_rng(0)
    found, held = zip(*(comparison(methods, repeats, rng, nodes) for _ in range(runs)), strict=True)
    return *(np.mean([verdict in own for own in found]) for verdict in ("worse", "close")), np.mean(held)


if __name__ == "__main__":
    print("| The truth | Called worse | Called close | Interval holds |\n|---|---|---|---|")
    for name, methods in CASES.items():
        columns = zip(*(rates(methods, repeats) for repeats in REPEATS), strict=True)
        print(f"| {name} | " + " | ".join(", ".join(f"{100 * rate:.0f}" for rate in own) for own in columns) + " |")
