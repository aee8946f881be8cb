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
_USER = re.compile(r"^((?:[\w+.-]+:)?//|)[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"([?&;][\w.%-]*?(?:token|key|secret|auth|pass|password|passwd|pwd|pw|sig|signature|sessionid|credential|jwt)=)[^&#]+",
    re.IGNORECASE,
)
# A parameter that is neither a short word nor a small number, or a part of the path that looks random or is a UUID.
_TOKEN = re.compile(
    r"([?&;][^=&#]*=|\?(?![^&#]*=))(?!(?:[a-z_-]{1,11}|\d{1,6}|rss2)(?![^&#]))[^&#]+"
    r"|(?<![:/])/(?=[^/?#]*?(?:(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[^\W_]{12}|[^\W_]{24}|[\da-f]{8}-[\da-f]{4}-))[^/?#]+"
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


def site_of(url: str) -> str | None:
    found = re.match(r"https?://(?:www\.)?([^/?#]+)", without_password(url).lower())
    return found[1] if found else None


def without_password(url: str) -> str:
    return _USER.sub(r"\1", url)


def without_credentials(url: str) -> str:
    """Without the password and the parameters that are named as secrets.

    >>> without_credentials("https://ann:pw@example.org/a?id=7&api_key=abc")
    'https://example.org/a?id=7&api_key=***'
    """
    return _SECRET_PARAMETER.sub(r"\1***", without_password(url))


def without_secrets(url: str) -> str:
    """A feed's address for a message. Private feeds also put tokens under other names, and in the path.

    >>> without_secrets("https://example.org/u/9f86d081884c7d65/world-news-2024.xml?u=Zk3vQ8xLw2Rt")
    'https://example.org/u/***/world-news-2024.xml?u=***'
    """
    return _TOKEN.sub(lambda found: f"{found[1] or '/'}***", without_credentials(url))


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
