"""What mail programs and servers say of a message: that it is a draft, spam, deleted, or written by no person."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from functools import lru_cache

DRAFT, SPAM, DELETED = "draft", "spam", "deleted"
AUTOMATIC_REPLY, GENERATED = "automatic reply", "generated"
BULK = "bulk"  # a newsletter, unless it turns out to have come through a list
_BY_PRECEDENCE = DRAFT, SPAM, AUTOMATIC_REPLY, GENERATED, DELETED, BULK
LONGEST_ADDRESS = 255
LONGEST_READ = 1000  # letters of a field

_FOLDER_NAMES = {
    DRAFT: "drafts?|entwürfe|brouillons|borradores|bozze|concepten|rascunhos|черновики",
    SPAM: "spam|junk( e-?mail| mail)?|junk-e-mail|bulk mail|courrier indésirable|correo no deseado|спам",
    DELETED: "trash|bin|deleted( items| messages)?|papierkorb|gelöschte elemente|corbeille|éléments supprimés|papelera"
    "|cestino|prullenbak|lixeira|корзина",
}
_FOLDER = re.compile(
    rf"(?:inbox|\[gmail\])?[. -]?(?:{'|'.join(f'(?P<{mark}>{names})' for mark, names in _FOLDER_NAMES.items())})"
    r"(?:\.mbox|\.sbd|\.mbox\.gz)?"
)
_MAILDIR_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)$")
_AUTOMATIC_SUBJECT = re.compile(
    r"(?:\[[^\]]*\] ?)?(?:auto(?:matic)?[ -]?(?:reply|response)|out of office autoreply|automatische antwort"
    r"|réponse automatique|respuesta automática|undeliverable) ?:",
    re.IGNORECASE,
)
_ROBOT = re.compile(
    r"(?:[^@]*[-+._])?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply|mailer[-_]daemon)(?:[-+._][^@]*)?(?:@.*)?"
    r"|(?:postmaster|notifications?|bounces?|cron|jenkins|jira|bugzilla(?:-daemon)?|gerrit|gitlab|listserv|majordomo"
    r"|(?:[^@]*[-_])?bot|(?:build|dependa|syz)bot)(?:\+[^@]*)?@.*|.*\[bot\].*",
    re.IGNORECASE,
)


def _bits(**marks: int) -> Callable[[str], str]:
    """For a field that ends in flags in hexadecimal."""

    def read(value: str) -> str:
        found = re.match(r"(?:\w+-)?([\da-f]{4,8})\b", value)
        return next((mark for mark, bit in marks.items() if found and int(found[1], 16) & bit), "")

    return read


def _letters(value: str) -> str:
    """The status letters of an mbox, as mutt, Alpine and Dovecot write them."""
    return "" if not re.fullmatch("[roadft ]+", value) else DELETED if "d" in value else DRAFT * ("t" in value)


def _gmail_labels(value: str) -> str:
    return next(filter(None, (_mark_of_name(label.strip(' "')) for label in value.split(","))), "")


def _keywords(value: str) -> str:
    return SPAM * bool(re.search(r"(?:^|[\s,$])junk\b", value))


_READERS: dict[str, Callable[[str], str]] = {
    "x-gmail-labels": _gmail_labels,
    "x-mozilla-status": _bits(deleted=0x8),
    "x-mozilla-status2": _bits(deleted=0x200000),
    "x-mozilla-draft-info": lambda value: DRAFT,
    "x-mozilla-keys": _keywords,
    "x-keywords": _keywords,
    "x-evolution": _bits(deleted=0x2, draft=0x4, spam=0x80),
    "status": _letters,
    "x-status": _letters,
    "x-unsent": lambda value: DRAFT * (value == "1"),
    "x-uniform-type-identifier": lambda value: DRAFT * value.endswith("mail-draft"),
    "x-spam-flag": lambda value: SPAM * value.startswith("yes"),
    "x-spam-status": lambda value: SPAM * value.startswith("yes"),
    "auto-submitted": lambda value: (  # RFC 3834
        AUTOMATIC_REPLY if value.startswith("auto-replied") else GENERATED * value.startswith("auto")
    ),
    "x-autoreply": lambda value: AUTOMATIC_REPLY * (value != "no"),
    "x-autorespond": lambda value: AUTOMATIC_REPLY,
    "x-cron-env": lambda value: GENERATED,
    "content-type": lambda value: AUTOMATIC_REPLY * value.startswith("multipart/report"),  # a bounce or a receipt
    "precedence": lambda value: {"auto_reply": AUTOMATIC_REPLY, "bulk": BULK, "junk": BULK}.get(value, ""),
    "list-unsubscribe": lambda value: BULK,
}
MARKING_FIELDS = frozenset(_READERS)


def mark_of_header(fields: Mapping[str, str], subject: str) -> str:
    """One of the marks above, or nothing."""
    mark = AUTOMATIC_REPLY if _AUTOMATIC_SUBJECT.match(subject) else ""
    if MARKING_FIELDS.isdisjoint(fields):
        return mark
    found = {_mark_of_field(name, fields[name][:LONGEST_READ]) for name in MARKING_FIELDS.intersection(fields)}
    return next((each for each in _BY_PRECEDENCE if each in found or each == mark), "")


@lru_cache(1 << 10)
def _mark_of_field(name: str, value: str) -> str:
    return _READERS[name](readable(" ".join(value.split())).lower())


def mark_of_path(path: str) -> str:
    """From a Maildir's flags, or the name of a folder. `path` starts below the one that the user gave."""
    *folders, name = re.split(r"[/\\]", path)
    flags = found[1] if (found := _MAILDIR_FLAGS.search(name)) else ""
    by_name = next(filter(None, map(_mark_of_name, (*folders, name))), "")
    return DRAFT if "D" in flags else DELETED if "T" in flags else by_name


@lru_cache(1 << 10)
def _mark_of_name(name: str) -> str:
    return found.lastgroup or "" if (found := _FOLDER.fullmatch(name.lower().replace("_", " "))) else ""


def is_robot(address: str) -> bool:
    """By its name alone.

    >>> [is_robot(address) for address in ("no-reply@x.org", "ci-bot@x.org", "talbot@x.org")]
    [True, True, False]
    """
    return len(address) < LONGEST_ADDRESS and bool(_ROBOT.fullmatch(address))


def readable(text: str) -> str:
    """With the encoded words of RFC 2047 decoded."""
    try:
        return str(make_header(decode_header(text))) if "=?" in text else text
    except (HeaderParseError, LookupError, ValueError):
        return text
