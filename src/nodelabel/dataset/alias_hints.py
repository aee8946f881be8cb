"""Ids that may be one person. They are suggested, never merged."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations, product

from nodelabel.core.labels import Labels
from nodelabel.dataset.aliases import AliasFile, Review
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.log_records import LogRecords
from nodelabel.io.addresses import name_words
from nodelabel.io.transactions import LIST_PREFIX

LARGEST_GROUP = 6  # a name that more ids share is a common name or a role
SAME_DISPLAY_NAME = "the same display name"
INITIALS_AGREE = "the same surname, and first names or initials that agree"
_ROLES = re.compile(
    r"(no|donot)?reply|info|admin|support|sales|contact|help|news(letter)?|(post|web)master|mail(erdaemon)?|team|"
    r"office|hello|billing|services?|notifications?|alerts?|root|feedback|marketing|security|customer(service|care)"
)


def review_aliases(dataset: Dataset, labels: Labels | None = None, given: AliasFile | None = None) -> Review:
    """The merges and near misses among a log's nodes. Each person goes by their id with the most contacts.

    It repeats the rows that were `given`, so that it can take the place of that file.
    """
    given = given or AliasFile()
    rows = {(node, alias): (True, "your aliases") for alias, node in given.merged.items()}
    rows |= {(node, alias): (False, "your aliases") for alias, node in given.parted}
    if isinstance(dataset.records, LogRecords):
        ids, names = dataset.network.ids.to_pylist(), dataset.records.log.display_names
        contacts = dict(zip(ids, dataset.network.adjacency.degrees.tolist(), strict=True))
        classes = {} if labels is None else {ids[n]: c for n, c in zip(labels.nodes, labels.codes, strict=True)}
        named = (node for node in ids if not node.startswith(LIST_PREFIX))
        people = _People([node for node in named if "@" in node[1:] or not re.search(r"\d", node)], names)
        for pair, row in people.verdicts(contacts, classes, set(given.parted)):
            if pair[::-1] not in rows:
                rows.setdefault(pair, row)
    return [(*pair, *row) for pair, row in rows.items()]


class _People:
    def __init__(self, ids: list[str], names: Mapping[str, str]) -> None:
        self.names = names
        self.alike: dict[tuple[str, str], str] = {}  # the surest reasons first
        self.partners: dict[str, set[str]] = defaultdict(set)
        for one, other, why in (*_by_equal_keys(ids, names), *_by_initials(ids)):
            self.alike.setdefault((min(one, other), max(one, other)), why)
            self.partners[one].add(other)
            self.partners[other].add(one)

    def verdicts(
        self, contacts: Mapping[str, int], classes: Mapping[str, int], parted: Collection[tuple[str, str]]
    ) -> Iterator[tuple[tuple[str, str], tuple[bool, str]]]:
        """Each (node, alias), whether to merge them, and why."""
        group = {node: [node] for node in self.partners}
        evidence: dict[str, str] = {}
        misses = []
        for (one, other), why in self.alike.items():
            if group[one] is group[other]:
                continue
            pairs = list(product(group[one], group[other]))
            if any(pair in parted or pair[::-1] in parted for pair in pairs):
                doubt = "your aliases part them"
            elif len({classes[node] for node in group[one] + group[other] if node in classes}) > 1:
                doubt = "their labels differ"
            else:
                doubt = self._doubt(one, other, why, pairs)
            if doubt:
                misses.append((one, other, f"{why}, but {doubt}"))
                continue
            evidence.setdefault(one, why)
            evidence.setdefault(other, why)
            both = group[one] + group[other]
            group.update(dict.fromkeys(both, both))
        main = {node: max(members, key=lambda member: (contacts[member], member)) for node, members in group.items()}
        yield from (((main[node], node), (True, why)) for node, why in evidence.items() if main[node] != node)
        for one, other, why in misses:
            alias, node = sorted((main[one], main[other]), key=lambda member: (contacts[member], member))
            if alias != node:
                yield (node, alias), (False, why)

    def _doubt(self, one: str, other: str, why: str, pairs: list[tuple[str, str]]) -> str:
        if why == SAME_DISPLAY_NAME:
            return ""
        if any(self._are_named_apart(*pair) for pair in pairs):
            return "their names differ"
        # j.doe is neither john.doe nor jane.doe while there are both.
        rivals = (pair for node in (one, other) for pair in combinations(self.partners[node], 2))
        is_ambiguous = why == INITIALS_AGREE and any(
            b not in self.partners[a] and _first_names_clash(a, b) for a, b in rivals
        )
        return "one of them also fits someone else" * is_ambiguous

    def _are_named_apart(self, one: str, other: str) -> bool:
        ours, theirs = (self.names.get(node, "") for node in (one, other))
        if "@" in ours + theirs:
            return False
        short, long = sorted((name_words(ours), name_words(theirs)), key=len)
        return len(short) > 1 and not all(any(_may_be_one_name(word, mate) for mate in long) for word in short)


def _first_names_clash(*ids: str) -> bool:
    one, other = (name_words(node.partition("@")[0]) or [""] for node in ids)
    return not _may_be_one_name(one[0], other[0])


def _may_be_one_name(one: str, other: str) -> bool:
    from rapidfuzz.distance import Levenshtein

    short, long = sorted((one, other), key=len)
    return long.startswith(short) or (len(short) > 4 and Levenshtein.distance(short, long) == 1)


def _by_equal_keys(ids: list[str], names: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    same_spelling, same_name, same_user = defaultdict(list), defaultdict(list), defaultdict(list)
    for node in ids:
        user, _, domain = node.rpartition("@") if "@" in node else (node, "", "")
        user = user.partition("+")[0]
        plain = "".join(name_words(user)) or user
        same_spelling[plain, domain].append(node)
        name = names.get(node, "")
        if len(name_words(name.replace("-", ""))) > 1 and "@" not in name:  # e-mail and Jean-Luc are one word each
            same_name[tuple(sorted(name_words(name)))].append(node)
        if len(words := name_words(user)) > 1 and min(map(len, words)) > 1 and not _ROLES.fullmatch(plain):
            same_user[plain].append(node)
    for groups, why in (
        (same_spelling, "the same apart from case, punctuation or a +tag"),
        (same_name, SAME_DISPLAY_NAME),
        (same_user, "the same name at another domain"),
    ):
        for group in groups.values():
            if len(group) <= LARGEST_GROUP:
                yield from ((one, other, why) for one, other in combinations(group, 2))


def _by_initials(ids: list[str]) -> Iterator[tuple[str, str, str]]:
    """Within one domain and surname: j.doe, john.doe, john.q.doe and johnny.doe."""
    families = defaultdict(list)
    for node in ids:
        user, _, domain = node.partition("@")
        if len(words := name_words(user)) > 1 and len(words[-1]) > 2 and not re.search(r"\d", user):
            families[words[-1], domain].append((node, words[:-1], ".." in user))
    for family in families.values():
        if len(family) > 4 * LARGEST_GROUP:
            continue
        for (one, given, gap), (other, others, other_gap) in combinations(family, 2):
            if _may_be_one_name(given[0], others[0]):
                yield one, other, INITIALS_AGREE
            elif (gap or other_gap) and len(family) == 2:  # q..doe is a middle initial without the first name
                yield one, other, "the only two with this surname, and one lacks a first name"
