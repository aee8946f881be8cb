import shutil

import pytest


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
        page.on(
            "request", lambda sent: sent.url.startswith((path.as_uri(), "data:", "blob:")) or problems.append(sent.url)
        )
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture
def download(tmp_path):
    def press(page, button):
        with page.expect_download() as started:
            page.click(button)
        started.value.save_as(tmp_path / "downloaded.csv")
        return tmp_path / "downloaded.csv"

    return press
