"""Which addresses may be fetched, and when two of them are one article's."""

import ipaddress
import re
from collections.abc import Sequence
from urllib.parse import unquote, urljoin, urlsplit

import httpx

LONGEST_URL = 4000
_TRACKING = re.compile(
    r"(utm|at|ns|wt|mc|pk)[_.]\w+=|(fbclid|gclid|ocid|cmpid|cmp|xtor|ito|smid|smtyp|rss|emc|feedtype|feedname)="
    r"|(ref|src|source|from|partner|mod)=[^&]*(rss|feed|atom)",
    re.IGNORECASE,
)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def web_url(link: str, base: str = "") -> str | None:
    """The absolute form of a link, if it is an http or https address."""
    try:
        url = httpx.URL(urljoin(base, link.strip()))
        is_web = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 1 << 16
    except (ValueError, httpx.InvalidURL):
        return None
    return str(url) if is_web and link.strip() and len(link) <= LONGEST_URL else None


def url_key(url: str) -> str:
    """An address without what differs from feed to feed.

    >>> url_key("https://www.example.org/a/?utm_source=rss&id=7#top")
    'example.org/a?id=7'
    """
    parts = urlsplit(url)
    query = "&".join(sorted(part for part in parts.query.split("&") if part and not _TRACKING.match(part)))
    route = f"#{parts.fragment}" if parts.fragment.startswith(("!", "/")) else ""
    host = parts.netloc.rpartition("@")[2].removeprefix("www.")
    return host + unquote(parts.path).rstrip("/") + (f"?{query}" if query else "") + route


def without_password(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b""))


def permitted(addresses: Sequence[str], private_ok: bool) -> tuple[list[str], bool]:
    """Those of a host's IP addresses that may be contacted, and whether they are private.

    A host with any public address counts as public. Link-local addresses, where clouds keep secrets, never pass.
    """
    parsed = {address: _unwrapped(address) for address in addresses}
    if public := [address for address, ip in parsed.items() if ip.is_global and not ip.is_multicast]:
        return public, False
    return [address for address, ip in parsed.items() if private_ok and not (ip.is_link_local or ip.is_multicast)], True


def _unwrapped(address: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv4Address):
        return ip
    return ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
