"""The errors that users are meant to read."""

import re
from collections.abc import Iterable
from itertools import islice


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
