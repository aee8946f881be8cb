"""The private-address guard. The resolver and the transport are mocks, so nothing here opens a socket."""

import asyncio
import os

import httpx
import pytest

from nodelabel.news.addresses import permitted
from nodelabel.news.crawling import Round
from nodelabel.news.fetching import Fetcher, Manners, Memory
from nodelabel.news.store import open_store
from tests.news.site import rss

PUBLIC = "93.184.216.34"
NAMES = {"news.example": [PUBLIC], "intranet.example": ["10.0.0.5"], "mixed.example": ["10.0.0.5", PUBLIC]}


def crawl(store, feed, pages, make_transport=httpx.MockTransport):
    """Return the round's summary and the requests that reached the transport."""
    requests = []

    async def resolver(host):
        return NAMES.get(host, [host])

    def answer(request):
        requests.append(request)
        status, headers, body = pages.get(request.url.path, (404, {}, ""))
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(body.encode()))

    fetcher = Fetcher(Manners(delay=0), Memory(), resolver, make_transport(answer))
    with open_store(store, create=True) as opened:
        return asyncio.run(Round(opened, fetcher).run({feed: set()}, 60)), requests


@pytest.mark.parametrize("host", ["intranet.example", "127.0.0.1", "192.168.1.1", "[::1]", "[::ffff:10.0.0.5]"])
def test_a_public_feed_reaches_no_private_address_by_link_or_redirect(store, host):
    items = {"title": "a", "link": f"http://{host}/a"}, {"title": "b", "link": "/moved"}
    pages = {"/feed": (200, {}, rss(*items)), "/moved": (302, {"Location": f"http://{host}/b"}, "")}
    summary, requests = crawl(store, "https://news.example/feed", pages)
    assert summary["page_failures"] == {"a private address": 2}
    assert {request.url.host for request in requests} == {PUBLIC}


@pytest.mark.parametrize("path", ["/feed", "/robots.txt"])
def test_nor_does_a_redirect_of_the_feed_or_of_its_robots_txt(store, path):
    _, requests = crawl(
        store, "https://news.example/feed", {path: (302, {"Location": "http://intranet.example/x"}, "")}
    )
    assert {request.url.host for request in requests} == {PUBLIC}


def test_the_checked_address_is_the_one_used_and_the_certificate_is_checked_against_the_name(store):
    _, requests = crawl(store, "https://mixed.example/feed", {})
    seen = {(request.url.host, request.headers["host"], request.extensions["sni_hostname"]) for request in requests}
    assert seen == {(PUBLIC, "mixed.example", "mixed.example")}


@pytest.mark.parametrize(
    ("variables", "host", "proxy"),
    [
        ({"https_proxy": "http://proxy.example:3128"}, "news.example", "http://proxy.example:3128"),
        ({"https_proxy": "proxy.example:3128"}, "news.example", "http://proxy.example:3128"),
        ({"https_proxy": "proxy.example:3128", "no_proxy": "news.example"}, PUBLIC, None),
        ({"http_proxy": "http://proxy.example:3128"}, PUBLIC, None),
        ({"no_proxy": "other.example"}, PUBLIC, None),
    ],
)
def test_only_a_proxy_is_given_names_and_only_public_ones(store, monkeypatch, variables, host, proxy):
    proxies = set()

    def mock_the_real_transport(answer):
        def transport(verify, proxy):
            proxies.add(proxy)
            return httpx.MockTransport(answer)

        monkeypatch.setattr(httpx, "AsyncHTTPTransport", transport)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    pages = {"/feed": (200, {}, rss({"title": "a", "link": "https://intranet.example/a"}))}
    _, requests = crawl(store, "https://news.example/feed", pages, mock_the_real_transport)
    assert ({request.url.host for request in requests}, proxies) == ({host}, {proxy})


def test_a_cookie_does_not_follow_a_redirect_to_another_site(store):
    pages = {"/feed": (302, {"Set-Cookie": "seen=1", "Location": "https://mixed.example/b"}, "")}
    _, requests = crawl(store, "https://news.example/feed", pages)
    assert "/b" in [request.url.path for request in requests]
    assert not any("cookie" in request.headers for request in requests)


def test_a_private_feed_that_the_user_listed_may_link_to_private_pages(store):
    pages = {"/feed": (200, {}, rss({"title": "a", "link": "http://192.168.1.1/a"})), "/a": (200, {}, "<p>a</p>")}
    assert crawl(store, "http://intranet.example/feed", pages)[0]["pages_fetched"] == 1


def test_addresses_in_disguise_and_link_local_ones():
    assert permitted(["64:ff9b::a00:5", "2002:a00:5::", "100.64.0.1", "0.0.0.0", "224.0.0.1"], False)[0] == []
    assert permitted(["169.254.0.7", "fe80::1"], True)[0] == []
