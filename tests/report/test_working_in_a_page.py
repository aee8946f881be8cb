"""Filters, downloads and the review of labels, in headless Chromium."""

import csv
import io
from itertools import pairwise

import pyarrow as pa
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.io.formats.output import write_delimited
from nodelabel.report import table as tables
from nodelabel.results.tables import EdgeList
from tests.report.results import MARKUP, data, result

AWKWARD = ["=1+1", "'=x", "-x", "-1", "+1e3", "@ann", "@a(b)", 'a "b", c', "a;b", "007", "Zoë 語", "w" * 300, "a\tb"]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def labels_of(table):
    return dict(zip(table["node"].to_pylist(), table["label"].to_pylist(), strict=True))


def test_filters_combine_are_named_and_the_download_has_the_exact_rows(show, download):
    page, rows = show(result("predict")), result("predict").table.to_pylist()
    page.click("#nodes >> text=Filter")
    page.select_option("[aria-label='label is']", label=MARKUP + "A")
    page.fill("[aria-label='confidence at least']", "95")
    page.fill("[aria-label='reason contains']", "CONTACTS")
    kept = [row for row in rows if row["label"] == MARKUP + "A" and "contacts" in row["reason"]]
    sure = [(row["node"], row["confidence"]) for row in kept if row["confidence"] >= 0.95]
    assert page.locator("#nodes .filters-on button").all_inner_texts() == [
        f"label is {MARKUP}A ×",
        "confidence at least 95% ×",
        "reason contains “CONTACTS” ×",
        "Clear all",
    ]
    saved = rows_of(download(page, f"text=Download {len(sure)} rows"))
    assert [(row["node"], float(row["confidence"])) for row in saved] == sure
    assert 12 < len(sure) < len(kept)
    page.click("text=confidence at least 95% ×")
    assert page.input_value("[aria-label='confidence at least']") == ""
    assert f"of {len(kept)} that match" in page.inner_text("#nodes .nl-pager")


def test_a_download_is_the_file_that_nodelabel_would_write(show, download):
    table = pa.table({"=name": [*AWKWARD, "two\nlines"], "count": [2**60 + 1, -3, None, *range(11)]})
    written = io.BytesIO()
    write_delimited(table, written)
    saved = download(show(EdgeList(table, result("describe").overview)), "text=Download 14 rows")
    assert saved.read_bytes().decode("utf-8-sig") == written.getvalue().decode()


def test_an_audits_corrections_are_the_next_runs_labels(show, download):
    page, expected = show(result("audit")), labels_of(data()[1])
    first, second, third, fourth = page.locator("td:first-child").all_inner_texts()[:4]
    other = min(set(expected.values()) - {expected[second]})
    page.click("td button")
    page.select_option("td select >> nth=1", label=other)
    page.select_option("td select >> nth=2", label="(no label)")
    page.once("dialog", lambda dialog: dialog.accept("=new"))
    page.select_option("td select >> nth=3", label="Another class…")
    page.click("text=Next")
    page.click("text=Previous")
    assert page.get_attribute("td button", "aria-pressed") == "true"
    assert "You have reviewed 4 nodes" in page.inner_text(".review")
    expected |= {second: other, fourth: "=new"}
    del expected[third]
    again = nl.describe(data()[0], download(page, "text=Download labels"))
    nodes = again.dataset.network.ids.take(again.labels.nodes).to_pylist()
    assert dict(zip(nodes, [again.labels.classes[code] for code in again.labels.codes], strict=True)) == expected
    page.click("text=Filter")
    page.select_option("[aria-label='your label is']", label="confirmed")
    assert [(row["node"], row["your_label"]) for row in rows_of(download(page, "text=Download 1 row"))] == [
        (first, expected[first])
    ]


def test_awkward_ids_come_back_from_a_labels_file(show, download):
    edges = list(pairwise([*AWKWARD, "last"]))
    labels = {node: "xy"[place % 2] for place, node in enumerate(AWKWARD)}
    page = show(nl.predict(edges, labels, method="vote").suggest(1))
    page.select_option("td select", label="y")
    again = nl.describe(edges, download(page, "text=Download labels"))
    assert again.summary["classes"] == {"x": 7, "y": 7}


@pytest.mark.parametrize("positives_only", [False, True])
def test_confirmed_hits_of_a_ranking_leave_the_next_one(show, download, positives_only):
    made = simulate.network(200, 1000, homophily=0.9)
    known = labels_of(made.known(0.4))
    labels, target = ([node for node in known if known[node] == "A"], None) if positives_only else (known, "A")
    ranking = nl.rank(made.table, labels, target=target, method="harmonic", top=10)
    page = show(ranking)
    page.click("#nodes td button")
    page.select_option("#nodes td select >> nth=1", label="(no label)" if positives_only else "other than A")
    assert page.inner_text("#chosen h3") == "Choose a node"
    again = nl.rank(made.table, download(page, "text=Download labels"), target=target, method="harmonic")
    assert ranking.table["node"][0].as_py() not in again.table["node"].to_pylist()
    assert again.summary["positives"] == ranking.summary["positives"] + 1
    assert again.summary["labelled"] == ranking.summary["labelled"] + (1 if positives_only else 2)


def test_a_file_without_the_known_labels_says_so(show, download, monkeypatch):
    monkeypatch.setattr(tables, "MOST_KNOWN", 10)
    page = show(result("suggest"))
    page.select_option("td select", label=MARKUP + "B")
    assert "only your answers" in page.inner_text(".review")
    saved = rows_of(download(page, "text=Download your labels"))
    assert saved == [{"node": result("suggest").table["node"][0].as_py(), "label": MARKUP + "B"}]


def test_leaving_with_answers_that_are_not_downloaded_is_questioned(show, download):
    page = show(result("audit"))
    is_questioned = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert not page.evaluate(is_questioned)
    page.click("td button")
    assert page.evaluate(is_questioned)
    download(page, "text=Download labels")
    assert not page.evaluate(is_questioned)


def test_downloaded_aliases_merge_their_nodes(show, download):
    log = {"from": ["ann.lee@x.org", "ann.lee@y.org"], "to": ["bo@x.org"] * 2, "time": ["2024-03-01 09:00"] * 2}
    aliases = download(show(nl.describe(log)), "text=Download 1 row")
    assert nl.describe(log, aliases=aliases).summary["nodes"] == 2
