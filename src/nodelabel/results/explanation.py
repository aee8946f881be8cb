"""The detail behind one node's answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import InputError, examples
from nodelabel.core.targets import Values
from nodelabel.core.wording import amount, spoken
from nodelabel.dataset.nodes import find_nodes
from nodelabel.graph.ties import ties_between
from nodelabel.io.cells import as_ids, as_text
from nodelabel.io.formats.frames import spell
from nodelabel.methods.protocol import ShowsEvidence
from nodelabel.model.answers import known_names
from nodelabel.results.outcome import TASKS
from nodelabel.results.result import Result

if TYPE_CHECKING:
    from nodelabel.model.answers import Answers
    from nodelabel.model.model import FittedModel
    from nodelabel.report.page import Page

CLASSES_LISTED = 6


@dataclass(eq=False, repr=False)
class Explanation(Result):
    """The table lists the node's contacts, heaviest first. The summary has its answer and what drove it."""

    nodes: int
    edges: int
    node: str
    known: bool
    task: str
    label: str  # or the number, in words
    labelled_contacts: dict[str, int]
    warnings: list[str] = field(default_factory=list)
    answered: bool = False  # with several labels, the answer may be none of them
    time: str | None = None  # of a timed row
    confidence: float | None = None
    interval: tuple[float, float] | None = None
    supported: bool | None = None
    reason: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    log_odds: dict[str, float] = field(default_factory=dict)
    terms_are: str = ""  # what the `log_odds` add up to

    @classmethod
    def of(
        cls, model: FittedModel, answers: Answers, predictions: pa.Table, warnings: list[str], name: object
    ) -> Explanation:
        network, target, fitted = model.dataset.network, model.target, model.assessed.fitted
        node = int(find_nodes(model.dataset, as_ids(as_text(pa.array([spell(name)]))))[0])
        if node < 0:
            raise InputError(
                f"The network has no node {name!r}. Its ids are like {examples(network.ids[:4].to_pylist())}."
            )
        contacts, weights = network.adjacency.row(node)
        order = np.argsort(-weights, kind="stable")
        contacts, weights = np.append(contacts[order], node), weights[order]
        given, asked = (rows.latest_rows(network.size)[contacts] for rows in (target, model.asked))
        if given[-1] < 0 and asked[-1] < 0:
            raise InputError(f"The node {name!r} is not one that was to be predicted.")
        known = known_names(target).take(pa.array(given, mask=given < 0)).fill_null("")
        predicted = (
            predictions[next(iter(answers.columns))]
            .take(pa.array(asked, mask=asked < 0))
            .cast(pa.large_string())
            .fill_null("")
        )
        ties = ties_between(network, np.full(len(weights), node), contacts[:-1], model.dataset.relations).to_pydict()
        columns = {"contact": network.ids.take(contacts[:-1]), "weight": weights, **ties}
        table = pa.table({**columns, "known_label": known[:-1], "predicted_label": predicted[:-1]})
        around, counts = target[given[:-1][given[:-1] >= 0]], {}
        if not isinstance(around, Values):
            counts = {
                around.classes[code]: int(around.counts[code])
                for code in np.argsort(-around.counts)
                if around.counts[code]
            }
        row, own_id = int(asked[-1]), network.ids[node].as_py()
        found = cls(
            table,
            network.size,
            network.edge_count,
            own_id,
            row < 0,
            TASKS[type(target)],
            (known if row < 0 else predicted)[-1].as_py(),
            counts,
        )
        if row < 0:
            return found
        found.warnings, found.reason, found.supported = (
            warnings,
            predictions["reason"][row].as_py(),
            bool(answers.supported[row]),
        )
        outputs, found.answered = answers.outputs[row].tolist(), bool(answers.answered[row])
        if "time" in predictions.column_names:
            found.time = f"{predictions['time'][row].as_py():%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
        if isinstance(target, Values):
            found.interval, found.terms_are = (outputs[1], outputs[2]), "the value, in half deviations of the labels"
        else:
            found.confidence, found.probabilities = (
                float(answers.confidence[row]),
                dict(zip(target.classes, outputs, strict=True)),
            )
            first, *others = map(spoken, dict(found.likeliest))
            found.terms_are = f"the log-odds of {first}" + (
                f" over {others[0]}" if others and not hasattr(target, "member") else ""
            )
        if isinstance(fitted, ShowsEvidence) and answers.has_evidence[row]:
            found.log_odds = fitted.evidence(
                int(model.keys[row]), 1 if isinstance(target, Values) else int(answers.codes[row])
            )
        return found

    @property
    def likeliest(self) -> list[tuple[str, float]]:
        return sorted(self.probabilities.items(), key=lambda item: -item[1])[:CLASSES_LISTED]

    def page(self) -> Page:
        from nodelabel.report.pages.plain import explanation_page

        return explanation_page(self)

    def summary_lines(self) -> list[str]:
        if self.known:
            return [f"{self.node} is labelled {self.label}, so it was not predicted."]
        how_sure = " to ".join(map(amount, self.interval)) if self.interval else f"{self.confidence:.0%}"
        answer = f"{self.label or 'none of the labels'} ({how_sure})" if self.answered else "unanswered"
        lines = [f"{self.node}: {answer}; {self.reason}."]
        if self.probabilities:
            contacts = (
                ", ".join(f"{count} of {spoken(name)}" for name, count in self.labelled_contacts.items()) or "none"
            )
            lines.append(
                f"Probabilities: {', '.join(f'{spoken(name)} {share:.0%}' for name, share in self.likeliest)}."
            )
            lines.append(f"Labelled contacts: {contacts}, among {len(self)} in all.")
        if terms := [f"  {value:+.2f}  {kind}" for kind, value in self.log_odds.items() if abs(value) >= 0.005]:
            lines += [f"What each kind of evidence adds to {self.terms_are}:", *terms]
        return [*lines, *self.warnings]
