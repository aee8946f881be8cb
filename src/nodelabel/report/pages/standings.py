"""The reports of `compare` and of a study."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.errors import counted
from nodelabel.methods.wording import spoken
from nodelabel.report.chart import Chart
from nodelabel.report.method_charts import AUC_PRIME, ERROR, Measure, cost_chart, standings_chart
from nodelabel.report.page import MOST_COLUMNS, Column, Page, Section, Stat, Table, Verdict
from nodelabel.report.pages.common import input_facts
from nodelabel.report.ranking_charts import lift_chart, roc_chart
from nodelabel.report.text import file_name, shown
from nodelabel.study.paper_table import PaperTable, legend, paper_table, protocol_words, remarks_on
from nodelabel.study.standings import Row
from nodelabel.validation.estimate import wilson_interval
from nodelabel.validation.significance import LEVEL

if TYPE_CHECKING:
    from nodelabel.api.comparison import Comparison, Study

MOST_CURVES, MOST_NAMED = 6, 5
MOST_SETTINGS_DRAWN, COLUMNS_ACROSS = 60, 9
Summary = Mapping[str, Any]


def comparison_page(result: Comparison) -> Page:
    summary = result.summary
    _, rows = _ranked(summary)
    blocks: list[Chart | Table] = [*_charts(summary, result.repeats)]
    if curves := {
        row["method"]: result.curves[row["method"]] for row in rows[:MOST_CURVES] if row["method"] in result.curves
    }:
        remark = (
            " In the first repeat" + f", for the {len(curves)} best methods."
            if len(rows) > len(curves)
            else " In the first repeat."
        )
        blocks += [
            replace(chart, caption=chart.caption + remark)
            for chart in (lift_chart(curves, summary["target"]), roc_chart(curves))
        ]
    return Page(
        "Comparison of methods",
        file_name(summary["input"]),
        _headline(summary),
        f"{_gap(rows)} {_design(summary)}",
        _verdict(summary),
        _stats(summary),
        opening=[Section("", [*blocks, *_results_tables(summary)])],
        facts=input_facts(summary),
        notes=[*summary["notes"], *remarks_on(summary)],
    )


def study_page(result: Study) -> Page:
    settings = result.summary["settings"]
    wins = Counter(row["method"] for setting in settings for row in setting["average"] if row["best"])
    good = Counter(row["method"] for setting in settings for row in setting["average"] if row["significant"] is False)
    leaders = [shown(name, 40) for name, count in wins.items() if count == max(wins.values())]
    headline, stats = "No method could be scored", []
    if leaders:
        verb = "is" if len(leaders) == 1 else "are each"
        headline = f"{_listed(leaders)} {verb} best in {max(wins.values()):,} of {counted(len(settings), 'settings')}"
        name, count = good.most_common(1)[0]
        stats = [Stat("Most dependable", shown(name, 40), f"best or tied with it in {count:,} of {len(settings):,}")]
    stats += [
        Stat("Settings", f"{len(settings):,}", f"on {counted(len({own['network'] for own in settings}), 'networks')}"),
        Stat("Methods", f"{len(settings[0]['average']):,}"),
        Stat(
            "Trials",
            f"{result.summary['trials_run'] + result.summary['trials_resumed']:,}",
            "each one fit and its test",
        ),
    ]
    overview = PaperTable.of("", [(setting["name"], setting["average"]) for setting in settings])
    targeted = {setting["target"] is not None for setting in settings}
    caption = " With a target: ".join(legend(kind, "bold") for kind in sorted(targeted))
    return Page(
        "Study",
        file_name(result.summary["input"]),
        headline,
        "In each setting, every method was tested on the same hidden labels, and each gap to the best was tested.",
        stats=stats,
        opening=[Section("", _tables("All settings", caption, overview))],
        sections=[_setting(result, setting, index < MOST_SETTINGS_DRAWN) for index, setting in enumerate(settings)],
        notes=[*result.summary["notes"], *(f"{own['name']}: {line}" for own in settings for line in remarks_on(own))],
    )


def _setting(study: Study, summary: dict[str, Any], drawn: bool) -> Section:
    keys = {"network": summary["network"], "labelling": summary["labelling"], "train_share": summary["train_share"]}
    repeats = study.repeats
    for name, value in keys.items():
        repeats = repeats.filter(pc.field(name) == value)
    charts = (
        [replace(chart, name=f"{summary['name']}: {chart.name}") for chart in _charts(summary, repeats)]
        if drawn
        else []
    )
    introduction = f"{_headline(summary)}. {_gap(_ranked(summary)[1])} {_design(summary)}"
    return Section(shown(summary["name"]), [*charts, *_results_tables(summary)], introduction)


def _ranked(summary: Summary) -> tuple[Measure, list[Row]]:
    measure = ERROR if summary["target"] is None else AUC_PRIME
    return measure, measure.best_first(summary["average"])


def _charts(summary: Summary, repeats: pa.Table) -> list[Chart]:
    measure, rows = _ranked(summary)
    by_method: dict[str, list[float]] = defaultdict(list)
    means = repeats.group_by(["method", "repeat"], use_threads=False).aggregate([(measure.key, "mean")])
    for row in means.drop_null().to_pylist():
        by_method[row["method"]].append(row[f"{measure.key}_mean"])
    return [standings_chart(rows, by_method, measure), cost_chart(rows, measure)] if rows else []


def _headline(summary: Summary) -> str:
    measure, rows = _ranked(summary)
    if not rows:
        return "No method could be scored"
    best, value = [shown(row["method"], 40) for row in rows if row["best"]], measure.spell(rows[0][measure.key])
    if len(rows) == 1:
        return f"{best[0]} has an {measure.name} of {value}"
    if summary["target"] is None:
        return f"{_listed(best)} {'has' if len(best) == 1 else 'share'} the lowest error, {value}"
    target = shown(spoken(summary["target"]), 60)
    return f"{_listed(best)} {'finds' if len(best) == 1 else 'find'} {target} best, with an AUC′ of {value}"


def _gap(rows: Sequence[Row]) -> str:
    if tied := [shown(row["method"], 40) for row in rows if row["significant"] is False and not row["best"]]:
        return f"The data cannot tell the best from {_listed(tied)}."
    return "Every other method is significantly worse." * any(row["significant"] for row in rows)


def _design(summary: Summary) -> str:
    tasks = f" The figures average {len(summary['tasks']):,} tasks, each one class against the rest."
    return f"{shown(protocol_words(dict(summary)))}.{tasks * (len(summary['tasks']) > 1)}"


def _verdict(summary: Summary) -> Verdict | None:
    _, rows = _ranked(summary)
    if not rows:
        return None
    if summary["target"] is not None:
        beats_guessing = (rows[0]["auc_prime_p"] or 0) < LEVEL
    else:  # by the rule of `predict`, with each task's labels counted
        error = wilson_interval(rows[0]["error"], summary["labelled"] * len(summary["tasks"]))[1]
        beats_guessing = error < rows[0]["baseline_error"]
    if not beats_guessing:
        return Verdict("No method is clearly better than guessing", "poor")
    if len(rows) < 2:
        return None
    return (
        Verdict("A clear winner", "good")
        if all(row["significant"] for row in rows[1:])
        else Verdict("No clear winner", "careful")
    )


def _stats(summary: Summary) -> list[Stat]:
    measure, rows = _ranked(summary)
    if not rows:
        return []
    best, asked = rows[0], len(summary["average"])
    quickest = min((row for row in rows if row["significant"] is False), key=lambda row: row["seconds"])
    if summary["target"] is None:
        second = Stat("Error by guessing", measure.spell(best["baseline_error"]), "always the commonest class")
    else:
        second = Stat(
            f"Its ALC′, the top {summary['top']:,}", f"{best['alc_prime_k']:.3f}", "0 is chance, and 1 is perfect"
        )
    seconds = np.format_float_positional(quickest["seconds"], 2, fractional=False, trim="-")
    return [
        Stat(f"Best {measure.name}", measure.spell(best[measure.key]), shown(best["method"], 40)),
        second,
        Stat(
            "Quickest of the best",
            shown(quickest["method"], 40),
            f"{seconds} s, with {measure.name} {measure.spell(quickest[measure.key])}",
        ),
        Stat("Methods scored", f"{len(rows):,}", f"of {asked:,}; the notes below say why" * (asked > len(rows))),
    ]


def _results_tables(summary: dict[str, Any]) -> list[Table]:
    return _tables("The results", legend(summary["target"] is not None, "bold"), paper_table(summary, ""))


def _tables(title: str, caption: str, table: PaperTable) -> list[Table]:
    """Cut into parts that fit a printed page. An average comes first."""
    tables: list[Table] = []
    last = len(table.header) - 1
    order = [last, *range(1, last)] if table.header[last] == "Avg." else list(range(1, last + 1))
    caption += f" The written table has all {last:,} columns." * (last > MOST_COLUMNS)
    for part in np.array_split(order[:MOST_COLUMNS], math.ceil(min(last, MOST_COLUMNS) / COLUMNS_ACROSS)):
        kept = [0, *part.tolist()]
        columns = [Column(shown(table.header[index], 60), "number" if index else "text") for index in kept]
        rows = [[shown(row[index].text) for index in kept] for row in table.rows]
        bold = {(at, place) for at, row in enumerate(table.rows) for place, index in enumerate(kept) if row[index].best}
        tables.append(
            Table(f"{title}, continued", "", columns, rows, bold)
            if tables
            else Table(title, caption, columns, rows, bold)
        )
    return tables


def _listed(names: Sequence[str]) -> str:
    """
    >>> _listed("abc"), _listed("abcdefg")
    ('a, b and c', 'a, b, c, d and 3 others')
    """
    *first, last = (
        names if len(names) <= MOST_NAMED else [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    )
    return f"{', '.join(first)} and {last}" if first else last
