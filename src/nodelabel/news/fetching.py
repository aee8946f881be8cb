"""Polite and bounded HTTP."""

from __future__ import annotations

import asyncio
import re
import socket
import time
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx
from protego import Protego

from nodelabel.news.addresses import permitted, web_url

AGENT = "nodelabel"
PER_HOST = 2
CONNECTIONS = 100
PUBLIC_DELAY = 0.5
MOST_REDIRECTS = 8
ROBOTS_BYTES = 512 << 10
ROBOTS_LIFE = 86_400
REFUSALS_BEFORE_PAUSE = 3
SHORTEST_PAUSE, LONGEST_PAUSE = 300, 7 * 86_400
_GZIP_MAGIC, _GZIP_OR_ZLIB = b"\x1f\x8b", zlib.MAX_WBITS | 32

Resolver = Callable[[str], Awaitable[list[str]]]


class FetchError(Exception):
    """`final` says that trying again is no use, and `wait` is the seconds that the server asked for."""

    def __init__(self, reason: str, *, final: bool = False, wait: float = 0) -> None:
        super().__init__(reason)
        self.final, self.wait = final, wait


class PostponedError(Exception):
    """The host may not be asked again within this round."""


@dataclass(frozen=True)
class Manners:
    timeout: float = 30
    delay: float | None = None
    contact: str | None = None


@dataclass(frozen=True)
class Reply:
    url: str
    response: httpx.Response
    body: bytes
    private_ok: bool  # whether what it links to may be private


@dataclass
class Memory:
    """What lasts from round to round."""

    paused: dict[str, float] = field(default_factory=dict)  # host to time
    robots: dict[str, tuple[float, Protego]] = field(default_factory=dict)  # address to expiry and rules


@dataclass
class _Host:
    addresses: asyncio.Future[list[str]]
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(PER_HOST))
    crawl_delay: float = 0
    last_start: float = float("-inf")  # the clock's zero may be a moment ago, on a machine that has just started
    refusals: int = 0


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return sorted({str(address[0]) for *_, address in found}, key=lambda address: (":" in address, address))


class Fetcher:
    """The requests of one round. `resolver` and `transport` stand in for the network in tests."""

    def __init__(
        self,
        manners: Manners,
        memory: Memory,
        resolver: Resolver = resolve,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.manners, self.memory, self.resolver, self.transport = manners, memory, resolver, transport
        self.deadline = float("inf")
        self.agent = f"{AGENT}/{version('nodelabel')}" + (f" (+{manners.contact})" if manners.contact else "")
        self.proxies = {} if transport else getproxies()
        self.hosts: dict[str, _Host] = {}
        self.robots: dict[str, asyncio.Future[Protego]] = {}
        self.slots = asyncio.Semaphore(CONNECTIONS)

    async def get(
        self, url: str, limit: int, private_ok: bool, headers: Mapping[str, str] | None = None, *, kind: str = "feed"
    ) -> Reply:
        """Follow redirects, checking each. Once a public host has had its say, no private one is asked."""
        cookies = httpx.Cookies()  # some sites redirect to themselves until theirs comes back
        for _ in range(MOST_REDIRECTS):
            target = httpx.URL(url)
            request = httpx.Request("GET", target, headers=headers, cookies=cookies)
            host = self._host(target)
            addresses, private_ok = await self._addresses(host, private_ok)
            if kind != "robots":
                await self._obey_robots(target, host, private_ok)
            async with host.slots, self._turn(target, host, private_ok):
                response, body = await self._request(request, addresses, private_ok, limit, kind)
            if not response.has_redirect_location:
                self._check_status(target, host, response)
                return Reply(url, response, body, private_ok)
            response.request = request  # cookies belong to the host's name, and not to the address that was dialled
            cookies.extract_cookies(response)
            if not (url := web_url(response.headers["location"], url) or ""):
                raise FetchError("redirected to something other than a web address", final=True)
        raise FetchError("too many redirects", final=True)

    async def close(self) -> None:
        pending: list[asyncio.Future[Any]] = [*self.robots.values(), *(host.addresses for host in self.hosts.values())]
        for future in pending:
            future.cancel()
        await asyncio.gather(*pending, return_exceptions=True)

    def _host(self, url: httpx.URL) -> _Host:
        if url.host not in self.hosts:
            self.hosts[url.host] = _Host(asyncio.ensure_future(self._look_up(url.raw_host.decode())))
        return self.hosts[url.host]

    async def _look_up(self, name: str) -> list[str]:
        try:
            async with self.slots, asyncio.timeout(self.manners.timeout):
                return await self.resolver(name)
        except (OSError, UnicodeError):
            return []

    async def _addresses(self, host: _Host, private_ok: bool) -> tuple[list[str], bool]:
        if not (found := await asyncio.shield(host.addresses)):
            raise FetchError("the host's name is not known")
        addresses, is_private = permitted(found, private_ok)
        if not addresses:
            raise FetchError("a private address", final=True)
        return addresses, is_private

    async def _obey_robots(self, url: httpx.URL, host: _Host, private_ok: bool) -> None:
        address = f"{url.scheme}://{url.netloc.decode()}/robots.txt"
        if address not in self.robots:
            self.robots[address] = asyncio.ensure_future(self._rules(address, private_ok))
        rules = await asyncio.shield(self.robots[address])
        host.crawl_delay = rules.crawl_delay(AGENT) or 0
        if not rules.can_fetch(str(url), AGENT):
            raise FetchError("robots.txt forbids it", final=True)

    async def _rules(self, address: str, private_ok: bool) -> Protego:
        """As RFC 9309 says, a missing file allows everything, and a failing server nothing."""
        if self.memory.robots.get(address, (0,))[0] < time.time():
            try:
                text = (await self.get(address, ROBOTS_BYTES, private_ok, kind="robots")).body.decode(
                    "utf-8-sig", "replace"
                )
            except FetchError as error:
                if not error.final:
                    raise FetchError(f"robots.txt: {error}", wait=error.wait) from None
                text = ""
            self.memory.robots[address] = time.time() + ROBOTS_LIFE, Protego.parse(text)
        return self.memory.robots[address][1]

    @asynccontextmanager
    async def _turn(self, url: httpx.URL, host: _Host, is_private: bool) -> AsyncIterator[None]:
        """Wait until the host may be asked, and hold one of the connections."""
        delay = PUBLIC_DELAY * (not is_private) if self.manners.delay is None else self.manners.delay
        while True:
            async with self.slots:
                now = time.monotonic()
                start = max(now, host.last_start + max(delay, host.crawl_delay))
                if start > self.deadline or self.memory.paused.get(url.host, 0) > time.time():
                    raise PostponedError
                if start == now:
                    host.last_start = now
                    yield
                    return
            await asyncio.sleep(start - now)

    async def _request(
        self, request: httpx.Request, addresses: list[str], is_private: bool, limit: int, kind: str
    ) -> tuple[httpx.Response, bytes]:
        """Connect to an address that was checked, so that a second look-up cannot give another."""
        url = request.url
        proxy = None if is_private else self._proxy_for(url)
        sent = {"User-Agent": self.agent, "Accept-Encoding": "gzip", **request.headers}
        targets = [url] if proxy else [url.copy_with(host=address) for address in addresses[:3]]
        extensions = {} if proxy else {"sni_hostname": url.raw_host.decode()}
        try:
            async with asyncio.timeout(self.manners.timeout), self._client(proxy) as client:
                while True:
                    try:
                        async with client.stream(
                            "GET", targets.pop(0), headers=sent, extensions=extensions
                        ) as response:
                            return response, await _body(response, limit, kind) if response.is_success else b""
                    except httpx.ConnectError:
                        if not targets:
                            raise
        except TimeoutError:
            raise FetchError(f"no whole answer in {self.manners.timeout:g} seconds") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ImportError, zlib.error) as error:
            raise FetchError(re.sub(r"\S+://\S+", "(an address)", str(error))[:200] or type(error).__name__) from None

    def _proxy_for(self, url: httpx.URL) -> str | None:
        proxy = self.proxies.get(url.scheme) or self.proxies.get("all")
        if not proxy or proxy_bypass(url.netloc.decode()):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _client(self, proxy: str | None) -> httpx.AsyncClient:
        """A client for one request. Idle connections to thousands of hosts would use up the process's files."""
        transport = self.transport or httpx.AsyncHTTPTransport(verify=_certificates(), proxy=proxy)
        return httpx.AsyncClient(transport=transport, timeout=None, trust_env=False)

    def _check_status(self, url: httpx.URL, host: _Host, response: httpx.Response) -> None:
        """One refusal concerns its address alone; several in a row pause the host."""
        status = response.status_code
        host.refusals = host.refusals + 1 if status in (429, 503) else 0
        if response.is_success or status == 304:
            return
        wait = _retry_after(response.headers.get("retry-after", ""), SHORTEST_PAUSE * (status == 429))
        if host.refusals >= REFUSALS_BEFORE_PAUSE:
            self.memory.paused[url.host] = time.time() + (wait or SHORTEST_PAUSE)
        raise FetchError(f"HTTP {status}", final=status < 500 and status not in (408, 429), wait=wait)


_certificates = cache(httpx.create_ssl_context)


async def _body(response: httpx.Response, limit: int, kind: str) -> bytes:
    """At most `limit` bytes once unpacked. httpx would unpack without a limit."""
    media = response.headers.get("content-type", "html").lower()
    if kind == "page" and "html" not in media:
        raise FetchError("not a web page", final=True)
    is_packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker, body, received = zlib.decompressobj(_GZIP_OR_ZLIB), bytearray(), 0
    async for piece in response.aiter_raw():
        received += len(piece)
        while piece and len(body) <= limit:
            if unpacker.eof and _GZIP_MAGIC.startswith(piece[:2]):  # gzip may come in several members
                unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
            elif unpacker.eof:
                break
            body += unpacker.decompress(piece, limit + 1 - len(body)) if is_packed else piece
            piece = unpacker.unused_data
        if max(received, len(body)) > limit:
            if kind == "robots":
                break
            raise FetchError(f"larger than {limit >> 20} MB", final=True)
    return bytes(body)


def _retry_after(header: str, default: float) -> float:
    try:
        if header.isdecimal():
            seconds: float = int(header)
        else:
            when = parsedate_to_datetime(header)
            seconds = when.replace(tzinfo=when.tzinfo or UTC).timestamp() - time.time()  # asctime names no zone
    except (TypeError, ValueError, OverflowError):
        return default
    return min(max(seconds, 0), LONGEST_PAUSE)
