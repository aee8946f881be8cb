"""Lists of mail addresses, as RFC 5322 has them and as mail programs really write them.

`email.utils.getaddresses` makes two people of `Doe, John <j@x.org>`, or drops the whole list, by Python version.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|<[^<>]*+>|\\.|mailto:|smtp:|[(),;:]|[^"<(),;:\\]++|.', re.DOTALL | re.I)
_PLAIN = r"[\w.+=-]++@[\w.-]++"
_USUAL_ENTRY = re.compile(rf'\s*+(?:({_PLAIN})|(?:"([^"\\]*+)"|([\w .=?/+-]*+))\s*+<({_PLAIN})>)\s*+(?:[,;]|$)')
_USUAL_LIST = re.compile(rf"(?>{_USUAL_ENTRY.pattern})+\s*+")
_ADDRESS = re.compile(
    r"""(?:"[^"]*+"|(?<![^\s<>\[\]{}|,;:"])[^\s<>\[\]{}|,;:"@]++)@(?:\[[^\]\s]*+\]|[^\s<>\[\]{}|,;:"@]++)"""
)
# Some archives write "sending from" or "mailing off" for the @, and then @ or | for several letters and the dot.
LOSSY_ADDRESS = re.compile(r"(?<!\S)\S++ (?:@end[i|]ng [f|]rom|m@[il|]{3}[n@]g o[fi|]{2}) \S++")
_SPELLED_AT = re.compile(r"(?<=\S) at (?=[\w-]++\.[\w.-]++(?:\s|$))")
_SPACED_MARK = re.compile(r" ?([.@]) ?")
_COMMENT = re.compile(r"\([^()]*+\)")
_SUFFIX = re.compile(r"(Jr|Sr|II|III|PhD|MD|Esq)\.?")
_NOBODY = re.compile(r"undisclosed|unlisted.recipients|recipient.list|no to-header|^\W*$", re.I)


@dataclass
class _Entry:
    """The text between two separators."""

    words: list[str] = field(default_factory=list)
    comment: list[str] = field(default_factory=list)
    angled: str | None = None
    ends_with: str = ""

    @property
    def text(self) -> str:
        return " ".join("".join(self.words).split())


def parse_addresses(header: str) -> list[tuple[str, str]]:
    """Each (address in lower case, display name). Someone given by name alone has that name as their address.

    >>> parse_addresses("Doe, John <J@x.org>; ann at y.org (Ann), Team: bo@z.org;")
    [('j@x.org', 'Doe, John'), ('ann@y.org', 'Ann'), ('bo@z.org', '')]
    """
    if _USUAL_LIST.fullmatch(header):  # nearly all headers, at a tenth of the cost
        return [((a or b).lower(), (quoted or name).strip("' ")) for a, quoted, name, b in _USUAL_ENTRY.findall(header)]
    entries = _split(header)
    by_semicolons = any(entry.ends_with == ";" for entry in entries[:-1])
    found: list[tuple[str, str]] = []
    surname = ""
    for entry, following in zip(entries, [*entries[1:], _Entry()], strict=True):
        addresses, name = _read(entry)
        name, surname = ", ".join(filter(None, [surname, name])), ""
        if addresses:
            found += [(address, name or " ".join("".join(entry.comment).split())) for address in addresses]
        elif entry.ends_with == "," and _continues(following, by_semicolons):
            surname = name
        elif entry.angled is None and not _NOBODY.search(name):
            found.append((name, ""))
    return found


def name_words(text: str) -> list[str]:
    """In lower case, without accents."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", bare.casefold())


def _split(header: str) -> list[_Entry]:
    entries, depth = [_Entry()], 0
    unclosed = header.count("(") > header.count(")")
    for token in _TOKEN.findall(header):
        entry = entries[-1]
        if token == "(" and not unclosed:
            depth += 1
        elif depth:
            depth -= token == ")"
            entry.comment.append(token if depth else " ")
        elif token in ",;":
            entry.ends_with = token
            entries.append(_Entry())
        elif token == ":":  # what came before is a group's name
            entry.words.clear()
        elif token[0] == "<" and len(token) > 1:
            entry.angled = token[1:-1]
            entries.append(_Entry())
        elif token.lower() not in ("mailto:", "smtp:"):
            entry.words.append(token if token not in "()" else " ")
    return _rejoin(entries)


def _rejoin(entries: list[_Entry]) -> list[_Entry]:
    """An angle address ends its entry. Give it back the comment and separator that follow, and drop stray words."""
    joined: list[_Entry] = []
    for entry in entries:
        last = joined[-1] if joined else None
        if last and last.angled is not None and not last.ends_with and entry.angled is None and "@" not in entry.text:
            last.comment += entry.comment
            last.ends_with = entry.ends_with or " "
        else:
            joined.append(entry)
    return joined


def _read(entry: _Entry) -> tuple[list[str], str]:
    """An entry's addresses, and its other words."""
    text = entry.text
    if lossy := LOSSY_ADDRESS.search(entry.angled or text):
        return [lossy[0].lower()], _unquote(text.replace(lossy[0], ""))
    if entry.angled is not None:
        inner = _SPELLED_AT.sub("@", " ".join(_COMMENT.sub("", entry.angled).split()))
        inner = _SPACED_MARK.sub(r"\1", inner)
        if addresses := _ADDRESS.findall(inner)[-1:] or _ADDRESS.findall(text.replace('"', " ")):
            return [_tidy(address) for address in addresses], _unquote(text)
        # An Exchange name such as /O=FIRM/CN=JDOE, or a local user.
        return [] if _NOBODY.search(inner) else [inner.lower()], _unquote(text)
    spelled = _SPELLED_AT.sub("@", text) if "@" not in text else text
    if spelled.count("@") == 1:
        local, _, domain = spelled.partition("@")
        spelled = local + "@" + _SPACED_MARK.sub(r"\1", domain)
    if not _ADDRESS.search(spelled) or (spelled.count('"') == 2 and spelled[0] == spelled[-1] == '"'):
        spelled = _unquote(spelled)
    addresses = _ADDRESS.findall(spelled) or _ADDRESS.findall("".join(entry.comment))  # as in "Ann (a@x.org)"
    return [_tidy(address) for address in addresses], _unquote(_ADDRESS.sub("", spelled))


def _continues(entry: _Entry, by_semicolons: bool) -> bool:
    """Whether this entry is the rest of a name with an unquoted comma."""
    addresses, name = _read(entry)
    return bool(name) and '"' not in entry.text and (by_semicolons or bool(addresses or _SUFFIX.fullmatch(name)))


def _tidy(address: str) -> str:
    return address.strip("'").lower()


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text).strip("\"' []|")
