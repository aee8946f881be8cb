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


_READERS: dict[bytes, Callable[[str], str]] = {
    b"x-gmail-labels": _gmail_labels,
    b"x-mozilla-status": _bits(deleted=0x8),
    b"x-mozilla-status2": _bits(deleted=0x200000),
    b"x-mozilla-draft-info": lambda value: DRAFT,
    b"x-mozilla-keys": _keywords,
    b"x-keywords": _keywords,
    b"x-evolution": _bits(deleted=0x2, draft=0x4, spam=0x80),
    b"status": _letters,
    b"x-status": _letters,
    b"x-unsent": lambda value: DRAFT * (value == "1"),
    b"x-uniform-type-identifier": lambda value: DRAFT * value.endswith("mail-draft"),
    b"x-spam-flag": lambda value: SPAM * value.startswith("yes"),
    b"x-spam-status": lambda value: SPAM * value.startswith("yes"),
    b"auto-submitted": lambda value: (  # RFC 3834
        AUTOMATIC_REPLY if value.startswith("auto-replied") else GENERATED * value.startswith("auto")
    ),
    b"x-autoreply": lambda value: AUTOMATIC_REPLY * (value != "no"),
    b"x-autorespond": lambda value: AUTOMATIC_REPLY,
    b"x-cron-env": lambda value: GENERATED,
    b"content-type": lambda value: AUTOMATIC_REPLY * value.startswith("multipart/report"),  # a bounce or a receipt
    b"precedence": lambda value: {"auto_reply": AUTOMATIC_REPLY, "bulk": BULK, "junk": BULK}.get(value, ""),
    b"list-unsubscribe": lambda value: BULK,
}
MARKING_FIELDS = frozenset(_READERS)


def mark_of_header(fields: Mapping[bytes, list[str]], subject: str) -> str:
    """One of the marks above, or nothing."""
    mark = AUTOMATIC_REPLY if _AUTOMATIC_SUBJECT.match(subject) else ""
    if not MARKING_FIELDS.isdisjoint(fields):
        for name, read in _READERS.items():
            if name in fields and (found := read(readable(fields[name][0]).lower())):
                return mark or found if found == BULK else found
    return mark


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
    return bool(_ROBOT.fullmatch(address))


def readable(text: str) -> str:
    """With the encoded words of RFC 2047 decoded."""
    try:
        return str(make_header(decode_header(text))) if "=?" in text else text
    except (HeaderParseError, LookupError, ValueError):
        return text
