"""One round of the crawler: every feed that is due, and then the pages of the articles that wait for their text.

A feed's items and its validators are stored in one transaction, and a page waits in the store until its text is
there, so a round may be killed at any moment.
"""

from __future__ import annotations

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import httpx

from nodelabel.core.progress import progress
from nodelabel.core.threads import thread_count
from nodelabel.news.addresses import without_password, without_secrets
from nodelabel.news.feed_list import Tags
from nodelabel.news.feeds import Item, parse_feed
from nodelabel.news.fetching import CONNECTIONS, PER_HOST, Fetcher, FetchError, PostponedError, Reply
from nodelabel.news.store import Store, add_article, find_article, keep_private, scalar, transaction
from nodelabel.news.web_text import page_text, plain_text

FEED_BYTES, PAGE_BYTES = 20 << 20, 5 << 20
PAGE_ATTEMPTS = 4
LONGEST_QUEUE = 7 * 86_400  # seconds that a page may be overdue, as behind a long Crawl-delay
FIRST_BACK_OFF, LONGEST_BACK_OFF = 600, 86_400
HOSTS_AT_ONCE = 4 * CONNECTIONS  # bounds the pages that wait in memory for their turn to be parsed
COUNTS = (
    *("feeds_fetched", "feeds_unchanged", "feeds_failed", "feeds_waiting"),
    *("added", "pages_fetched", "pages_given_up"),
)

Row = tuple[Any, ...]


def back_off(failures: int) -> float:
    """Seconds to wait. A first failure is tried again in the next round, however soon that is.

    >>> [back_off(failures) / 60 for failures in (1, 2, 3, 99)]
    [0.0, 10.0, 20.0, 1440.0]
    """
    return min(FIRST_BACK_OFF << min(failures - 2, 20), LONGEST_BACK_OFF) if failures > 1 else 0


class Round:
    def __init__(self, store: Store, fetcher: Fetcher, full_text: bool = True) -> None:
        self.store, self.fetcher, self.full_text = store, fetcher, full_text
        self.counts = Counter(dict.fromkeys(COUNTS, 0))
        self.failures: dict[str, str] = {}
        self.page_failures: Counter[str] = Counter()
        self.parsers = ThreadPoolExecutor(min(thread_count(), 4))

    async def run(self, feeds: Mapping[str, Tags], seconds: float) -> dict[str, Any]:
        """Start no request after `seconds`, and no feed after half of them. Return the summary."""
        store, memory, start = self.store, self.fetcher.memory, time.monotonic()
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(CONNECTIONS))  # look-ups block a thread
        self._register(feeds)
        memory.paused = dict(store.execute("SELECT host, next_try FROM hosts WHERE next_try > ?", (time.time(),)))
        try:
            query = "SELECT url, id, etag, modified, failures FROM feeds WHERE next_try <= ? ORDER BY next_try, id"
            due = [row for row in store.execute(query, (time.time(),)) if row[0] in feeds]
            await self._visit("Fetching feeds", self._feed, due, start + seconds / (1 + self.full_text))
            if self.full_text:
                query = """SELECT url, id, private_ok, failures FROM to_fetch CROSS JOIN articles ON id = article
                    WHERE next_try <= ? ORDER BY failures, id"""
                await self._visit(
                    "Fetching articles", self._page, store.execute(query, (time.time(),)).fetchall(), start + seconds
                )
            overdue = store.execute("DELETE FROM to_fetch WHERE next_try < ?", (time.time() - LONGEST_QUEUE,))
            self.counts["pages_given_up"] += overdue.rowcount
        finally:
            await self.fetcher.close()
            self.parsers.shutdown(cancel_futures=True)
            with transaction(store):
                store.executemany("INSERT OR REPLACE INTO hosts VALUES (?, ?)", memory.paused.items())
        tried = sum(self.counts[f"feeds_{outcome}"] for outcome in ("fetched", "unchanged", "failed"))
        return dict(self.counts) | {
            "feeds": len(feeds),
            "feeds_waiting": len(feeds) - tried,
            "feeds_untagged": sum(not tags for tags in feeds.values()),
            "pages_waiting": scalar(store, "SELECT count(*) FROM to_fetch"),
            "articles": scalar(store, "SELECT count(*) FROM articles"),
            "failures": dict(sorted(self.failures.items())),
            "page_failures": dict(self.page_failures.most_common()),
        }

    def _register(self, feeds: Mapping[str, Tags]) -> None:
        """Tags belong to the feed, so correcting one in the list corrects the feed's past articles too."""
        lists_tags = any(feeds.values())  # a bare list of addresses must not wipe those that are stored
        if any(without_secrets(url) != url for url in feeds):
            keep_private(self.store)
        with transaction(self.store):
            for url, tags in feeds.items():
                self.store.execute("INSERT OR IGNORE INTO feeds (url) VALUES (?)", (url,))
                feed = scalar(self.store, "SELECT id FROM feeds WHERE url = ?", url)
                if lists_tags:
                    self.store.execute("DELETE FROM feed_tags WHERE feed = ?", (feed,))
                self.store.executemany("INSERT INTO feed_tags VALUES (?, ?, ?)", [(feed, *tag) for tag in tags])

    async def _visit(
        self, title: str, job: Callable[..., Awaitable[None]], rows: Sequence[Row], deadline: float
    ) -> None:
        """Each host has its own queue, so that a slow one holds up no other."""
        self.fetcher.deadline = deadline
        queues: dict[str, deque[Row]] = defaultdict(deque)
        for row in rows:
            queues[httpx.URL(row[0]).host].append(row)
        turns = deque(queue for queue in queues.values() for _ in range(min(PER_HOST, len(queue))))

        async def work(advance: Callable[[int], None]) -> None:
            while turns:
                queue = turns.popleft()
                while queue and time.monotonic() < deadline:
                    with suppress(PostponedError):
                        await job(*queue.popleft())
                    advance(1)

        with progress(title, len(rows)) as advance:
            await asyncio.gather(*(work(advance) for _ in range(min(len(turns), PER_HOST * HOSTS_AT_ONCE))))

    async def _parse(self, function: Callable[..., Any], *arguments: object) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self.parsers, function, *arguments)

    async def _feed(self, url: str, feed: int, etag: str | None, modified: str | None, failures: int) -> None:
        headers = {name: value for name, value in [("If-None-Match", etag), ("If-Modified-Since", modified)] if value}
        try:
            reply = await self.fetcher.get(url, FEED_BYTES, True, headers)
            is_new = reply.response.status_code != 304
            address, charset = without_password(reply.url), reply.response.charset_encoding
            items = await self._parse(parse_feed, reply.body, address, charset) if is_new else []
        except (FetchError, ValueError) as error:
            next_try = time.time() + max(back_off(failures + 1), getattr(error, "wait", 0))
            query = "UPDATE feeds SET failures = failures + 1, next_try = ?, error = ? WHERE id = ?"
            self.store.execute(query, (next_try, str(error), feed))
            shown = without_secrets(url)
            self.failures[f"{shown} (feed {feed})" if shown in self.failures else shown] = str(error)
            self.counts["feeds_failed"] += 1
            return
        if is_new:
            validators = (reply.response.headers.get(name, "") for name in ("etag", "last-modified"))
            etag, modified = (value if value.isascii() else None for value in validators)
        with transaction(self.store):
            for item in items:
                self._store_item(feed, item, reply)
            query = "UPDATE feeds SET etag = ?, modified = ?, failures = 0, next_try = ?, error = NULL WHERE id = ?"
            self.store.execute(query, (etag, modified, int(time.time()), feed))
        self.counts["feeds_fetched" if is_new else "feeds_unchanged"] += 1

    def _store_item(self, feed: int, item: Item, reply: Reply) -> None:
        if not (item.has_page or item.title or item.content):
            return
        if (article := find_article(self.store, item.key)) is None:
            now = int(time.time())
            when = item.time if item.time and 0 < item.time < now + 86_400 else now
            article = add_article(
                self.store, item.key, when, item.url, plain_text(item.title), plain_text(item.content)
            )
            self.counts["added"] += 1
            if self.full_text and item.has_page:
                self.store.execute("INSERT INTO to_fetch VALUES (?, ?, 0, ?)", (article, reply.private_ok, now))
        self.store.execute("INSERT OR IGNORE INTO carried VALUES (?, ?)", (article, feed))

    async def _page(self, url: str, article: int, private_ok: int, failures: int) -> None:
        """An article whose page cannot be had keeps the text that its feed gave."""
        try:
            reply = await self.fetcher.get(url, PAGE_BYTES, bool(private_ok), kind="page")
            text = await self._parse(page_text, reply.body, reply.response.charset_encoding)
            self.counts["pages_fetched"] += 1
        except FetchError as error:
            self.page_failures[str(error)] += 1
            if not error.final and failures + 1 < PAGE_ATTEMPTS:
                query = "UPDATE to_fetch SET failures = failures + 1, next_try = ? WHERE article = ?"
                self.store.execute(query, (time.time() + max(back_off(failures + 1), error.wait), article))
                return
            self.counts["pages_given_up"] += 1
            text = ""
        with transaction(self.store):
            if self.store.execute("DELETE FROM to_fetch WHERE article = ?", (article,)).rowcount:
                query = "UPDATE articles SET text = ?1 WHERE id = ?2 AND length(text) < length(?1)"
                self.store.execute(query, (text, article))
