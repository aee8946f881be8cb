"""The thresholds of `records.linking`: the user's, the paper's, and looser ones for a small corpus."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from nodelabel.core.errors import InputError
from nodelabel.records.counts import Limits

WEIGHTS = ("log", "chi-squared", "count")
LARGEST_P = 0.25  # keeps the threshold above 1, and so the log weights above 0
NO_LIMIT = 2**31 - 2
PRESETS: dict[str, dict[str, Any]] = {"paper": {"min_tagged": 1, "max_entities": NO_LIMIT}}
"""Where a preset differs from the first values in `Settings`. It also leaves nothing to be chosen."""

SMALL_CORPUS = 20_000  # documents; more always get the paper's thresholds
ENOUGH_NODES = 500
WORTHWHILE = 1.25  # times as many nodes, for which looser thresholds are taken
MAIN_COMPONENT = 0.8  # the share of the nodes with which the largest component stands for the whole
LOOSER_LINKS: tuple[dict[str, Any], ...] = (
    {"target_degree": np.inf},
    {"target_degree": np.inf, "min_mentions": 3, "min_cooccurrence": 3},
    {"target_degree": np.inf, "min_mentions": 3, "min_cooccurrence": 2},
)
LOOSER_LABELS = (0.01, 0.05)
_CHOOSABLE = frozenset(["min_mentions", "min_cooccurrence", "target_degree", "all_components", "label_p"])


@dataclass(frozen=True)
class Settings:
    """Each but `free`, which names those that may be chosen from the corpus, is also a command-line option."""

    min_mentions: int = 5
    min_cooccurrence: int = 5
    min_tagged: int = 3
    max_entities: int = 200
    link_p: float = 0.01
    label_p: float = 0.001
    bonferroni: bool = True
    target_degree: float = 1.4
    all_components: bool = False
    weights: str = "log"
    topics: str | Sequence[str] | None = None
    disjoint_labels: bool = False
    free: frozenset[str] = frozenset()

    @classmethod
    def of(cls, preset: str | None = None, **options: Any) -> Settings:
        """An option that is None counts as not given."""
        given = {name: value for name, value in options.items() if value is not None}
        if preset is None:
            return cls(**given, free=_CHOOSABLE - given.keys())
        if preset not in PRESETS:
            raise InputError(f"`preset` is {preset!r}. Give {' or '.join(PRESETS)}, or leave it out.")
        return cls(**(PRESETS[preset] | given))

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(Limits)):
            value = getattr(self, name)
            self._need(name, isinstance(value, int | np.integer) and 1 <= value < 2**31, "a whole number above 0")
        for name in ("link_p", "label_p"):
            value = getattr(self, name)
            self._need(name, isinstance(value, float) and 1e-200 <= value <= LARGEST_P, "a p-value such as 0.01")
        degree = self.target_degree
        self._need(
            "target_degree", isinstance(degree, int | float) and degree > 0, "a number above 0, or inf for no filter"
        )
        self._need("weights", self.weights in WEIGHTS, f"one of {', '.join(WEIGHTS)}")

    def _need(self, name: str, is_met: object, wanted: str) -> None:
        if not is_met:
            raise InputError(f"`{name}` is {getattr(self, name)!r}. Give {wanted}.")

    @property
    def limits(self) -> Limits:
        return Limits(self.min_mentions, self.min_cooccurrence, self.min_tagged, self.max_entities)

    def choosing(self, **values: Any) -> Settings:
        """With those of the values that the user has left free."""
        return replace(self, **{name: value for name, value in values.items() if name in self.free})

    def looser_for_links(self) -> Iterator[Settings]:
        return (looser for values in LOOSER_LINKS if (looser := self.choosing(**values)) != self)

    def looser_for_labels(self, topics: int) -> Iterator[Settings]:
        """Only where rare entities are let in, and never so far that chance would give one node in eight a topic."""
        if self.min_mentions < Settings.min_mentions and "label_p" in self.free:
            yield from (replace(self, label_p=p) for p in LOOSER_LABELS if p * topics <= LARGEST_P)

    @property
    def chosen(self) -> dict[str, Any]:
        """What was chosen from the corpus, where that is not the paper's value."""
        names = (field.name for field in fields(self) if field.name in self.free)
        return {name: getattr(self, name) for name in names if getattr(self, name) != getattr(Settings, name)}

    def as_json(self) -> dict[str, Any]:
        """None stands for no limit."""
        values = {name: value for name, value in asdict(self).items() if name != "free"}
        return values | {name: None for name in ("target_degree", "max_entities") if values[name] >= NO_LIMIT}
