"""Reports in headless Chromium, offline."""

import shutil

import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.report import explorer, sampling
from tests.report.results import KINDS, MARKUP, data, result, write_study


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's report. Afterwards, it must have asked for nothing and complained of nothing."""
    path, problems, pages = tmp_path / "report.html", [], []

    def open_report(outcome, **options):
        outcome.report(path)
        page = browser.new_page(offline=True, **options)
        page.set_default_timeout(15_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith((path.as_uri(), "data:")) or problems.append(sent.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert problems == []


def column(page, number):
    return page.locator(f"#nodes td:nth-child({number})").all_inner_texts()


@pytest.mark.parametrize("kind", [*KINDS, "study"])
def test_each_report_opens_cleanly_and_markup_stays_text(kind, show, tmp_path):
    page = show(nl.run_study(write_study(tmp_path)) if kind == "study" else result(kind))
    if page.locator("#nodes").count():
        page.click("#nodes tbody tr")
        assert page.inner_text("#chosen h3").startswith(MARKUP)
    assert page.locator("#intruder").count() == 0
    assert kind == "study" or MARKUP in page.inner_text("main")
    assert "nan" not in page.inner_text("main").lower().split()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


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
    page.fill("#nodes input", nodes[40].upper())
    assert column(page, 1)[0] == nodes[40]
    page.fill("#nodes input", "no such text")
    assert column(page, 1) == []
    page.fill("#nodes input", "")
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
