"""The errors that users are meant to read."""

import re
from collections.abc import Iterable
from itertools import islice
from numbers import Real


class NodelabelError(Exception):
    """A failure with a message for the user. The command prints it and exits with status 2."""


class InputError(NodelabelError, ValueError):
    """Bad input. The message names the file, the row, the cause and the remedy."""


class NotApplicableError(NodelabelError):
    """The method cannot work on this kind of data."""


def examples(values: Iterable[object], limit: int = 3) -> str:
    """Quote the first few of a user's values for a message.

    >>> examples("abcd")
    "'a', 'b', 'c', ..."
    """
    first = [repr(str(value)[:60]) for value in islice(values, limit + 1)]
    return ", ".join(first if len(first) <= limit else [*first[:limit], "..."])


_IRREGULAR = {"entities": "entity", "stories": "story", "people": "person"}


def counted(count: int, plural: str) -> str:
    """A count and its noun phrase.

    >>> counted(1, "labels not in network"), counted(1200, "nodes"), counted(1, "aliases merged")
    ('1 label not in network', '1,200 nodes', '1 alias merged')
    """
    singular = _IRREGULAR.get(plural) or re.sub(r"(?<=as|ss)es\b|(?<!s)s\b", "", plural, count=1)
    return f"{count:,} {singular if count == 1 else plural}"


def check_count(name: str, value: object) -> int:
    """A whole number from 1, which may be written as 10.0."""
    if not isinstance(value, Real) or not (float(value) >= 1 and float(value).is_integer()):
        raise InputError(f"`{name}` is {value!r}. Give a whole number: 1 or more.")
    return int(float(value))


def check_share(name: str, value: object, *, ends_ok: bool) -> None:
    if value is not None and not (isinstance(value, Real) and (0 < float(value) < 1 or (ends_ok and value in (0, 1)))):
        raise InputError(f"`{name}` is {value!r}. Give a fraction {'from 0 to 1' if ends_ok else 'between 0 and 1'}.")
