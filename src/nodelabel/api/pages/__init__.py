"""What the report of each kind of result says."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nodelabel.api.result import Result
    from nodelabel.report.page import Page

# By name, so that one report does not import every verb.
_PAGES = {
    "Prediction": "prediction.prediction_page",
    "Ranking": "ranking.ranking_page",
    "Comparison": "standings.comparison_page",
    "Study": "standings.study_page",
    "Description": "description.description_page",
    "Embedding": "embedding.embedding_page",
    "Explanation": "plain.explanation_page",
    "Advice": "plain.advice_page",
    "Result": "plain.plain_page",
}


def page_of(result: Result) -> Page:
    module, function = next(_PAGES[kind.__name__] for kind in type(result).__mro__ if kind.__name__ in _PAGES).split(
        "."
    )
    return getattr(import_module(f"{__name__}.{module}"), function)(result)
