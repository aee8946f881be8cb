"""Packages that only some features need."""

from importlib.util import find_spec

from nodelabel.core.errors import NodelabelError


def require(*modules: str, extra: str | None = None) -> None:
    """Say what to install if any of these is missing. Without an `extra`, pip knows them by the same names."""
    if missing := [module for module in modules if find_spec(module) is None]:
        origin, remedy = (f", from the {extra} extra", f"'nodelabel[{extra}]'") if extra else ("", " ".join(missing))
        raise NodelabelError(f"This needs {', '.join(missing)}{origin}. Run: pip install {remedy}")
