"""Parts that several reports share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nodelabel.report.page import Stat, Verdict
from nodelabel.report.text import percent, shown

if TYPE_CHECKING:
    from nodelabel.results.outcome import Outcome
    from nodelabel.results.overview import Overview

UNTESTED = Verdict("Untested", "careful")


def input_facts(overview: Overview, **more: object) -> list[tuple[str, str]]:
    shape = ("directed" if overview.directed else "undirected") + ", weighted" * overview.weighted
    return [
        ("Network", f"{overview.size}, {shape}"),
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


def accuracy_stats(accuracy: float | None, interval: Sequence[float] | None, baseline: float) -> list[Stat]:
    guessing = Stat("By guessing", percent(baseline, 1), "always the commonest class")
    if interval is None:
        return [Stat("Estimated accuracy", "unknown", "too few labels to test"), guessing]
    low, high = interval
    return [Stat("Estimated accuracy", percent(accuracy, 1), f"95% interval {low:.1%} to {high:.1%}"), guessing]


def trust_verdict(outcome: Outcome) -> Verdict:
    trust, errors = outcome.trust, outcome.errors
    if errors is None:
        return accuracy_verdict(trust.accuracy_interval, trust.baseline_accuracy or 0, outcome.warnings)
    if errors.error_interval is None or errors.baseline_error is None:
        return UNTESTED
    # A lower error is better, so the two are compared with their signs turned.
    return accuracy_verdict([-errors.error_interval[1]], -errors.baseline_error, outcome.warnings)


def trust_stats(outcome: Outcome) -> list[Stat]:
    trust, errors = outcome.trust, outcome.errors
    supported = [Stat("Supported", percent(trust.supported_share), "of the nodes; the estimate is for these")] * bool(
        outcome.scope
    )
    if errors is None:
        return [
            *accuracy_stats(trust.estimated_accuracy, trust.accuracy_interval, trust.baseline_accuracy or 0),
            *supported,
        ]
    if errors.error_interval is None:
        return [Stat("Estimated error", "unknown", "too few labels to test")]
    low, high = errors.error_interval
    error = Stat(
        "Estimated error", f"{errors.estimated_error:,.4g}", f"on average; 95% interval {low:,.4g} to {high:,.4g}"
    )
    return [error, Stat("By guessing", f"{errors.baseline_error:,.4g}", "always the mean"), *supported]
