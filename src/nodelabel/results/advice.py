"""Which labels to check, and which to add."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nodelabel.core.errors import counted
from nodelabel.results.result import FLATTENED, UNLISTED, Result

if TYPE_CHECKING:
    import pyarrow as pa

    from nodelabel.model.model import FittedModel
    from nodelabel.report.page import Page
    from nodelabel.results.outcome import Outcome


@dataclass(eq=False, repr=False)
class Audit(Result):
    """The known labels, the most doubtful first, and last those that could not be tested.

    The table has `rank`, `node`, `label`, `predicted`, `score`, `reason` and `finding`.
    """

    outcome: Outcome = field(metadata=FLATTENED)
    model: FittedModel = field(metadata=UNLISTED)
    disputed: int
    untested: int

    @classmethod
    def of(cls, table: pa.Table, outcome: Outcome, model: FittedModel) -> Audit:
        counts = {row["values"]: row["counts"] for row in table["finding"].value_counts().to_pylist()}
        return cls(table, outcome, model, counts.get("disputed", 0), counts.get("not tested", 0))

    def page(self) -> Page:
        from nodelabel.report.pages.advice import audit_page

        return audit_page(self)

    def summary_lines(self) -> list[str]:
        line = f"Audited {len(self):,} labels, the most doubtful first."
        line += f" The network suggests another for {self.disputed:,}."
        return [
            *self.outcome.lines(),
            line + f" For lack of evidence, {self.untested:,} could not be tested." * bool(self.untested),
        ]


@dataclass(eq=False, repr=False)
class Suggestions(Result):
    """The nodes to label next. The table has `rank`, `node`, `score` and `reason`."""

    outcome: Outcome = field(metadata=FLATTENED)
    model: FittedModel = field(metadata=UNLISTED)

    @property
    def basis(self) -> str:
        first = "first those that the labels do not speak for, and then " * (not self.model.support.supported.all())
        return f"{first}doubtful ones that are close to other doubtful nodes"

    def page(self) -> Page:
        from nodelabel.report.pages.advice import suggestions_page

        return suggestions_page(self)

    def summary_lines(self) -> list[str]:
        return [*self.outcome.lines(), f"Suggested {counted(len(self), 'nodes')} to label next: {self.basis}."]
