"""Pairs of ids that may be one person. They are suggested, never merged."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.logs import LogRecords

LARGEST_GROUP = 6  # a name that more ids share is a common name or a role
_ROLES = re.compile(
    r"(no|donot)?reply|info|admin|support|sales|contact|help|news(letter)?|(post|web)master|mail(erdaemon)?|team|"
    r"office|hello|billing|services?|notifications?|alerts?|root|feedback|marketing|security|customer(service|care)"
)


def suggest_aliases(dataset: Dataset) -> list[tuple[str, str, str]]:
    """(id, id, why) for a log's nodes, the surest reasons first. A pair comes once."""
    if not isinstance(dataset.records, LogRecords):
        return []
    ids = [node for node in dataset.network.ids.to_pylist() if "@" in node[1:] or not re.search(r"\d", node)]
    pairs: dict[tuple[str, str], str] = {}
    for one, other, why in (*_by_equal_keys(ids, dataset.records.log.display_names), *_by_initials(ids)):
        pairs.setdefault((min(one, other), max(one, other)), why)
    return [(*pair, why) for pair, why in pairs.items()]


def _by_equal_keys(ids: list[str], names: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    same_spelling, same_name, same_user = defaultdict(list), defaultdict(list), defaultdict(list)
    for node in ids:
        user, _, domain = node.partition("@")
        user = user.partition("+")[0]
        plain = "".join(_words(user)) or user
        same_spelling[plain, domain].append(node)
        name = names.get(node, "")
        if len(_words(name.replace("-", ""))) > 1 and "@" not in name:  # e-mail and Jean-Luc are one word each
            same_name[tuple(sorted(_words(name)))].append(node)
        if len(words := _words(user)) > 1 and min(map(len, words)) > 1 and not _ROLES.fullmatch(plain):
            same_user[plain].append(node)
    for groups, why in (
        (same_spelling, "the same apart from case, punctuation or a +tag"),
        (same_name, "the same display name"),
        (same_user, "the same name at another domain"),
    ):
        for group in groups.values():
            if len(group) <= LARGEST_GROUP:
                yield from ((one, other, why) for one, other in combinations(group, 2))


def _by_initials(ids: list[str]) -> Iterator[tuple[str, str, str]]:
    """Within one domain and surname: j.doe, john.doe, john.q.doe and johnny.doe."""
    from rapidfuzz.distance import Levenshtein

    families = defaultdict(list)
    for node in ids:
        user, _, domain = node.partition("@")
        if len(words := _words(user)) > 1 and len(words[-1]) > 2 and not re.search(r"\d", user):
            families[words[-1], domain].append((node, words[:-1], ".." in user))
    for family in families.values():
        if len(family) > 4 * LARGEST_GROUP:
            continue
        for (one, given, gap), (other, others, other_gap) in combinations(family, 2):
            short, long = sorted((given[0], others[0]), key=len)
            if long.startswith(short) or (len(short) > 4 and Levenshtein.distance(short, long) == 1):
                yield one, other, "the same surname, and first names or initials that agree"
            elif (gap or other_gap) and len(family) == 2:  # q..doe is a middle initial without the first name
                yield one, other, "the only two with this surname, and one lacks a first name"


def _words(text: str) -> list[str]:
    """In lower case, without accents."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", bare.casefold())
