"""The result of `predict`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import check_count
from nodelabel.core.targets import Values
from nodelabel.model import advice
from nodelabel.model.answers import Answers, known_names
from nodelabel.model.reasons import reasons_for_answers
from nodelabel.results.advice import Audit, Suggestions
from nodelabel.results.explanation import Explanation
from nodelabel.results.outcome import Outcome
from nodelabel.results.result import FLATTENED, UNLISTED, Result

if TYPE_CHECKING:
    from nodelabel.core.arrays import Floats, Ints
    from nodelabel.dataset.dataset import Dataset
    from nodelabel.dataset.options import Path
    from nodelabel.model.model import FittedModel
    from nodelabel.report.page import Page


@dataclass(eq=False, repr=False)
class Prediction(Result):
    """An answer for each unlabelled node.

    For classes, the table has `node`, `label`, `confidence`, `reason`, one `p_<class>` for each class, and `supported`.
    With several labels a node, `label` holds the chosen ones, joined by semicolons. For numbers it has `node`, `value`,
    `low`, `high`, `reason` and `supported`. With timed labels, `time` follows `node`. A node that is left unanswered
    has an empty label, and the reason says why.

    Examples
    --------
    >>> import nodelabel as nl
    >>> made = nl.simulate.network(300, 1500)
    >>> nl.predict(made.table, made.known(0.5), method="vote").table.column_names
    ['node', 'label', 'confidence', 'reason', 'p_A', 'p_B', 'p_C', 'supported']
    """

    outcome: Outcome = field(metadata=FLATTENED)
    model: FittedModel = field(metadata=UNLISTED)
    answers: Answers = field(metadata=UNLISTED)

    @classmethod
    def of(cls, model: FittedModel, min_confidence: float, coverage: float | None) -> Prediction:
        answers = model.answers(min_confidence, coverage)
        details = dict(answers.details)
        last = {"supported": answers.supported} | (
            {"label_set": details.pop("label_set")} if "label_set" in details else {}
        )
        keys, reasons = advice.key_columns(model.dataset, model.asked), reasons_for_answers(model, answers)
        table = pa.table({**keys, **answers.columns, "reason": reasons, **details, **last})
        return cls(table, Outcome.of(model, answers), model, answers)

    @property
    def dataset(self) -> Dataset:
        return self.model.dataset

    @property
    def nodes(self) -> Ints:
        """The number of each row's node in `dataset.network`."""
        return self.model.asked.nodes

    @property
    def probabilities(self) -> Floats:
        return self.answers.outputs

    @property
    def estimated_accuracy(self) -> float | None:
        """For the supported nodes, from a test on hidden labels. None with fewer than 20 labels, and for numbers."""
        return self.outcome.trust.estimated_accuracy

    @property
    def accuracy_interval(self) -> tuple[float, float] | None:
        """The 95% interval of `estimated_accuracy`."""
        return self.outcome.trust.accuracy_interval

    @property
    def baseline_accuracy(self) -> float | None:
        """The accuracy of always guessing the commonest class."""
        return self.outcome.trust.baseline_accuracy

    @property
    def supported_share(self) -> float:
        """The share of the rows that the estimate speaks for."""
        return self.outcome.trust.supported_share

    def to_dict(self) -> dict[Any, Any]:
        """The label or value of each answered node.

        Returns
        -------
        dict
            Its keys are node ids or, with timed labels, (node, time) pairs.
        """
        rows = self.table.filter(self.answers.answered)
        keys = rows["node"].to_pylist()
        keys = list(zip(keys, rows["time"].to_pylist(), strict=True)) if "time" in rows.column_names else keys
        return dict(zip(keys, rows[next(iter(self.answers.columns))].to_pylist(), strict=True))

    def write(self, path: Path) -> list[str]:
        """Write the table, or the whole network with its known and predicted labels.

        Parameters
        ----------
        path : path
            As for any result. A name that ends in .graphml or .gexf gets the network, unless the labels have times.

        Returns
        -------
        list of str
            Notes for the user.
        """
        from nodelabel.io.formats.graph_files import is_graph_output, write_graph_file

        network, target = self.dataset.network, self.model.target
        if not is_graph_output(path) or target.times is not None:
            return super().write(path)
        given = (
            {"value": target.values}
            if isinstance(target, Values)
            else {"label": known_names(target), "confidence": np.ones(len(target))}
        )
        nodes = pa.concat_tables(
            [self.table, pa.table({"node": network.ids.take(target.nodes), **given})], promote_options="default"
        )
        return write_graph_file(path, network, nodes.append_column("known", [np.arange(len(nodes)) >= len(self)]))

    def explain(self, node: object) -> Explanation:
        """The detail behind one node's answer.

        Parameters
        ----------
        node : str or int
            Its id or an alias. With timed labels, the node's last row is explained.

        Returns
        -------
        Explanation
            The table lists the node's contacts, and the summary says what each kind of evidence added.
        """
        return Explanation.of(self.model, self.answers, self.table, self.outcome.warnings, node)

    def audit(self) -> Audit:
        """The known labels, those likeliest to be wrong first.

        Returns
        -------
        Audit
            Each label beside what was predicted while it was hidden.
        """
        return Audit.of(advice.audit(self.model), self.outcome.needing_no_answers(), self.model)

    def suggest(self, count: int) -> Suggestions:
        """The nodes most worth labelling next.

        Parameters
        ----------
        count : int
            How many to list.

        Returns
        -------
        Suggestions
            First come nodes in regions without labels, and then doubtful ones with doubtful neighbours.
        """
        return Suggestions(
            advice.suggest(self.model, self.answers, check_count("suggest", count)), self.outcome, self.model
        )

    def features(self) -> pa.Table:
        """The columns that `auto` used, for a model of your own.

        Returns
        -------
        pyarrow.Table
            `node` comes first. A labelled node's row was computed while its label was hidden.
        """
        from nodelabel.model.export import feature_table

        return feature_table(self.model)

    def page(self) -> Page:
        from nodelabel.report.pages.prediction import prediction_page

        return prediction_page(self)

    def summary_lines(self) -> list[str]:
        return self.outcome.lines()
