"""The report of `rank`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from nodelabel.core.errors import counted
from nodelabel.core.wording import spoken
from nodelabel.dataset.labels import POSITIVE
from nodelabel.report.bar_charts import evidence_chart
from nodelabel.report.colours import ALARM, HIGHLIGHT
from nodelabel.report.explorer import Explorer
from nodelabel.report.maps import Colouring, network_map
from nodelabel.report.page import Page, Section, Stat, Verdict
from nodelabel.report.pages.common import UNTESTED, input_facts, passed
from nodelabel.report.ranking_charts import alc_chart, lift_chart, roc_chart
from nodelabel.report.table import KnownLabels, Review
from nodelabel.report.text import file_name, shown

if TYPE_CHECKING:
    from nodelabel.results.ranking import Ranking
    from nodelabel.validation.lift import Lift

MOST_HIGHLIGHTED = 100
_NOT_A_TARGET = "#7f9fd8"


def ranking_page(result: Ranking) -> Page:
    test, target = result.performance, shown(spoken(result.target), 60)
    headline = f"{counted(result.ranked, 'nodes')} ranked " + (
        "by likeness to the known ones" if target == POSITIVE else f"for {target}"
    )
    basis = "known positives alone" if result.positives_only else f"known targets among {result.labelled:,} labels"
    lead = f"The ranking learned from {result.positives:,} {basis}."
    stats = [Stat("Ranked", f"{result.ranked:,}", "nodes without a label")]
    charts, verdict = evidence_chart(result.evidence), UNTESTED
    if result.tested is None or test.lift is None or test.k is None:
        headline += ", untested"
    else:
        k, found, by_chance = test.k, test.found_in_top_k, test.chance_in_top_k
        others = (
            "unlabelled nodes, some of which may be targets too" if result.positives_only else "other hidden labels"
        )
        lead += (
            f" To test it, {test.hidden_positives:,} targets were hidden among "
            f"{test.hidden_labels - test.hidden_positives:,} {others}. "
            f"The top {k:,} held {_count(found)} of them, where chance gives {_count(by_chance)}."
        )
        if not test.beats_chance:
            headline, verdict = (
                f"{headline}, but not clearly better than by chance",
                Verdict("Not clearly better than chance", "poor"),
            )
        elif not test.top_beats_chance:
            headline += ". In the test, the top was not clearly better than chance."
            verdict = Verdict("Better than chance only over the whole list", "careful")
        else:
            verdict = passed("Clearly better than chance", result.warnings)
            if found >= 1.1 * by_chance:
                headline += f". In the test, the top held {_count(found / by_chance)} times as many as by chance."
        stats = [
            Stat(f"Targets in the test's top {k:,}", _count(found), f"chance gives {_count(by_chance)}"),
            _lift_stat("AUC′, the whole list", test.lift["all"]),
            _lift_stat(f"ALC′, the top {k:,}", test.lift["top"]),
            *stats,
        ]
        curves = {result.method: result.curves} if result.curves else {}
        charts = [lift_chart(curves, target, k), roc_chart(curves), alc_chart(*result.tested, k), *charts]
    scale = "For AUC′ and ALC′, 0 is chance and 1 is perfect. Everything here was measured on hidden labels."
    return Page(
        "Ranking",
        file_name(result.overview.input),
        headline,
        lead,
        verdict,
        stats,
        result.warnings,
        explorer=_explorer(result, target),
        sections=[Section("How far to trust it", charts, scale * bool(result.tested))],
        facts=input_facts(result.overview, method=result.method, seed=result.seed),
        notes=result.overview.notes,
        known=KnownLabels(result.dataset.network.ids, result.labels),
    )


def _count(value: float) -> str:
    """Tied scores share their places, so a count may have a fraction."""
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _lift_stat(name: str, lift: Lift) -> Stat:
    low, high = lift.interval
    chance = "p < 0.001" if lift.p_value < 0.001 else f"p = {lift.p_value:.2g}"
    return Stat(name, f"{lift.value:.2f}", f"95% interval {low:.2f} to {high:.2f}; {chance}")


def _explorer(result: Ranking, target: str) -> Explorer:
    network, labels = result.dataset.network, result.labels
    asked_for_a_top = len(result) < result.ranked
    top = result.nodes[: min(MOST_HIGHLIGHTED, len(result) if asked_for_a_top else max(len(result) // 20, 3))]
    codes = labels.per_node(network.size)
    known = codes >= 0
    codes[known] = 2 - codes[known]
    codes[top] = 0
    classes = [f"top {len(top):,}", target, labels.classes[0]]
    colouring = Colouring(classes, [HIGHLIGHT, ALARM, _NOT_A_TARGET], codes, known, unclassed="ranked lower")
    caption = (
        "Linked nodes are drawn close; the labels play no part in that. Known targets are red, and the top is orange."
    )
    meaning = "The score only orders them." if result.positives_only else f"The score is the probability of {target}."
    return Explorer(
        network,
        colouring,
        lambda: network_map(network, colouring, caption, top if len(top) else None, ringed=codes == 1),
        "The ranking",
        f"The likeliest nodes come first. {meaning}",
        result.table.drop_columns(["supported"] * (result.supported_share == 1)),
        result.nodes,
        {} if result.positives_only else {"score": "share"},
        best_first=True,
        relations=result.dataset.relations,
        review=Review(proposed=labels.classes[1]),
    )
