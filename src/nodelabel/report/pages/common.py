"""Parts that several reports share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nodelabel.core.labels import Labels
from nodelabel.core.targets import Target, Values
from nodelabel.core.wording import amount
from nodelabel.report.colours import class_colours
from nodelabel.report.page import Stat, Verdict
from nodelabel.report.text import percent, shown

if TYPE_CHECKING:
    from nodelabel.core.graph import Graph
    from nodelabel.results.outcome import Outcome
    from nodelabel.results.overview import Overview

UNTESTED = Verdict("Untested", "careful")
LAYOUT = "Linked nodes are drawn close; the labels play no part in that."
OF_ALL_TIMES = " It has the links of all times, and each node as it was last."


def colours_of(target: Target) -> dict[str, str]:
    return {} if isinstance(target, Values) else dict(zip(target.classes, class_colours(target.counts), strict=True))


def label_kinds(target: Target, *columns: str) -> dict[str, str]:
    """How a table shows the columns that hold such labels."""
    return (
        {}
        if isinstance(target, Values)
        else dict.fromkeys(columns, "class" if isinstance(target, Labels) else "labels")
    )


def input_facts(overview: Overview, graph: Graph | None = None, **more: object) -> list[tuple[str, str]]:
    shape = ("directed" if overview.directed else "undirected") + ", weighted" * overview.weighted
    parts = {}
    if graph and graph.kinds:
        parts["Kinds of node"] = list(zip(graph.kinds.names, np.bincount(graph.kinds.codes).tolist(), strict=False))
    if graph and len(graph.relations) > 1:
        parts["Relations"] = [(own.name, len(own.source)) for own in graph.relations]
    return [
        ("Network", f"{overview.size}, {shape}"),
        *((title, shown(", ".join(f"{name} ({count:,})" for name, count in own))) for title, own in parts.items()),
        ("Read", overview.kind + f": {overview.counts}" * bool(overview.counts)),
        *((name.title(), shown(str(value))) for name, value in more.items()),
    ]


def accuracy_verdict(interval: Sequence[float] | None, baseline: float, warnings: Sequence[str]) -> Verdict:
    if interval is None:
        return UNTESTED
    if interval[0] <= baseline:
        return Verdict("Not clearly better than guessing", "poor")
    return passed("Clearly better than guessing", warnings)


def passed(words: str, warnings: Sequence[str]) -> Verdict:
    return Verdict(f"{words}, with a warning", "careful") if warnings else Verdict(words, "good")


def accuracy_stats(
    accuracy: float | None, interval: Sequence[float] | None, baseline: float, *, several: bool = False
) -> list[Stat]:
    name, guess = ("Estimated F1", "labels") if several else ("Estimated accuracy", "class")
    guessing = Stat("By guessing", percent(baseline, 1), f"always the commonest {guess}")
    if interval is None:
        return [Stat(name, "unknown", "the labels allow no test"), guessing]
    low, high = interval
    return [Stat(name, percent(accuracy, 1), f"95% interval {low:.1%} to {high:.1%}"), guessing]


def trust_verdict(outcome: Outcome) -> Verdict:
    trust, errors, warnings = outcome.trust, outcome.errors, [*outcome.warnings, *["drift"] * outcome.has_drifted]
    if errors is None:
        return accuracy_verdict(trust.accuracy_interval, trust.baseline_accuracy or 0, warnings)
    if errors.error_interval is None or errors.baseline_error is None:
        return UNTESTED
    # A lower error is better, so the two are compared with their signs turned.
    return accuracy_verdict([-errors.error_interval[1]], -errors.baseline_error, warnings)


def trust_stats(outcome: Outcome) -> list[Stat]:
    trust, errors = outcome.trust, outcome.errors
    if errors is None:
        figures = trust.estimated_accuracy, trust.accuracy_interval, trust.baseline_accuracy or 0
        stats = accuracy_stats(*figures, several=outcome.task == "multilabel")
    elif errors.error_interval is None:
        stats = [Stat("Estimated error", "unknown", "the labels allow no test")]
    else:
        figures_of_errors = errors.estimated_error, *errors.error_interval, errors.baseline_error
        error, low, high, guessed = (amount(own or 0, 3) for own in figures_of_errors)
        stats = [
            Stat("Estimated error", error, f"on average; 95% interval {low} to {high}"),
            Stat("By guessing", guessed, "always the mean"),
        ]
        if errors.estimated_r2 is not None:
            stats.append(Stat("R²", f"{errors.estimated_r2:z.2f}", "the share of the variance that is explained"))
    supported = Stat("Supported", percent(trust.supported_share), "of the nodes; the estimate is for these")
    return stats + [supported] * bool(outcome.scope)
