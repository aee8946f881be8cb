"""The errors that users are meant to read."""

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
