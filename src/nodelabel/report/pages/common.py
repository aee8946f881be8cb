"""Parts that several reports share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nodelabel.report.page import Stat, Verdict
from nodelabel.report.text import percent, shown

if TYPE_CHECKING:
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
