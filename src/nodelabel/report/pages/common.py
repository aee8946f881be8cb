"""Parts that several reports share."""

from collections.abc import Mapping
from typing import Any

from nodelabel.core.errors import counted
from nodelabel.report.page import Stat, Verdict
from nodelabel.report.text import percent, shown

UNTESTED = Verdict("Untested", "careful")


def input_facts(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    shape = ("directed" if summary["directed"] else "undirected") + ", weighted" * summary["weighted"]
    read = ", ".join(counted(count, name.replace("_", " ")) for name, count in summary["read"].items() if count)
    facts = {
        "Network": f"{counted(summary['nodes'], 'nodes')} and {counted(summary['edges'], 'edges')}, {shape}",
        "Read": summary["kind"] + f": {read}" * bool(read),
        "Method": shown(summary.get("method", "")),
        "Seed": str(summary.get("seed", "")),
    }
    return [(name, value) for name, value in facts.items() if value]


def accuracy_verdict(summary: Mapping[str, Any]) -> Verdict:
    if summary["estimated_accuracy"] is None:
        return UNTESTED
    if summary["accuracy_interval"][0] <= summary["baseline_accuracy"]:
        return Verdict("Not clearly better than guessing", "poor")
    return passed(summary, "Clearly better than guessing")


def passed(summary: Mapping[str, Any], words: str) -> Verdict:
    return Verdict(f"{words}, with a warning", "careful") if summary["warnings"] else Verdict(words, "good")


def accuracy_stats(summary: Mapping[str, Any]) -> list[Stat]:
    baseline = Stat("By guessing", percent(summary["baseline_accuracy"], 1), "always the commonest class")
    if summary["estimated_accuracy"] is None:
        return [Stat("Estimated accuracy", "unknown", "too few labels to test"), baseline]
    low, high = summary["accuracy_interval"]
    return [
        Stat("Estimated accuracy", percent(summary["estimated_accuracy"], 1), f"95% interval {low:.1%} to {high:.1%}"),
        baseline,
    ]
