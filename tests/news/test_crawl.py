import asyncio
import gzip
import json
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from nodelabel import InputError, news
from tests.news.site import page, rss

STORY = "The council voted on Tuesday to rebuild the old harbour bridge, which has been closed since the flood.\n"
LONG = STORY + "Work is to start in the spring and should take about two years, the engineers told the meeting."


def item(name, **more):
    return {"title": f"Story {name}", "link": f"/{name}", "description": f"Summary {name}", **more}


@pytest.fixture
def crawl(site, store):
    def run(*paths, **options):
        rows = [path if isinstance(path, tuple) else (path, "news", "") for path in paths]
        return news.crawl(
            [{"url": site.url(p), "tags": t, "location": at} for p, t, at in rows], store, **options
        ).summary

    return run


def test_three_formats_give_full_text_and_dates(site, crawl, sql):
    atom = '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>B</title><link href="/b"/></entry></feed>'
    as_json = {
        "version": "https://jsonfeed.org/version/1.1",
        "items": [{"id": "1", "url": site.url("/c"), "title": "C"}],
    }
    site.pages |= {
        "/rss": rss(item("a", pubDate="Mon, 01 Jan 2024 02:00:00 +0200")),
        "/atom": atom,
        "/json": json.dumps(as_json),
    }
    site.pages |= {f"/{name}": page(LONG) for name in "ab"}
    site.pages["/c"] = 200, {"Content-Encoding": "gzip"}, gzip.compress(page(LONG).encode())
    summary = crawl("/rss", "/atom", "/json", contact="me@example.org")
    assert (summary["added"], summary["pages_fetched"]) == (3, 3)
    assert sql("SELECT text FROM articles") == [(LONG,)] * 3
    assert sql("SELECT time FROM articles WHERE title = 'Story a'") == [(1704067200,)]
    assert all("me@example.org" in request.headers["User-Agent"] for request in site.requests)


def test_requests_are_conditional_and_pages_are_fetched_once(site, crawl):
    validators = {"ETag": '"v1"', "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
    site.pages["/feed"] = lambda ask: (
        (304, {}, "") if ask.headers["If-None-Match"] == '"v1"' else (200, validators, rss(item("a")))
    )
    site.pages["/a"] = page(LONG)
    assert crawl("/feed", every=0.01, rounds=3)["feeds_unchanged"] == 1
    assert site.asked("/feed")[2].headers["If-Modified-Since"] == validators["Last-Modified"]
    assert len(site.asked("/a")) == len(site.asked("/robots.txt")) == 1


def never_answers(request):
    request.server.closing.wait(20)


def never_ends(request):
    request.answer(200, {}, "<rss>")
    for _ in range(400):
        request.wfile.write(b" ")
        if request.server.closing.wait(0.05):
            break


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (never_answers, "no whole answer"),
        (never_ends, "no whole answer"),
        (b" " * (2 << 20), "larger than"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * (2 << 20))), "larger than"),
        ((429, {"Retry-After": "0"}, ""), "HTTP 429"),
        ((500, {}, ""), "HTTP 500"),
        ((302, {"Location": "/bad"}, ""), "too many redirects"),
        (page(LONG), "not a feed"),
    ],
    ids=range(8),
)
def test_a_bad_feed_fails_alone_and_is_retried(site, crawl, monkeypatch, answer, reason):
    monkeypatch.setattr("nodelabel.news.crawling.FEED_BYTES", 1 << 20)
    site.pages |= {"/bad": answer, "/good": rss(item("a"))}
    summary = crawl("/bad", "/good", timeout=2, full_text=False)
    assert (summary["feeds_failed"], summary["added"]) == (1, 1)
    assert reason in summary["failures"][site.url("/bad")]
    site.pages["/bad"] = rss(item("b"))
    assert crawl("/bad", "/good", full_text=False)["articles"] == 2


@pytest.mark.parametrize("wait", ["3600", formatdate(time.time() + 86_400, usegmt=True)], ids=["seconds", "date"])
def test_retry_after_is_obeyed_across_runs(site, crawl, sql, wait):
    site.pages["/feed"] = 429, {"Retry-After": wait}, ""
    crawl("/feed")
    assert crawl("/feed")["feeds_waiting"] == 1
    assert len(site.asked("/feed")) == 1
    assert sql("SELECT next_try FROM feeds")[0][0] > time.time() + 3000


def test_repeated_failures_back_off_and_repeated_refusals_pause_the_host(site, crawl):
    site.pages |= {"/broken": (500, {}, "")} | {f"/{n}": (429, {}, "") for n in range(12)}
    crawl("/broken", every=0.01, rounds=4)
    assert len(site.asked("/broken")) == 2
    assert crawl(*(f"/{n}" for n in range(12)))["feeds_failed"] <= 4
    assert crawl("/11")["feeds_waiting"] == 1


def test_robots_rules_hold_for_feeds_pages_and_redirects(site, crawl, sql):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /*closed$\n"
    site.pages |= {"/feed": rss(item("closed"), item("moved")), "/moved": (301, {"Location": "/closed"}, "")}
    summary = crawl("/feed", "/feed-closed")
    assert not site.asked("/closed") + site.asked("/feed-closed")
    assert summary["page_failures"] == {"robots.txt forbids it": 2}
    assert sql("SELECT text FROM articles") == [("Summary closed",), ("Summary moved",)]


def test_nothing_is_fetched_while_robots_txt_fails(site, crawl):
    site.pages["/robots.txt"] = 500, {}, ""
    assert crawl("/feed")["feeds_failed"] == 1
    assert not site.asked("/feed")


def test_a_host_gets_two_requests_at_a_time(site, crawl):
    active, seen, pair = set(), [], threading.Barrier(2)

    def answer(request):
        active.add(request)
        pair.wait(10)
        time.sleep(0.02)
        seen.append(len(active))
        active.remove(request)
        return rss()

    site.pages |= {f"/{n}": answer for n in range(8)}
    assert crawl(*site.pages)["feeds_fetched"] == 8
    assert max(seen) == 2


def test_what_a_crawl_delay_leaves_no_time_for_waits(site, crawl):
    site.pages |= {"/robots.txt": "User-agent: nodelabel\nCrawl-delay: 3000\n", "/feed": rss()}
    summary = crawl("/feed")
    assert (summary["feeds_waiting"], summary["feeds_failed"]) == (1, 0)


def test_guids_are_not_trusted_and_an_article_has_the_tags_of_all_its_feeds(site, crawl, sql):
    site.pages["/one"] = rss(item("a", guid="same"), item("b", guid="same"), item("c"), {"title": "No link"})
    site.pages["/two"] = rss(item("a", guid="other", link="/a?utm_source=two#top"), {"title": "No link"})
    for _ in range(2):
        assert crawl(("/one", "sport; uk", "London"), ("/two", "money", "Paris"))["articles"] == 4
    tags = "SELECT tag FROM tags JOIN articles ON id = article WHERE title = 'Story a' ORDER BY tag"
    assert sql(tags) == [("London",), ("Paris",), ("money",), ("sport",), ("uk",)]
    crawl(("/two", "business", ""))
    assert sql(tags) == [("London",), ("business",), ("sport",), ("uk",)]
    crawl(("/one", "", ""))
    assert len(sql(tags)) == 4
    crawl(("/one", "", ""), ("/two", "business", ""))
    assert sql(tags) == [("business",)]


def test_items_that_share_one_link_are_all_kept(site, crawl, sql):
    site.pages["/feed"] = rss(item("a", link="/all"), item("b", link="/all"))
    crawl("/feed")
    assert sql("SELECT text FROM articles") == [("Summary a",), ("Summary b",)]


def test_a_link_to_a_file_is_not_followed(site, crawl, sql, file):
    local = file("notes.html", page(LONG)).as_uri()
    site.pages |= {"/feed": rss(item("a", link=local), item("b")), "/b": (302, {"Location": local}, "")}
    crawl("/feed")
    assert sql("SELECT text FROM articles") == [("Summary a",), ("Summary b",)]


def test_a_page_that_fails_is_retried_although_its_feed_has_moved_on(site, crawl, sql):
    site.pages |= {"/feed": rss(item("a")), "/a": (500, {}, "")}
    assert crawl("/feed")["pages_waiting"] == 1
    site.pages |= {"/feed": rss(), "/a": page(LONG)}
    assert crawl("/feed")["pages_waiting"] == 0
    assert sql("SELECT text FROM articles") == [(LONG,)]


def test_a_page_that_is_a_week_overdue_is_given_up(site, crawl, sql):
    site.pages |= {"/feed": rss(item("a")), "/a": (500, {}, "")}
    crawl("/feed")
    assert crawl("/feed", full_text=False)["pages_waiting"] == 1
    sql("UPDATE to_fetch SET next_try = next_try - 8 * 86400")
    assert crawl("/feed", full_text=False)["pages_given_up"] == 1


def test_requests_to_a_host_keep_their_distance(site, crawl):
    site.pages |= {f"/{n}": rss() for n in range(3)}
    summary = crawl(*site.pages, delay="999d")  # longer than the machine has been up
    assert (len(site.requests), summary["feeds_waiting"]) == (1, 3)


def test_the_store_is_readable_during_a_crawl_and_whole_after_a_kill(site, store, sql, file):
    reached = threading.Event()

    def stall(request):
        reached.set()
        never_answers(request)

    site.pages |= {f"/{n}": page(LONG) for n in range(6)} | {"/feed": rss(*map(item, range(6))), "/3": stall}
    feeds = file("feeds.csv", f"url,tags\n{site.url('/feed')},news\n")
    with subprocess.Popen([sys.executable, "-m", "nodelabel", "news", "crawl", feeds, "--store", store]) as crawler:
        try:
            assert reached.wait(60)
            assert sql("SELECT count(*) FROM articles") == [(6,)]
        finally:
            crawler.kill()
    site.pages["/3"] = page(LONG)
    assert news.crawl(feeds, store).summary["added"] == 0
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert sql("SELECT text FROM articles") == [(LONG,)] * 6


def test_the_list_is_read_again_each_round_and_a_slip_in_it_is_survived(site, store, file):
    site.pages |= {"/one": rss(item("a")), "/two": rss(item("b"))}
    feeds = file("feeds.txt", site.url("/one"))
    edits, rounds = iter([site.url("/two"), "oops", ""]), []

    def edit(result):
        rounds.append(result.summary)
        feeds.write_text(next(edits))

    news.crawl(feeds, store, every=0.01, rounds=3, on_round=edit)
    assert [summary["added"] for summary in rounds] == [1, 1, 0]
    assert "Kept the earlier list" in rounds[2]["notes"][0]


def test_it_runs_where_an_event_loop_does(site, crawl):
    async def notebook_cell():
        return crawl("/feed")

    site.pages["/feed"] = rss(item("a"))
    assert asyncio.run(notebook_cell())["added"] == 1


def test_a_password_is_sent_and_no_secret_is_shown_or_left_readable(site, store):
    news.add([{"text": "An archive"}], store)
    assert store.stat().st_mode & 0o077 == 0
    store.chmod(0o644)
    paths = "/a?token=sesame", "/a?token=sesame2", "/b?u=Sesame7", "/c/sesame0123456789/rss"
    result = news.crawl([site.url("/feed").replace("//", "//ann:sesame@"), *map(site.url, paths)], store)
    assert site.asked("/feed")[0].headers["Authorization"].startswith("Basic")
    assert len(result.summary["failures"]) == 5
    assert "sesame" not in (repr(result) + str(result.summary)).lower()
    assert store.stat().st_mode & 0o077 == 0
    for feeds in ("https://ann:sesame@a.example/", ["ftp://ann:sesame@a.example/?key=sesame"]):
        with pytest.raises(InputError) as refusal:
            news.crawl(feeds, store)
        assert "sesame" not in str(refusal.value)


def test_a_redirect_that_sets_a_cookie_gets_it_back(site, crawl):
    site.pages["/feed"] = lambda ask: (
        rss(item("a"))
        if ask.headers["Cookie"] == "seen=1"
        else (302, {"Set-Cookie": "seen=1", "Location": "/feed"}, "")
    )
    assert crawl("/feed", full_text=False)["added"] == 1


def test_gzip_in_several_members_is_read_to_its_end(site, crawl):
    feed = rss(*map(item, "abc")).encode()
    site.pages["/feed"] = 200, {"Content-Encoding": "gzip"}, gzip.compress(feed[:200]) + gzip.compress(feed[200:])
    assert crawl("/feed", full_text=False)["added"] == 3


def test_a_retry_date_without_a_zone_is_in_utc(site, crawl, sql, monkeypatch):
    later = int(time.time()) + 86_400
    site.pages["/feed"] = 503, {"Retry-After": time.asctime(time.gmtime(later))}, ""
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "JST-9")
            time.tzset()
            crawl("/feed")
    finally:
        time.tzset()
    assert sql("SELECT next_try FROM feeds")[0][0] == pytest.approx(later, abs=600)


def test_a_bad_interval_is_refused(crawl):
    with pytest.raises(InputError, match="such as 45s, 30m"):
        crawl("/feed", every="often")
