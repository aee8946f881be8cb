"""Which full names are one person's (Ali et al., 4.2). Only names that keep the same company are compared."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from nodelabel.news.names import Name, agree, blocks, misspelt_word

MOST_ALIKE = 100  # similar names round one neighbour; past this the neighbour narrows nothing down
DOMINANT = 0.8  # the share of the evidence that settles who an ambiguous name is
SHORT = 5  # letters; real surnames this short are often one letter apart
UNMISTAKABLE = 8  # letters; two surnames this long and one slip apart are the same

Matrix = Any


def merge_names(
    names: Sequence[Name], counts: Sequence[int], neighbours: Matrix, chosen: Mapping[int, str]
) -> list[list[int]]:
    """Group distinct full names. `neighbours` marks the names that share an article, each with itself too.

    No group holds two names for which the user has `chosen` different people.
    """
    pairs = sorted(
        set(candidate_pairs(names, neighbours)),
        key=lambda pair: (-counts[pair[0]] - counts[pair[1]], sorted(names[number].key for number in pair)),
    )
    groups = [[number] for number in range(len(names))]

    def join(one: int, other: int) -> None:
        both = groups[one] + groups[other]
        if groups[one] is not groups[other] and len({chosen[number] for number in both if number in chosen}) < 2:
            for number in both:
                groups[number] = both

    agreeing = [(one, other) for one, other in pairs if agree(names[one], names[other])]
    ambiguous = _ambiguous(names, counts, agreeing)
    for one, other in agreeing:
        if not ambiguous & {one, other} and all(agree(names[a], names[b]) for a in groups[one] for b in groups[other]):
            join(one, other)

    bearers = Counter(names[group[0]].words[-1] for number, group in enumerate(groups) if group[0] == number)
    for pair in pairs:
        (few, rare), (many, common) = sorted((sum(counts[n] for n in groups[number]), number) for number in pair)
        if word := misspelt_word(names[rare], names[common]):
            is_surname = word == names[rare].words[-1]
            # Johnston is no slip for Johnson where somebody else is called Johnston, nor Comer for Comey if it recurs.
            is_real = is_surname and (bearers[word] > 1 or (len(word) <= SHORT and few > 1))
            is_slip = 2 * few <= many and not is_real
            if is_slip or (is_surname and min(len(word), len(names[common].words[-1])) >= UNMISTAKABLE):
                join(rare, common)
    return [group for number, group in enumerate(groups) if group[0] == number]


def candidate_pairs(names: Sequence[Name], neighbours: Matrix) -> Iterator[tuple[int, int]]:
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


def _ambiguous(names: Sequence[Name], counts: Sequence[int], agreeing: list[tuple[int, int]]) -> set[int]:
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
