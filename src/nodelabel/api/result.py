"""The base of results whose summary is a dict, and not yet typed fields as in `results/`."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, Any

from nodelabel.results import result
from nodelabel.results.overview import Overview

if TYPE_CHECKING:
    from nodelabel.dataset.dataset import Dataset


@dataclass(eq=False, repr=False)
class Result(result.Result):
    entries: dict[str, Any]

    @property
    def summary(self) -> dict[str, Any]:
        return self.entries

    @summary.setter
    def summary(self, entries: dict[str, Any]) -> None:
        self.entries = entries

    @property
    def overview(self) -> Overview:
        return Overview(*(self.entries[own.name] for own in fields(Overview)))

    def summary_lines(self) -> list[str]:
        return self.overview.lines()


def dataset_summary(dataset: Dataset) -> dict[str, Any]:
    return asdict(Overview.of(dataset))
