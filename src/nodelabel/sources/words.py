"""All that is sparse about a node, as one matrix: its categories, its counts and the words of its text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodelabel.core.adjacency import Adjacency
from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.columns import Category, Counts, Text
from nodelabel.core.graph import Graph
from nodelabel.core.wording import joined

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Words:
    counts: Adjacency  # (nodes, words), of positive or negative amounts
    names: pa.Array  # each fits after "has", as do "city Rome" and "'gene' in its title"
    block: Ints  # of each word. Each text column is a block, and all categories together are one

    @classmethod
    def of(cls, graph: Graph) -> Words | None:
        return graph.cached(cls, lambda: cls._of(graph))

    @classmethod
    def _of(cls, graph: Graph) -> Words | None:
        parts = list(_entries(graph))
        if not sum(len(nodes) for nodes, *_ in parts):
            return None
        nodes, words, amounts, names, blocks = zip(*parts, strict=True)
        starts = np.cumsum([0, *map(len, names)])
        columns = np.concatenate([own + start for own, start in zip(words, starts, strict=False)])
        counts = Adjacency.rectangular(graph.size, starts[-1], np.concatenate(nodes), columns, np.concatenate(amounts))
        return cls(counts, pa.concat_arrays(names), np.repeat(blocks, np.diff(starts)))

    @cached_property
    def nodes_having(self) -> Ints:
        return np.bincount(self.counts.indices, minlength=len(self.names))

    @cached_property
    def rarity(self) -> Floats:
        """The inverse document frequency. A word that one node alone has says nothing about any other, and gets 0."""
        return np.log1p((self.counts.degrees > 0).sum() / self.nodes_having.clip(1)) * (self.nodes_having > 1)

    @cached_property
    def digests(self) -> Ints:
        """64 bits for each name, by which a saved model knows a word without holding it."""
        ends = np.frombuffer(self.names.buffers()[1], np.int64, len(self.names) + 1)
        letters = np.frombuffer(self.names.buffers()[2], np.uint8, ends[-1])
        place = np.arange(ends[-1]) - np.repeat(ends[:-1], np.diff(ends))
        powers = np.cumprod(np.full(place.max() + 1, _HASH_BASE))
        return np.add.reduceat(powers[place] * (letters + np.uint64(1)), ends[:-1])

    def weighted(self, rarity: Floats) -> Adjacency:
        """tf-idf: a word's tenth use says less than its first, and each block of a row has length 1."""
        counts = self.counts
        sizes = np.abs(counts.weights)
        values = np.sign(counts.weights) * np.log1p(sizes / np.median(sizes[:: 1 + len(sizes) // 100_000]))
        values *= rarity[counts.indices]
        cell = counts.rows() * np.int64(self.block.max() + 1) + self.block[counts.indices]
        return counts.with_weights(values / (np.sqrt(np.bincount(cell, values**2))[cell] + 1e-20))


def _entries(graph: Graph) -> Iterator[tuple[Ints, Ints, Floats, pa.Array, int]]:
    """For each column: the node, word and amount of each entry, the words' names, and their block."""
    block = 0
    for name, column in (graph.attributes or {}).items():
        block += isinstance(column, Counts | Text)
        if isinstance(column, Category):
            nodes, levels = np.flatnonzero(column.codes >= 0), pa.array(column.levels, pa.large_string())
            yield nodes, column.codes[nodes], np.ones(len(nodes)), joined(f"{name} ", levels), 0
        elif isinstance(column, Counts):
            entries = column.matrix.tocoo()
            yield entries.row, entries.col, entries.data, pa.array(column.names, pa.large_string()), block
        elif isinstance(column, Text):
            rows, words, vocabulary = tokenised(column.values)
            yield rows, words, np.ones(len(rows)), joined("'", vocabulary, f"' in its {name}"), block


def tokenised(text: pa.Array) -> tuple[Ints, Ints, pa.Array]:
    """The row and number of each word, and the vocabulary. Scripts without spaces give each letter and each pair.

    >>> tokenised(pa.array(["Zoë's CAT, cat", "東京"]))[2].to_pylist()
    ['zoë', 's', 'cat', '東', '京', '東京']
    """
    text = pc.utf8_lower(text.cast(pa.large_string()))
    if is_foreign := not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), rf"({_UNSPACED}\pM*)", r" \1 ")
    pieces = pc.ascii_split_whitespace(text)
    rows, chunks = np.asarray(pc.list_parent_indices(pieces)), pieces.flatten().dictionary_encode()
    # Punctuation is cut from the distinct pieces alone, which are far fewer.
    cut = pc.ascii_split_whitespace(pc.replace_substring_regex(chunks.dictionary, r"[^\pL\pN\pM\p{So}]+", " "))
    encoded = cut.flatten().dictionary_encode()
    lists = pa.ListArray.from_arrays(cut.offsets, encoded.indices).take(chunks.indices)
    rows, words, vocabulary = (
        rows[np.asarray(pc.list_parent_indices(lists))],
        np.asarray(lists.flatten()),
        encoded.dictionary,
    )
    is_word = np.asarray(pc.not_equal(vocabulary, ""))
    rows, words, vocabulary = (
        rows[is_word[words]],
        (is_word.cumsum() - 1)[words[is_word[words]]],
        vocabulary.filter(is_word),
    )
    if is_foreign:
        is_letter = np.asarray(pc.match_substring_regex(vocabulary, f"^{_UNSPACED}"))[words]
        first = np.flatnonzero(is_letter[:-1] & is_letter[1:] & (rows[:-1] == rows[1:]))
        pairs = joined(vocabulary.take(words[first]), vocabulary.take(words[first + 1])).dictionary_encode()
        rows, words = np.append(rows, rows[first]), np.append(words, np.asarray(pairs.indices) + len(vocabulary))
        vocabulary = pa.concat_arrays([vocabulary, pairs.dictionary])
    return rows, words, vocabulary
