"""A page as one HTML file, or as a fragment for a notebook."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from itertools import groupby
from typing import Any

import jinja2
from markupsafe import Markup

from nodelabel.report.chart import FULL_WIDTH, HALF_WIDTH, PHONE_WIDTH, Chart
from nodelabel.report.colours import FAINT
from nodelabel.report.page import Page
from nodelabel.report.table import Table
from nodelabel.report.text import shown, to_json, without_folders

ROWS_AT_ONCE, ROWS_IN_A_NOTEBOOK = 12, 8
SHOWN_WHOLE = 36  # rows, enough for a comparison of all methods
MOST_REMARKS = 40
SCRIPTS = ("elements.js", "csv.js", "filters.js", "review.js", "table.js", "map.js", "explorer.js")


def document(page: Page) -> str:
    """Its policy lets the browser fetch nothing, and run no script but the page's own."""
    script = "\n".join(map(_asset, SCRIPTS))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    table, data = page.explorer.contents() if page.explorer else (None, None)
    return _render(
        "page.html",
        page,
        style=Markup(_asset("report.css") + _asset("page.css")),
        script=Markup(script),
        digest=digest,
        node_table=table,
        page_data={"nodes": data, "known": page.known and page.known.data()},
        rows_at_once=ROWS_AT_ONCE,
        interactive=True,
    )


def fragment(page: Page) -> str:
    """It has no script, and its styles reach nothing outside it."""
    return _render(
        "notebook.html", page, style=Markup(_asset("report.css")), rows_at_once=ROWS_IN_A_NOTEBOOK, interactive=False
    )


def _render(template: str, page: Page, **values: Any) -> str:
    warnings, notes = (
        [without_folders(line[:2000]) for line in lines[:MOST_REMARKS]]
        + [f"And {len(lines) - MOST_REMARKS:,} more."] * (len(lines) > MOST_REMARKS)
        for lines in (page.warnings, page.notes)
    )
    page = replace(
        page,
        warnings=warnings,
        notes=notes,
        colours={shown(name): own for name, own in page.colours.items() if own != FAINT},
    )
    return _environment().get_template(template).render(page=page, version=version("nodelabel"), **values)


def _svg(chart: Chart, width: int) -> Markup:
    from nodelabel.report.figures import svg  # a page without charts does not wait for matplotlib

    return svg(chart, width)


def _in_rows(blocks: Sequence[Chart | Table]) -> Iterator[Chart | Table]:
    """Narrow charts stand in pairs, and one that is left alone is widened."""
    for narrow, group in groupby(blocks, lambda block: isinstance(block, Chart) and block.width <= HALF_WIDTH):
        *first, last = group
        yield from first
        yield replace(last, width=FULL_WIDTH) if narrow and isinstance(last, Chart) and len(first) % 2 == 0 else last


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"svg": _svg, "in_rows": _in_rows, "json": lambda value: Markup(to_json(value))}
    environment.globals |= {"zip": zip, "shown_whole": SHOWN_WHOLE, "PHONE_WIDTH": PHONE_WIDTH}
    environment.tests |= {
        "chart": lambda block: isinstance(block, Chart),
        "wide": lambda chart: chart.width > HALF_WIDTH,
    }
    return environment


def _asset(name: str) -> str:
    return (files("nodelabel.report") / "assets" / name).read_text(encoding="utf-8")
