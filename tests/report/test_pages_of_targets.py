"""Pages for several labels, numbers, times, kinds of node, support and saved models."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.dataset.load import load_target
from nodelabel.report import explorer
from tests.kinds_of_target import timed, untimed
from tests.report.results import MARKUP, result
from tests.report.test_working_in_a_page import labels_of, rows_of


def columns(table):
    return {column.key: column.values or column.texts for column in table.columns}


def dots(figure):
    return figure.axes[0].collections[-1].get_offsets().data


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("numbers", {"predicted", "intervals"}),
        ("sets", {"calibration", "coverage"}),
        ("timed-classes", {"time", "calibration", "coverage", "confusion", "evidence"}),
        ("timed-numbers", {"time", "predicted", "intervals", "evidence"}),
        ("saved", {"predicted", "intervals", "evidence", "drift"}),
    ],
)
def test_each_kind_has_its_charts(kind, names):
    assert set(result(kind).figures()) == {"network", *names}


def test_the_charts_of_numbers_agree_with_the_estimate_and_the_stated_level():
    prediction = nl.predict(*untimed("numbers"), method="harmonic", coverage=0.6)
    figures = prediction.figures()
    values, truth = dots(figures["predicted"]).T
    assert np.abs(values - truth).mean() == pytest.approx(prediction.summary["estimated_error"])
    assert dots(figures["intervals"])[:, 0].mean() == pytest.approx(0.6, abs=0.05)


def test_accuracy_over_time_shows_when_the_labels_changed():
    dataset, labels = timed("classes")
    changed = replace(labels, codes=np.where(labels.times == labels.times.max(), 1 - labels.codes, labels.codes))
    figure = nl.predict(dataset, changed).figures()["time"]
    (*earlier, last), (left, right), ticks = dots(figure)[:, 1], figure.axes[0].get_xlim(), figure.axes[0].get_xticks()
    assert left < ticks[0] < ticks[-1] == labels.times.max() < right
    assert last < 0.3 < 0.65 < min(earlier)


def test_the_table_of_labels_agrees_with_the_answers():
    prediction = result("sets")
    shown = columns(prediction.page().sections[1].blocks[0])
    chosen = [name for names in csv.reader(prediction.table["label"].to_pylist(), delimiter=";") for name in names]
    assert [int(count) for count in shown["predicted"]] == [chosen.count(name) for name in shown["label"]]
    assert dict(zip(shown["label"], map(float, shown["recall"]), strict=True)) == prediction.summary["recall"]


def sets_of(labels):
    return {node: set(np.array(labels.classes)[row]) for node, row in zip(labels.nodes, labels.member, strict=True)}


def test_a_set_can_be_filtered_by_one_label_and_edited(show, download):
    dataset, labels = untimed("sets")
    labels = replace(labels, classes=("a;b", '"law"', "=x, y", "trade", "travel"))
    prediction = nl.predict(dataset, labels, method="harmonic")
    page, sets = show(prediction), sets_of(replace(labels, nodes=prediction.nodes, member=prediction.answers.chosen))
    page.click("#nodes >> text=Filter")
    page.select_option("[aria-label='label has']", label="a;b")
    first, second, third, *others = (node for node in sets if "a;b" in sets[node])
    assert f"Download {3 + len(others)} rows" in page.inner_text("#nodes .tools")
    page.select_option("#nodes td select", label="Remove a;b")
    page.select_option("#nodes td select", label='Add "law"')
    page.select_option("#nodes td select >> nth=1", label="(none of them)")
    page.click("#nodes td button >> nth=2")
    _, again = load_target(dataset, download(page, "text=Download labels"), {})
    answers = {first: sets[first] - {"a;b"} | {'"law"'}, second: set(), third: sets[third]}
    assert sets_of(again) == sets_of(labels) | answers


def test_a_number_can_be_corrected(show, download):
    audit = result("numbers-audit")
    page, expected = show(audit), labels_of(audit.table)
    page.fill("td input", "-12.5")
    expected[audit.table["node"][0].as_py()] = -12.5
    dataset, again = load_target(audit.model.dataset, download(page, "text=Download labels"), {"task": "numeric"})
    assert dict(zip(dataset.network.ids.take(again.nodes).to_pylist(), again.values, strict=True)) == expected


def test_a_timed_row_has_its_own_details_and_answer(show, download):
    prediction, (_, labels) = result("timed-classes"), timed("classes")
    page, node = show(prediction), MARKUP + "n7"
    page.fill("#nodes [type=search]", node)
    rows = [row for row in prediction.table.to_pylist() if row["node"] == node]
    for place, row in enumerate(rows):
        page.click(f"#nodes td:first-child >> nth={place}")
        assert row["reason"] in page.inner_text("#chosen")
        assert f"{row['time']:%Y-%m-%d}" in page.inner_text("#chosen")
    page.click("#nodes td button")
    again = nl.predict(prediction.dataset, download(page, "text=Download labels"), label_time_column="time")
    assert again.summary["labelled"] == len(labels) + 1
    assert set(again.to_dict()) == set(prediction.to_dict()) - {(node, rows[0]["time"])}


def test_many_rows_of_few_nodes_do_not_swell_the_table(monkeypatch):
    monkeypatch.setattr(explorer, "LISTED_WHOLE", 10)
    monkeypatch.setattr(explorer, "LISTED_OF_MANY", 10)
    assert result("timed-classes").page().explorer.contents()[0].size <= 10 + 60


def test_unsupported_nodes_lead_the_page_are_marked_and_can_be_filtered(show, download):
    prediction = result("unsupported")
    page, supported = show(prediction), prediction.table["supported"].to_numpy()
    assert page.inner_text("h1").strip() == prediction.outcome.scope
    assert page.locator("#map circle[fill='#ffffff']").count() == (~supported).sum()
    assert page.locator("#nodes .nl-marked").count() == (~supported[:12]).sum()
    page.click("text='Supported only'")
    saved = rows_of(download(page, f"text=Download {supported.sum()} rows"))
    assert [row["label_set"] for row in saved] == prediction.table["label_set"].filter(supported).to_pylist()
    assert prediction.suggest(3).page().lead.startswith(prediction.outcome.scope)
    assert (
        prediction.explain(prediction.table["node"][int(supported.argmin())].as_py()).page().verdict.tone == "careful"
    )


@pytest.mark.parametrize("kind", ["kinds", "kinds-rank", "kinds-describe"])
def test_other_kinds_are_named_and_not_left_unanswered(kind, show):
    page = show(result(kind))
    legend = page.locator("#explorer .nl-legend li").all_inner_texts()
    assert {"device", "shop"} <= set(legend)
    assert "unanswered" not in legend
    assert page.locator("#map [data-diamond]").count() == 80
    page.click("#nodes td")
    assert "buys at" in page.inner_text("#chosen") or "uses" in page.inner_text("#chosen")


def test_a_saved_models_drift_is_a_warning():
    page = result("saved").page()
    assert page.lead.startswith("A saved model")
    assert "number of contacts" in page.warnings[-1]


def test_a_ranking_says_how_many_to_review_and_where_it_is_cut():
    ranking = result("kinds-rank")
    page = ranking.page()
    assert "Review the top" in page.headline
    assert page.lead.startswith(f"{ranking.advice} The list is cut after 60.")
    assert [stat.name for stat in page.stats[:3]] == ["Precision at 60", "Recall at 60", "Average precision"]
    expected = columns(page.opening[0].blocks[0])["expected_targets"]
    assert int(expected[0]) == round(ranking.table["score"].to_numpy()[:10].sum())


def test_a_rankings_labels_file_keeps_the_other_classes(show, download):
    made = simulate.network(200, 1000, 4, homophily=0.9)
    ranking = nl.rank(made.table, made.known(0.4), target="A", method="harmonic")
    page, (first, second) = show(ranking), ranking.table["node"].to_pylist()[:2]
    page.click("#nodes td button")
    page.select_option("#nodes td select >> nth=1", label="D")
    saved = {row["node"]: row["label"] for row in rows_of(download(page, "text=Download labels"))}
    assert saved == labels_of(made.known(0.4)) | {first: "A", second: "D"}
