"""The report of `rank`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from nodelabel.core.errors import counted
from nodelabel.core.labels import Labels
from nodelabel.core.wording import spoken
from nodelabel.dataset.labels import POSITIVE
from nodelabel.model.model import NEARLY_ALL
from nodelabel.report.bar_charts import evidence_chart
from nodelabel.report.colours import ALARM, HIGHLIGHT
from nodelabel.report.explorer import Explorer
from nodelabel.report.maps import Colouring, network_map
from nodelabel.report.page import Page, Section, Stat, Verdict
from nodelabel.report.pages.common import LAYOUT, OF_ALL_TIMES, UNTESTED, input_facts, passed
from nodelabel.report.ranking_charts import alc_chart, lift_chart, roc_chart
from nodelabel.report.table import KnownLabels, Review, Table
from nodelabel.report.text import file_name, percent, shown

if TYPE_CHECKING:
    from nodelabel.results.ranking import Ranking
    from nodelabel.validation.lift import Lift

MOST_HIGHLIGHTED = 100
_NOT_A_TARGET = "#7f9fd8"


def ranking_page(result: Ranking) -> Page:
    test, target = result.performance, shown(spoken(result.target), 60)
    rows = "nodes" if result.asked.times is None else "rows"
    headline = f"{counted(result.ranked, rows)} ranked "
    headline += "by likeness to the known ones" if target == POSITIVE else f"for {target}"
    basis = "known positives alone" if result.positives_only else f"known targets among {result.labelled:,} labels"
    lead = [result.advice, f"The list is cut after {len(result):,}." * (len(result) < result.ranked)]
    if result.supported_share < NEARLY_ALL:
        lead.insert(0, f"The labels speak for {percent(result.supported_share)} of these {rows}; the rest are guesses.")
    lead.append(f"The ranking learned from {result.positives:,} {basis}.")
    stats = [Stat("Ranked", f"{result.ranked:,}", f"{rows} without a label")]
    charts, verdict, about_the_test = evidence_chart(result.evidence), UNTESTED, ""
    if result.tested is None or test.lift is None or test.k is None:
        headline += ", untested"
    else:
        if not test.beats_chance:
            headline += ", but not clearly better than by chance"
            verdict = Verdict("Not clearly better than chance", "poor")
        elif not test.top_beats_chance:
            headline += ". In the test, the top was not clearly better than chance."
            verdict = Verdict("Better than chance only over the whole list", "careful")
        else:
            headline += _worth_reviewing(result)
            verdict = passed("Clearly better than chance", result.warnings)
        others = "unlabelled nodes, some of which may be targets too" if result.positives_only else "other labels"
        about_the_test = (
            f"To test the ranking, {test.hidden_positives:,} targets were hidden among "
            f"{test.hidden_labels - test.hidden_positives:,} {others}. The top {test.k:,} held "
            f"{_count(test.found_in_top_k)} of them, where chance gives {_count(test.chance_in_top_k)}. "
            "For AUC′ and ALC′, 0 is chance and 1 is perfect."
        )
        at_least, share = "at least; " * result.positives_only, test.hidden_positives / test.hidden_labels
        stats = [
            Stat(f"Precision at {test.k:,}", percent(test.precision_at_k), f"{at_least}of the test's top were targets"),
            Stat(f"Recall at {test.k:,}", percent(test.recall_at_k), "of the hidden targets were in that top"),
            Stat("Average precision", f"{test.average_precision:.2f}", f"chance gives {share:.2g}"),
            _lift_stat("AUC′, the whole list", test.lift["all"]),
            _lift_stat(f"ALC′, the top {test.k:,}", test.lift["top"]),
        ]
        curves = {result.method: result.curves} if result.curves else {}
        charts = [lift_chart(curves, target, test.k), roc_chart(curves), alc_chart(*result.tested, test.k), *charts]
    return Page(
        "Ranking",
        file_name(result.overview.input),
        headline,
        " ".join(filter(None, lead)),
        verdict,
        stats,
        result.warnings,
        opening=[Section("", [_review_table(result)] if result.review else [])],
        explorer=_explorer(result, target),
        sections=[Section("How far to trust it", charts, about_the_test)],
        facts=input_facts(result.overview, result.dataset, method=result.method, seed=result.seed),
        notes=result.overview.notes,
        known=_known(result),
    )


def _worth_reviewing(result: Ranking) -> str:
    """The shortest top that should hold half of the targets, or else the longest that the list has."""
    if not (listed := [own for own in result.review if own.top <= len(result)]):
        return ""
    step = next((own for own in listed if own.expected_share >= 0.5), listed[-1])
    found = f"{percent(step.expected_share)} of those not yet known"
    if step.expected_hits is not None:
        found = f"{max(step.expected_hits, 1):,.0f}, or {percent(step.expected_share)} of all"
    return f". Review the top {step.top:,} to find about {found}."


def _review_table(result: Ranking) -> Table:
    steps = result.review
    columns: dict[str, list[Any]] = {"review_the_top": [own.top for own in steps]}
    caption = "How many of the positives not yet known to expect, going by where the hidden ones fell."
    if not result.positives_only:
        columns["expected_targets"] = [round(own.expected_hits or 0) for own in steps]
        columns["hit_rate"] = [(own.expected_hits or 0) / own.top for own in steps]
        caption = "What to expect from going so far down the list. The figures add up the nodes' probabilities."
    columns["share_of_all_targets"] = [own.expected_share for own in steps]
    caption += f" To list more than {len(result):,}, run again with a larger top." * (steps[-1].top > len(result))
    kinds = dict.fromkeys(("hit_rate", "share_of_all_targets"), "share")
    return Table.of("How many to review", caption, pa.table(columns), kinds)


def _known(result: Ranking) -> KnownLabels:
    """The user's own classes. A reader who knows only that a node is not the target can say just that."""
    given, (rest, target) = result.given, result.labels.classes
    if result.positives_only and len(given.classes) == 1:
        return KnownLabels(result.dataset.network.ids, result.labels, result.asked, [target])
    choices = list(dict.fromkeys([*given.classes, *[rest] * isinstance(given, Labels)]))
    return KnownLabels(result.dataset.network.ids, given, result.asked, choices)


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
    codes = np.append(2 - labels.codes, -1)[labels.latest_rows(network.size)]
    codes[top] = 0
    classes = [f"top {len(top):,}", target, labels.classes[0]]
    colouring = Colouring(classes, [HIGHLIGHT, ALARM, _NOT_A_TARGET], codes, codes > 0, unclassed="ranked lower")
    colouring = colouring.beside_other_kinds(result.dataset, labels.nodes)
    caption = f"{LAYOUT} Known targets are red, and the top is orange." + OF_ALL_TIMES * (labels.times is not None)
    about = "The likeliest come first. "
    about += "The score only orders them." if result.positives_only else f"The score is the probability of {target}."
    about += f" The list is cut after {len(result):,} of {result.ranked:,}." * asked_for_a_top
    return Explorer(
        network,
        colouring,
        lambda: network_map(network, colouring, caption, top if len(top) else None, ringed=codes == 1),
        "The ranking",
        about,
        result.table,
        result.nodes,
        {} if result.positives_only else {"score": "share"},
        best_first=True,
        relations=result.dataset.relations,
        review=Review(proposed=labels.classes[1]),
        guesses=~result.table["supported"].to_numpy(),
    )
