"""The reports of `compare` and of a study."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.wording import spoken
from nodelabel.report.chart import Chart
from nodelabel.report.method_charts import cost_chart, standings_chart
from nodelabel.report.page import Page, Section, Stat, Verdict
from nodelabel.report.pages.common import input_facts
from nodelabel.report.pages.glossary import methods_table, protocol_words
from nodelabel.report.ranking_charts import lift_chart, roc_chart
from nodelabel.report.table import Table
from nodelabel.report.text import file_name, shown
from nodelabel.study.paper_table import legend
from nodelabel.study.standings import standings_table

if TYPE_CHECKING:
    from nodelabel.results.comparison import Comparison, Setting, Study

MOST_CURVES, MOST_NAMED, MOST_SETTINGS_DRAWN = 6, 5, 20
AMONG_THE_BEST = ("best", "close")
_MEASURES = {
    "f1": " F1 is the overlap of a node's chosen and true labels. Micro pools the nodes, and macro averages labels.",
    "mae": " The mae is the mean absolute error, and r2 is the share of the variance that is explained.",
}


def comparison_page(result: Comparison) -> Page:
    setting, rows = result.setting, result.setting.ranked
    charts = _charts(setting)
    if curves := {row.method: result.curves[row.method] for row in rows[:MOST_CURVES] if row.method in result.curves}:
        remark = " In the first repeat" + f", for the {len(curves)} best methods" * (len(rows) > len(curves)) + "."
        drawn = lift_chart(curves, setting.tasks[0]), roc_chart(curves)
        charts += [replace(chart, caption=chart.caption + remark) for chart in drawn]
    return Page(
        "Comparison of methods",
        file_name(setting.overview.input),
        _headline(setting),
        _lead(setting),
        _verdict(setting),
        _stats(setting),
        opening=[Section("", [*charts, *_tables(setting)])],
        sections=[_explanation([setting])],
        facts=input_facts(setting.overview, seed=setting.seed),
        notes=[*setting.overview.notes, *setting.remarks()],
    )


def study_page(result: Study) -> Page:
    settings = result.settings
    wins = Counter(row.method for setting in settings for row in setting.average if row.best)
    good = Counter(row.method for setting in settings for row in setting.average if row.verdict in AMONG_THE_BEST)
    leaders = [name for name, count in wins.items() if count == max(wins.values())]
    headline, stats = "No method could be scored", []
    if leaders:
        verb = "is" if len(leaders) == 1 else "are each"
        headline = f"{_listed(leaders)} {verb} best in {max(wins.values()):,} of {counted(len(settings), 'settings')}"
        name, count = good.most_common(1)[0]
        stats = [Stat("Most dependable", shown(name, 40), f"best or close to it in {count:,} of {len(settings):,}")]
    stats += [
        Stat("Settings", f"{len(settings):,}", f"on {counted(len({own.network for own in settings}), 'networks')}"),
        Stat("Methods", f"{len({row.method for own in settings for row in own.average}):,}"),
        Stat("Trials", f"{result.trials_run + result.trials_resumed:,}", "each one fit and its test"),
    ]
    caption = " ".join(dict.fromkeys(legend(setting.measure, "*") for setting in settings))
    caption += f" The first {MOST_SETTINGS_DRAWN} have charts below." * (len(settings) > MOST_SETTINGS_DRAWN)
    averages = result.averages().led_by([name for name, _ in good.most_common()]).to_arrow()
    sections = []
    for index, setting in enumerate(settings):
        charts = _charts(setting) if index < MOST_SETTINGS_DRAWN else []
        charts = [replace(chart, name=f"{setting.name}: {chart.name}") for chart in charts]
        introduction = f"{_headline(setting)}. {_lead(setting)}"
        sections.append(Section(shown(setting.name), [*charts, *_tables(setting)], introduction))
    return Page(
        "Study",
        file_name(result.input),
        headline,
        "In each setting, every method was tested on the same hidden labels, and each gap to the best was tested.",
        stats=stats,
        opening=[Section("", [_figures("All settings", caption, averages)])],
        sections=[*sections, _explanation(settings)],
        notes=[*result.notes, *(f"{own.name}: {line}" for own in settings for line in own.remarks())],
    )


def _explanation(settings: Sequence[Setting]) -> Section:
    protocols = dict.fromkeys("forward" if setting.is_timed else setting.protocol for setting in settings)
    methods = list(dict.fromkeys(row.method for own in settings for row in [*own.ranked, *own.average]))
    table = methods_table(methods, set().union(*(setting.built_in for setting in settings)))
    return Section("How the methods were tested", [table], " ".join(map(protocol_words, protocols)))


def _charts(setting: Setting) -> list[Chart]:
    measure, rows = setting.measure, setting.ranked
    by_method: dict[str, list[float]] = defaultdict(list)
    means = setting.by_repeat.group_by(["method", "repeat"], use_threads=False).aggregate([(measure.key, "mean")])
    for row in means.drop_null().to_pylist():
        by_method[row["method"]].append(row[f"{measure.key}_mean"])
    charts = [standings_chart(rows, by_method, measure)] if rows else []
    return [*charts, cost_chart(rows, measure)] if rows[1:] else charts


def _headline(setting: Setting) -> str:
    measure, rows = setting.measure, setting.ranked
    if not rows:
        return "No method could be scored"
    best, value = [row.method for row in rows if row.best], measure.spell(rows[0].value)
    if len(rows) == 1:
        return f"{_listed(best)} has {'a' if measure.name.startswith('mean') else 'an'} {measure.name} of {value}"
    if setting.target is None:
        return f"{_listed(best)} {'has' if len(best) == 1 else 'share'} the {measure.superlative}, {value}"
    target = shown(spoken(setting.target), 60)
    return f"{_listed(best)} {'finds' if len(best) == 1 else 'find'} {target} best, with an AUC′ of {value}"


def _lead(setting: Setting) -> str:
    close, unclear, worse = (
        [row.method for row in setting.ranked if row.verdict == verdict] for verdict in ("close", "unclear", "worse")
    )
    sentences = [
        close and f"{_listed(close)} {'is' if len(close) == 1 else 'are'} {setting.measure.closeness}.",
        unclear and f"The gap is too uncertain to call for {_listed(unclear)}.",
        worse and "Every other method is worse.",
        f"{shown(setting.design)}.",
        setting.tasks[1:] and f"The figures average {len(setting.tasks):,} tasks, each one class against the rest.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str))


def _verdict(setting: Setting) -> Verdict | None:
    if not setting.ranked:
        return None
    others = setting.ranked[1:]
    if not setting.beats_guessing:
        return Verdict("No method is clearly better than guessing", "poor")
    if not all(row.significant for row in others):
        return Verdict("No clear winner", "careful")
    return Verdict("A clear winner" if others else "Clearly better than guessing", "good")


def _stats(setting: Setting) -> list[Stat]:
    measure, rows = setting.measure, setting.ranked
    if not rows:
        return []
    best, asked = rows[0], len(setting.average)
    quickest = min((row for row in rows if row.verdict in AMONG_THE_BEST), key=lambda row: row.seconds)
    if setting.target is not None:
        second = Stat(
            f"Its ALC′, the top {setting.top:,}", f"{best.figures['alc_prime_k']:.3f}", "0 is chance, and 1 is perfect"
        )
    else:
        second = Stat("By guessing", measure.spell(best.baseline), f"always {measure.guess}")
    seconds = np.format_float_positional(quickest.seconds, 2, fractional=False, trim="-")
    cost = f"{seconds} s, with {measure.name} {measure.spell(quickest.value)}"
    return [
        Stat(f"Best {measure.name}", measure.spell(best.value), shown(best.method, 40)),
        second,
        *[Stat("Quickest of the best", shown(quickest.method, 40), cost)] * (len(rows) > 1),
        Stat("Methods scored", f"{len(rows):,}", f"of {asked:,}; the notes below say why" * (asked > len(rows))),
    ]


def _tables(setting: Setting) -> list[Table]:
    measure, rows = setting.measure, setting.ranked
    if not rows:
        return []
    judged = [measure.key, f"{measure.key}_sd", *["gap", "gap_low", "gap_high"] * (len(rows) > 1)]
    caption = (
        "The best come first. The gap is how far a method is behind the best, and low and high are the ends of its "
        f"95% interval. Close means shown to be {measure.closeness}; unclear means too uncertain to call. "
    ) * (len(rows) > 1)
    caption += "The sd is the standard deviation over the repeats." + _MEASURES.get(measure.key, "")
    table = standings_table(rows).select(["method", "verdict", *judged, *measure.others, "seconds"])
    kinds = dict.fromkeys(judged if measure.in_percent else ["error"], "percent")
    tables = [Table.of("The results", caption, table, kinds)]
    if len(setting.tasks) > 1:
        by_task = setting.paper_table("").led_by([row.method for row in rows]).to_arrow()
        tables.append(_figures("Each class against the rest", legend(measure, "*"), by_task))
    return tables


def _figures(title: str, caption: str, table: pa.Table) -> Table:
    return Table.of(title, caption, table, dict.fromkeys(table.column_names[1:], "figures"))


def _listed(names: Sequence[str]) -> str:
    """
    >>> _listed("abc"), _listed("abcdefg")
    ('a, b and c', 'a, b, c, d and 3 others')
    """
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    *first, last = (shown(name, 40) for name in names)
    return f"{', '.join(first)} and {last}" if first else last
