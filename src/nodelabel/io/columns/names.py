"""What the name of a column says about its use."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from nodelabel.io.edge_list import WEIGHT_NAMES


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _end_names(words: str, *marks: str) -> frozenset[str]:
    things = ("node", "id", "vertex", "user", "person", "name", "actor", "account", "protein", "gene", "author")
    stems = [*words.split(), *(thing + mark for thing in things for mark in marks)]
    endings = ("", "id", "node", "nodeid", "name", "user", "userid", "account", "address", "email")
    return frozenset(stem + ending for stem in stems for ending in endings)


SOURCE_NAMES = _end_names("source from src sender origin ego payer caller follower citing", "1", "a", "from") | {
    "startid"
}
TARGET_NAMES = _end_names(
    "target to dst dest tgt destination recipient receiver alter payee callee followee followed cited", "2", "b", "to"
) | word_set("endid recipients receivers torecipients toaddresses beneficiary")
COPY_NAMES = frozenset(
    kind + ending for kind in ("cc", "bcc") for ending in ("", "address", "addresses", "recipients", "email")
)

_EVENTS = ("", "sent", "send", "created", "message", "transaction", "txn", "tx", "payment", "event", "call", "block")
TIME_NAMES = frozenset(
    event + word for event in _EVENTS for word in ("time", "date", "timestamp", "datetime")
) | word_set("ts sent sentat senton datesent timesent createdat when epoch unixtime")
TYPE_NAMES = word_set("type kind recipienttype rtype reciptype field transactiontype channel")
MESSAGE_NAMES = word_set("messageid msgid mid mailid internetmessageid")
PAYMENT_NAMES = word_set("transactionid txid txnid paymentid transferid txhash transactionhash")
HEADER_WORDS = (SOURCE_NAMES | TARGET_NAMES | WEIGHT_NAMES - {"w", "n"}).union(
    TIME_NAMES, MESSAGE_NAMES, PAYMENT_NAMES, COPY_NAMES, word_set("parentid inreplyto inreplytoid")
)
"""The names that mark a row as the header of DATA."""

_TIME_WORDS = word_set("t ts time timestamp date datetime epoch year month day hour step since until onset terminus")
_SOURCE_WORDS = word_set(
    "source src from sender send sending origin orig originator start payer caller calling head subject debit debtor "
    "left first home winner"
)
_TARGET_WORDS = word_set(
    "target tgt dst dest destination to recipient receiver receive receiving resp beneficiary end payee callee called "
    "tail object credit creditor right second away loser"
)
_ORDINALS = (("1", "2"), ("0", "1"), ("a", "b"), ("i", "j"), ("u", "v"), ("x", "y"))
_GLUED = re.compile(r"^(source|src|from|target|tgt|dst|dest|to|start|end)(?=node|id|ip|addr|name|acc|user|host|port)")
# Where several pairs of columns name the same nodes, the earlier word is preferred.
NODE_WORDS = ("node", "vertex", "id", "ip", "h", "host", "addr", "address", "account", "acct", "user", "email", "name")


def words_of(name: str) -> list[str]:
    """
    >>> words_of("nameOrig"), words_of("srcip"), words_of("Account.1")
    (['name', 'orig'], ['src', 'ip'], ['account', '1'])
    """
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return [part for word in words for part in _GLUED.sub(r"\1 ", word).split()]


def says_time(name: str) -> bool:
    return not _TIME_WORDS.isdisjoint(words_of(name)) or "timestamp" in name.lower()


class NamedPair(NamedTuple):
    source: str
    target: str
    stem: tuple[str, ...]  # the words that the two names have in common


def paired_names(columns: Sequence[str]) -> list[NamedPair]:
    """Names that are the same but for a word that tells the two ends apart.

    >>> [pair[:2] for pair in paired_names(["dst_ip", "src_ip", "bytes", "Account", "Account.1"])]
    [('src_ip', 'dst_ip'), ('Account', 'Account.1')]
    """
    marks: defaultdict[tuple[str, ...], dict[str, str]] = defaultdict(dict)  # by stem: each column's other word
    for column in columns:
        words = tuple(words_of(column))
        marks[words][column] = ""
        for place, word in enumerate(words):
            marks[words[:place] + words[place + 1 :]][column] = word
    pairs: dict[tuple[str, str], NamedPair] = {}
    for stem, marked in marks.items():
        for (source, first), (target, second) in product(list(marked.items())[:20], repeat=2):
            is_copy = not first and target in (f"{source}.1", f"{source} ({second})")  # of a repeated name
            is_ordered = bool(stem) and ((first, second) in _ORDINALS or is_copy)
            if is_ordered or (first in _SOURCE_WORDS and second in _TARGET_WORDS):
                pairs.setdefault((source, target), NamedPair(source, target, stem))
    return list(pairs.values())


def longest_series(columns: Sequence[str]) -> list[str]:
    """
    >>> longest_series(["name", "friend1", "friend2", "age"])
    ['friend1', 'friend2']
    """
    series: defaultdict[str, list[str]] = defaultdict(list)
    for column in columns:
        if not column.isdecimal() and (stem := re.sub(r"\d+", "#", column.lower())) != column.lower():
            series[stem].append(column)
    return max(series.values(), key=len, default=[])
