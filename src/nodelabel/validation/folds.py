"""Hiding labels in turn."""

import numpy as np

from nodelabel.core.arrays import Ints


def deal_folds(codes: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """A fold for each label, with each class spread evenly. Renaming the classes changes nothing."""
    shuffled = rng.permutation(len(codes))
    first_seen = np.full(codes.max(initial=0) + 1, len(codes))
    first_seen[codes[shuffled[::-1]]] = np.arange(len(codes))[::-1]
    rank = np.argsort(np.argsort(first_seen)).astype(np.uint16)  # NumPy sorts 16-bit keys by radix
    order = shuffled[np.argsort(rank[codes[shuffled]], kind="stable")]
    fold = np.empty(len(codes), np.int64)
    fold[order] = np.arange(len(codes)) % folds
    return fold
