"""Reports in headless Chromium, offline."""

from itertools import combinations, pairwise

import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.report import explorer, sampling
from tests.report.results import KINDS, MARKUP, data, result, write_study

SIDES = ("left", "right"), ("top", "bottom")
CUES_SHOW_WHAT_IS_CUT_OFF = """() => [...document.querySelectorAll(".nl-scroll")].every(
    (box) => box.previousElementSibling.checkVisibility() === box.scrollWidth > box.clientWidth + 1)"""
SIZES_OF_CHART_TEXT = """[...document.querySelectorAll("svg text")].filter((text) => text.getBoundingClientRect().width)
    .map((text) => [parseFloat(getComputedStyle(text).fontSize), text.getScreenCTM()])
    .map(([size, { a, b }]) => size * Math.hypot(a, b))"""


def column(page, number):
    return page.locator(f"#nodes td:nth-child({number})").all_inner_texts()


@pytest.mark.parametrize("kind", [*KINDS, "study"])
def test_each_report_opens_cleanly_and_markup_stays_text(kind, show, tmp_path):
    page = show(nl.run_study(write_study(tmp_path)) if kind == "study" else result(kind))
    if page.locator("#nodes").count():
        page.click("#nodes tbody td")
        assert page.inner_text("#chosen h3").startswith(MARKUP)
    assert page.locator("#intruder").count() == 0
    assert kind == "study" or "<b id=intruder>" in page.inner_text("main")
    assert "nan" not in page.inner_text("main").lower().split()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.wait_for_function(CUES_SHOW_WHAT_IS_CUT_OFF)
    assert min(page.evaluate(SIZES_OF_CHART_TEXT), default=12) >= 11
    cards = page.locator(".nl-table").count()
    assert page.locator(".tools >> text=Filter").count() == page.locator(".tools >> text=Download").count() == cards


def test_long_names_leave_room_for_the_confidence_and_reason(show):
    edges = [(f"{'w' * 200}{node}", f"{'w' * 200}{node + 1}") for node in range(5)]
    page = show(nl.predict(edges, {edges[0][0]: "a" * 100, edges[-1][1]: "b"}, method="harmonic"))
    reason = page.locator("#nodes td:last-child").first.bounding_box()
    assert reason["x"] + reason["width"] <= page.viewport_size["width"]


def test_each_circle_tells_its_own_nodes_reason_and_contacts(show):
    page, rows = show(result("predict")), result("predict").table.to_pylist()
    edges, ids = data()[0].to_pylist(), result("predict").dataset.network.ids.to_pylist()
    for row in rows[::20]:
        page.locator("#map .nodes circle").nth(ids.index(row["node"])).click(force=True)
        contacts = {end for edge in edges if row["node"] in edge.values() for end in edge.values()} - {row["node"]}
        assert page.inner_text("#chosen h3") == row["node"]
        assert page.inner_text("#chosen h3 + p") == row["label"]
        assert row["reason"] in page.inner_text("#chosen")
        assert set(page.locator("#chosen li button").all_inner_texts()) == contacts
        assert page.locator("#map line").count() == len(contacts)
    contact = page.inner_text("#chosen li button")
    page.click("#chosen li button")
    assert page.inner_text("#chosen h3") == contact


def test_search_sort_pages_and_legend(show):
    page, table = show(result("predict")), result("predict").table
    nodes = table["node"].to_pylist()
    page.click("#nodes >> text=Next")
    assert column(page, 1) == nodes[12:24]
    page.fill("#nodes [type=search]", nodes[40].upper())
    assert column(page, 1)[0] == nodes[40]
    page.fill("#nodes [type=search]", "no such text")
    assert column(page, 1) == []
    page.fill("#nodes [type=search]", "")
    page.click("#nodes th >> text=confidence")
    assert column(page, 3)[0] == f"{min(table['confidence'].to_pylist()):.0%}"
    page.click("#explorer .nl-legend button >> nth=2")
    assert set(column(page, 2)) == {MARKUP + "C"}
    of_the_class = table["label"].to_pylist().count(MARKUP + "C") + result("predict").summary["classes"][MARKUP + "C"]
    assert page.locator("#map .nodes circle:not(.faded)").count() == of_the_class


def test_zooming_and_reset(show):
    page = show(result("describe"))
    whole = page.get_attribute("#map svg", "viewBox")
    page.click("[aria-label='Zoom in']")
    assert float(page.get_attribute("#map svg", "viewBox").split()[2]) < float(whole.split()[2])
    page.click("text=Reset")
    assert page.get_attribute("#map svg", "viewBox") == whole


def test_a_sampled_page_says_so_and_rows_off_the_map_can_be_chosen(show, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_SIZE", 300)
    monkeypatch.setattr(explorer, "LISTED_WHOLE", 1000)
    monkeypatch.setattr(explorer, "LISTED_OF_MANY", 1000)
    made = simulate.network(5000, 20_000, 40)
    page = show(nl.predict(made.table, made.known(0.2), method="vote"))
    assert "A sample: 300 of 5,000 nodes" in page.inner_text("#explorer")
    assert "Of 4,000 rows, this page holds 1,000 drawn at random" in page.inner_text("#nodes")
    told = []
    for row in page.locator("#nodes tbody tr").all()[:3]:
        row.click()
        told.append("not on the map" in page.inner_text("#chosen"))
    assert any(told)


def test_without_scripts_the_answer_map_and_first_rows_remain(show):
    page = show(result("predict"), java_script_enabled=False)
    assert "labels predicted" in page.inner_text("h1")
    assert page.locator("#map .nodes circle").count() == 150
    assert column(page, 1) == result("predict").table["node"].to_pylist()[:12]


def test_a_row_lets_other_keys_through_and_keeps_the_focus_after_enter(show):
    page, nodes = show(result("predict")), result("predict").table["node"].to_pylist()
    focused = "document.activeElement.cells[0].textContent"
    page.focus("#nodes tbody tr")
    for _ in ("Confirm", "Choose", "the next row"):
        page.keyboard.press("Tab")
    assert page.evaluate(focused) == nodes[1]
    page.keyboard.press("Enter")
    assert page.inner_text("#chosen h3") == page.evaluate(focused) == nodes[1]
    page.evaluate("getSelection().selectAllChildren(document.activeElement.cells[0])")
    page.keyboard.press("ControlOrMeta+c")
    page.focus("#nodes [type=search]")
    page.keyboard.press("ControlOrMeta+v")
    assert page.input_value("#nodes [type=search]").strip() == nodes[1]
    page.press("#chosen li button", "Enter")
    assert page.evaluate("document.activeElement.matches('#chosen h3')")


def test_a_search_puts_the_exact_id_first_or_says_what_is_known_of_it(show):
    ids = ["15002", "5002", "107", "7", "8"]
    page = show(nl.predict(list(pairwise(ids)), {"5002": "fraud", "8": "ok"}, method="harmonic"))

    def search(text):
        page.fill("#nodes [type=search]", text)
        return column(page, 1), page.inner_text("#nodes .notice")

    assert search("7") == (["7", "107"], "")
    assert search("500") == (["15002"], "The network has no node “500”.")
    assert search("5002") == (["15002"], "The node “5002” has the known label “fraud”. Show it")
    page.click("text=Show it")
    assert page.inner_text("#chosen h3") == "5002"


def test_a_search_of_a_sample_says_so_and_still_knows_every_label(show, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_SIZE", 50)
    monkeypatch.setattr(explorer, "LISTED_WHOLE", 50)
    monkeypatch.setattr(explorer, "LISTED_OF_MANY", 50)
    made = simulate.network(4000, 8000)
    known = made.known(0.2)
    prediction = nl.predict(made.table, known, method="vote")
    page = show(prediction)
    listed = set(page.evaluate("pageData.nodes.ids"))
    for table, words in (prediction.table, "is not in this page's sample"), (known, "has the known label"):
        page.fill("#nodes [type=search]", min(set(table["node"].to_pylist()) - listed))
        assert words in page.inner_text("#nodes .notice")


@pytest.mark.parametrize("way_out", ["text=Reset", ".filters-on button", "text=Clear all"])
def test_the_legends_filter_is_shown_and_can_be_turned_off(show, way_out):
    page = show(result("predict"))
    whole = column(page, 1)
    page.click("#explorer .nl-legend button >> nth=2")
    assert MARKUP + "C" in page.inner_text("#nodes .filters-on")
    assert column(page, 1) != whole
    page.click(way_out)
    assert column(page, 1) == whole
    assert page.locator(".faded, [aria-pressed=true], .filters-on:visible").count() == 0


def test_an_audit_marks_its_disputes_and_lists_untested_labels_last(show):
    made = simulate.network(34, 200, 2, homophily=0.8)
    labels = dict(zip(*made.labels.to_pydict().values(), strict=True)) | {"n0": "alone"}
    labels["n2"] = "A" if labels["n2"] == "B" else "B"
    audit = nl.predict(made.table, labels, method="vote").audit()
    disputed = [row["node"] for row in audit.table.to_pylist() if row["predicted"] != row["label"] != "alone"]
    page = show(audit)
    nodes, findings = (page.locator(f"td:nth-child({place})").all_inner_texts() for place in (1, 2))
    assert page.locator(".nl-marked td:first-child").all_inner_texts() == disputed == nodes[: len(disputed)] != []
    assert findings == ["disputed"] * len(disputed) + ["agrees"] * (33 - len(disputed)) + ["not tested"]
    assert nodes[-1] == "n0"
    assert f"for {len(disputed)} of 34 labels" in page.inner_text("h1")


def test_likely_aliases_come_before_the_map(show):
    log = {"from": ["ann.lee@x.org", "ann.lee@y.org"], "to": ["bo@x.org"] * 2, "time": ["2024-03-01 09:00"] * 2}
    page = show(nl.describe(log))
    assert "may name one node" in page.inner_text("header")
    assert page.locator("h3").first.inner_text() == "Ids that may name one node"


def test_a_comparison_is_sorted_and_explains_its_methods_and_protocol(show):
    compared = nl.compare(*data(), methods="gpa-dfst,wta-mst,harmonic", repeats=3, protocol="online")
    page = show(compared)
    methods = page.locator(".nl-table").first.locator("td:first-child").all_inner_texts()
    assert methods == compared.table.sort_by("error")["method"].to_pylist() != compared.table["method"].to_pylist()
    assert "a perceptron on the distances in a random depth-first spanning tree" in page.inner_text("main")
    assert "was then told each true label" in page.inner_text("main")


@pytest.mark.parametrize("width", [390, 1200])
def test_the_latent_map_keeps_ids_apart_and_its_table_has_the_positions(show, width):
    made = simulate.network(75, 400)
    page = show(
        nl.embed(made.table, made.known(0.5), dims=4, classifier="lda"), viewport={"width": width, "height": 800}
    )
    page.wait_for_selector("#map text")
    boxes = page.evaluate("[...document.querySelectorAll('#map text')].map((text) => text.getBoundingClientRect())")
    assert len(boxes) > 20
    for one, other in combinations(boxes, 2):
        assert min(min(one[end], other[end]) - max(one[start], other[start]) for start, end in SIDES) < 1
    assert {"z1", "z2", "z3", "z4"} <= set(page.locator("#nodes th").all_inner_texts())


def test_contacts_show_their_weight_and_direction(show):
    edges = [("x", "a", 1200), ("a", "x", 2), ("b", "x", 0.5), ("x", "c", 3)]
    page = show(nl.predict(edges, {"a": "red", "b": "blue", "c": "red"}, method="vote", directed=True))
    page.click("#nodes tbody td")
    assert page.locator("#chosen li button").all_inner_texts() == ["a", "c", "b"]
    ties = page.locator("#chosen li small").all_inner_texts()
    assert ties == ["outgoing 1,200 · incoming 2", "outgoing 3", "incoming 0.5"]
