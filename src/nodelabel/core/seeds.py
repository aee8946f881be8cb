"""The check on every seed that a user gives."""

from numbers import Integral

from nodelabel.core.errors import InputError


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0.")
