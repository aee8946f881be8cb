"""News feeds to a table of mentions. The verbs `crawl`, `add`, `network` and `who` are those of `api.news`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nodelabel.api.news import add as add
    from nodelabel.api.news import crawl as crawl
    from nodelabel.api.news import network as network
    from nodelabel.api.news import who as who

__all__ = ["add", "crawl", "network", "who"]


def __getattr__(name: str) -> Any:
    # `nodelabel.news` can only be this package, so it hands users on. Nothing in it calls the verbs.
    if name not in __all__:
        raise AttributeError(f"module 'nodelabel.news' has no attribute {name!r}")
    return getattr(import_module("nodelabel.api.news"), name)
