"""The detail behind one node's answer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from nodelabel.api.result import Result
from nodelabel.core.errors import InputError, examples
from nodelabel.dataset.nodes import find_nodes
from nodelabel.graph.ties import ties_between
from nodelabel.io.cells import as_ids, as_text
from nodelabel.io.formats.frames import spell
from nodelabel.methods.protocol import ShowsEvidence
from nodelabel.methods.wording import spoken
from nodelabel.report.page import Page

if TYPE_CHECKING:
    from nodelabel.api.prediction import Prediction

CLASSES_LISTED = 6


@dataclass(eq=False, repr=False)
class Explanation(Result):
    """The table lists the node's contacts, heaviest first. The summary has its answer and what drove it."""

    def page(self) -> Page:
        from nodelabel.report.pages.plain import explanation_page

        return explanation_page(self)

    def summary_lines(self) -> list[str]:
        summary = self.summary
        if summary["known"]:
            return [f"{summary['node']} is labelled {summary['label']}, so it was not predicted."]
        answer = f"{summary['label']} ({summary['confidence']:.0%})" if summary["label"] else "unanswered"
        likeliest = sorted(summary["probabilities"].items(), key=lambda item: -item[1])[:CLASSES_LISTED]
        lines = [
            f"{summary['node']}: {answer}; {summary['reason']}.",
            f"Probabilities: {', '.join(f'{spoken(name)} {share:.0%}' for name, share in likeliest)}.",
            "Labelled contacts: "
            + (
                ", ".join(f"{count} of {spoken(name)}" for name, count in summary["labelled_contacts"].items())
                or "none"
            )
            + f", among {len(self)} in all.",
        ]
        if terms := [f"  {value:+.2f}  {kind}" for kind, value in summary["log_odds"].items() if abs(value) >= 0.005]:
            first, second = (spoken(name) for name, _ in likeliest[:2])
            lines += [f"What each kind of evidence adds to the log-odds of {first} over {second}:", *terms]
        return [*lines, *summary["warnings"]]


def explain(prediction: Prediction, name: object) -> Explanation:
    network, labels, fitted = prediction.dataset.network, prediction.assessed.labels, prediction.assessed.fitted
    node = int(find_nodes(prediction.dataset, as_ids(as_text(pa.array([spell(name)]))))[0])
    if node < 0:
        raise InputError(f"The network has no node {name!r}. Its ids are like {examples(network.ids[:4].to_pylist())}.")
    known, names = labels.per_node(network.size), pa.array(["", *labels.classes])
    guessed = np.full(network.size, -1)
    guessed[prediction.nodes] = np.arange(len(prediction.nodes))
    contacts, weights = network.adjacency.row(node)
    order = np.argsort(-weights, kind="stable")
    contacts, weights = contacts[order], weights[order]
    predicted = prediction.table["label"].take(pa.array(guessed[contacts], mask=guessed[contacts] < 0)).fill_null("")
    ties = ties_between(network, np.full(len(contacts), node), contacts).to_pydict()
    columns = {"weight": weights, **ties, "known_label": names.take(known[contacts] + 1), "predicted_label": predicted}
    counts = np.bincount(known[contacts] + 1, minlength=len(names))[1:]
    summary: dict[str, Any] = {
        "nodes": network.size,
        "edges": network.edge_count,
        "node": network.ids[node].as_py(),
        "known": bool(known[node] >= 0),
        "label": names[known[node] + 1].as_py(),
        "warnings": prediction.summary["warnings"] if known[node] < 0 else [],
        "labelled_contacts": {labels.classes[code]: int(counts[code]) for code in np.argsort(-counts) if counts[code]},
    }
    if known[node] < 0:
        row, probabilities = (
            prediction.table.slice(guessed[node], 1).to_pylist()[0],
            prediction.probabilities[guessed[node]],
        )
        summary |= {key: row[key] for key in ("label", "confidence", "reason")}
        summary["probabilities"] = dict(zip(labels.classes, probabilities.tolist(), strict=True))
        summary["log_odds"] = {}
        if isinstance(fitted, ShowsEvidence) and row["confidence"] > 0:
            summary["log_odds"] = fitted.evidence(node, int(probabilities.argmax()))
    return Explanation(pa.table({"contact": network.ids.take(contacts), **columns}), summary)
