"""Which full names are one person's (Ali et al., 4.2). Only names that keep the same company are compared."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from nodelabel.news.company import Company, Matrix, Overlap
from nodelabel.news.names import Likeness, Name, agree, blocks, is_swap, likeness

MOST_ALIKE = 100  # similar names round one neighbour; past this the neighbour narrows nothing down
DOMINANT = 0.8  # the share of the evidence that settles who an ambiguous name is
RARE = 5  # stories; a name in so few says little about who else may bear it
SHORT = 5  # letters; real surnames this short are often one letter apart
UNMISTAKABLE = 8  # letters; two surnames this long and one slip apart are seldom two families'
TOO_LITTLE = "that is too little evidence"

Pair = tuple[int, int]


class Verdict(NamedTuple):
    """Why `name` was, or was not, taken for `other`."""

    name: int
    other: int
    evidence: str


class Merger:
    """Groups distinct full names. `may_join` is the user's say on a group.

    Names that agree are joined first. Looser likenesses then join whole groups, and need more evidence.
    """

    def __init__(self, names: Sequence[Name], company: Company, may_join: Callable[[list[int]], bool]) -> None:
        self.names, self.company, self.may_join = names, company, may_join
        self.group_of = [[number] for number in range(len(names))]
        self.merges: list[Verdict] = []
        self.near_misses: list[Verdict] = []
        counts = company.counts
        pairs = set(candidate_pairs(names, company.neighbours)) if names else ()
        found = {pair: how for pair in pairs if (how := likeness(names[pair[0]], names[pair[1]]))}
        order = sorted(found, key=lambda pair: (-counts[pair[0]] - counts[pair[1]], sorted(names[n].key for n in pair)))
        alike = {pair: found[pair] for pair in order}
        agreeing = [pair for pair, how in alike.items() if how is Likeness.GIVEN_NAMES]
        self.ambiguous = _ambiguous(names, counts, agreeing)
        self.bearers: Counter[str] = Counter()
        self.suffixes: dict[tuple[str, str], set[str]] = defaultdict(set)
        for name in (name for name in names if name.suffix):
            self.suffixes[name.words[0], name.words[-1]].add(name.suffix)
        for pair in agreeing:
            self._consider(pair, Likeness.GIVEN_NAMES)
        self.bearers.update(names[group[0]].words[-1] for group in self.groups)
        for pair, how in alike.items():
            if how is not Likeness.GIVEN_NAMES:
                self._consider(pair, how)
        self._note_strangers()

    @property
    def groups(self) -> list[list[int]]:
        return [group for number, group in enumerate(self.group_of) if group[0] == number]

    def main(self, group: list[int]) -> int:
        """The commonest name that has more than an initial."""
        names, counts = self.names, self.company.counts
        return min(group, key=lambda number: (len(names[number].words[0]) == 1, -counts[number], names[number].key))

    def _stories(self, number: int) -> int:
        return sum(self.company.counts[member] for member in self.group_of[number])

    def _consider(self, pair: Pair, how: Likeness) -> None:
        rare, common = sorted(pair, key=lambda number: (self._stories(number), self.names[number].key))
        few, many = self.group_of[rare], self.group_of[common]
        counts = self.company.counts
        # A stray spelling must not be a bridge: Kim Jong is the start of both Kim Jong Un and Kim Jong Il.
        if few is many or (how is not Likeness.GIVEN_NAMES and counts[common] < counts[rare]):
            return
        overlap = self.company.overlap(few, many)
        doubt = self._doubt(rare, common, how, overlap) or (
            "" if self.may_join(few + many) else "your aliases part them"
        )
        if doubt:
            self.near_misses.append(Verdict(rare, common, f"{how.value}; {overlap}; but {doubt}"))
            return
        self.merges.append(Verdict(rare, common, f"{how.value}; {overlap}"))
        both = many + few
        for number in both:
            self.group_of[number] = both

    def _doubt(self, rare: int, common: int, how: Likeness, overlap: Overlap) -> str | None:
        """What speaks against the merge, if anything."""
        one, other = self.names[rare], self.names[common]
        few, many = self._stories(rare), self._stories(common)
        if how is Likeness.GIVEN_NAMES:
            groups = [[self.names[number] for number in self.group_of[side]] for side in (rare, common)]
            if self.ambiguous & {rare, common} or not all(agree(a, b) for a in groups[0] for b in groups[1]):
                return "one of the two names also fits someone else"
            (short, uses), (long, _) = sorted([(one, few), (other, many)], key=lambda side: len(side[0].words))
            adds_a_name = len(short.words) < len(long.words) and any(len(word) > 1 for word in long.words[1:-1])
            is_well_known = uses > RARE and 2 * few <= many
            return TOO_LITTLE if adds_a_name and not (is_well_known or overlap.is_more_than_a_contact) else None
        if how is Likeness.WORD_BEFORE:
            is_enough = (
                overlap.is_close or overlap.together or (many > RARE and 4 * few <= many and overlap.contacts < 2)
            )
            return None if is_enough else TOO_LITTLE
        if how is Likeness.WORD_AFTER:
            return None if overlap.is_inseparable and len(one.words) > len(other.words) else TOO_LITTLE
        if how is Likeness.SUFFIX:
            return self._doubt_about_suffix(rare, common, overlap)
        if how is Likeness.SLIP_IN_FIRST_NAME:
            return None if 2 * few <= many else "both spellings are in use"
        surname, usual = one.words[-1], other.words[-1]
        letters = min(len(surname), len(usual))
        if letters < UNMISTAKABLE:
            # Johnston is no slip for Johnson where somebody else is called Johnston, nor Comer for Comey if it recurs.
            if self.bearers[surname] > 1:
                return "someone else has this surname"
            if 2 * few > many or (letters <= SHORT and few > 1):
                return "both spellings are in use"
        return None if overlap.is_close or is_swap(surname, usual) else TOO_LITTLE

    def _doubt_about_suffix(self, rare: int, common: int, overlap: Overlap) -> str | None:
        """A son is named beside his father, or in other company. A formal Jr. stands in for the usual name."""
        one, other = self.names[rare], self.names[common]
        suffixes = self.suffixes[one.words[0], one.words[-1]] | self.suffixes[other.words[0], other.words[-1]]
        is_formal = len(one.words) > 2 or len(other.words) > 2 or "jr" not in suffixes
        is_variant = is_formal and len(suffixes) == 1 and "sr" not in suffixes
        if not is_variant or 4 * self._stories(rare) > self._stories(common) or 2 * overlap.together > overlap.stories:
            return "they may be father and son"
        return None if overlap.is_close and overlap.stories > 1 else TOO_LITTLE

    def _note_strangers(self) -> None:
        """Names that agree and have no contact in common are never compared, but a reader may know better."""
        namesakes = defaultdict(list)
        for group in self.groups:
            main = self.main(group)
            namesakes[self.names[main].words[0], self.names[main].words[-1]].append(main)
        for numbers in namesakes.values():
            for common, rare in pairwise(sorted(numbers, key=lambda n: (-self._stories(n), self.names[n].key))):
                if agree(self.names[rare], self.names[common]):
                    evidence = f"{Likeness.GIVEN_NAMES.value}; but they have no contact in common"
                    self.near_misses.append(Verdict(rare, common, evidence))


def candidate_pairs(names: Sequence[Name], neighbours: Matrix) -> Iterator[Pair]:
    """Pairs that have a neighbour in common, and a surname or else a first name and part of a surname."""
    for keys in zip(*(blocks(name.words) for name in names), strict=True):
        _, block, sizes = np.unique(np.array(keys, object), return_inverse=True, return_counts=True)
        rivals = np.flatnonzero(sizes[block] > 1)
        row, neighbour = neighbours[rivals].nonzero()
        _, meeting, crowd = np.unique(
            block[rivals[row]] * len(names) + neighbour, return_inverse=True, return_counts=True
        )
        useful = (crowd[meeting] > 1) & (crowd[meeting] <= MOST_ALIKE)
        meets = sparse.csr_array(
            (np.ones(useful.sum(), bool), (row[useful], meeting[useful])), (len(rivals), len(crowd))
        )
        one, other = sparse.triu(meets @ meets.T, 1).nonzero()
        yield from zip(rivals[one].tolist(), rivals[other].tolist(), strict=True)


def _ambiguous(names: Sequence[Name], counts: Sequence[int], agreeing: list[Pair]) -> set[int]:
    """Names such as George Bush, which agree with two people of whom neither dominates."""
    partners = defaultdict(list)
    for pair in agreeing:
        for one, other in (pair, pair[::-1]):
            if len(names[other].words[0]) > 1 or len(names[one].words[0]) == 1:  # G. Bush casts no doubt on George Bush
                partners[one].append(other)
    found = set()
    for number, (first, *rest) in partners.items():  # the commonest partner comes first
        rivals = sum(counts[other] for other in rest if not agree(names[first], names[other]))
        if counts[first] < DOMINANT * (counts[first] + rivals):
            found.add(number)
    return found
