"""A table of edges of any length, read once and a piece at a time, in memory that grows with the nodes alone."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from nodelabel.core.arrays import Floats, Ints
from nodelabel.core.errors import InputError
from nodelabel.core.jit import expect_kernels
from nodelabel.dataset.aliases import load_aliases
from nodelabel.dataset.dataset import Dataset
from nodelabel.dataset.edge_data import from_edges, with_aliases
from nodelabel.dataset.kinds import Standing
from nodelabel.dataset.options import ReadOptions, Source, refuse_unknown
from nodelabel.io.columns.first_row import edges_announced, with_names_on_top, without_size_line
from nodelabel.io.columns.layouts import edges_unless_log
from nodelabel.io.columns.names import HEADER_WORDS
from nodelabel.io.edge_list import EdgeList
from nodelabel.io.formats.file_sets import FileSet, file_set
from nodelabel.io.formats.graph_files import graph_format
from nodelabel.io.formats.tables import read_table_in_pieces
from nodelabel.io.formats.text import name_of
from nodelabel.io.id_table import IdTable
from nodelabel.io.ids import CELLS_PER_CALL, look_up, sort_ids
from nodelabel.io.mail import is_mail
from nodelabel.io.paths import user_path

_NEED_THE_WHOLE = ("edges", "link_by", "since", "until", "min_messages", "sheet", "master")
_NOT_EDGES = "`stream` needs a table with one edge in each row, in a text or Parquet file"


class EdgeStream:
    """Iterate over it once, for each piece's sources, targets and weights. Then `dataset` takes those that were kept.

    Nodes are numbered as they appear. Self-loops and zero weights are counted and left out, and no weight is negative.
    """

    def __init__(self, data: Source, options: ReadOptions) -> None:
        refuse_unknown(options)
        for name in (name for name in _NEED_THE_WHOLE if options.get(name) is not None):
            raise InputError(f"{_NOT_EDGES}, so `{name}` cannot apply. Leave one of them out.")
        files = file_set(data)
        if files is None and not isinstance(data, str | os.PathLike):
            raise InputError(f"{_NOT_EDGES}. Give its path. For data that is in memory already, leave `stream` out.")
        self.files = files or FileSet(name_of(user_path(data)), [user_path(data)], [])
        if graph_format(self.files.parts[0], not options.get("source_column")) or is_mail(self.files.parts[0]):
            raise InputError(f"{_NOT_EDGES}, and {self.files.name} is none. Leave `stream` out.")
        self.options, self.aliases = options, load_aliases(options.get("aliases"), options.get("encoding"))
        self.counts = {"rows": 0, "self_loops": 0, "zero_weights": 0}
        self.notes = dict.fromkeys(files.notes if files else ())
        self.ids = IdTable()
        self.rows_naming = np.zeros((0, 2), np.int64)  # each node, as the source and as the target
        self.account: EdgeList | None = None  # of the columns, without any edge

    def __iter__(self) -> Iterator[tuple[Ints, Ints, Floats]]:
        for edges in self._pieces():
            if self.aliases:
                given, edges = len(edges.source), with_aliases(edges, self.aliases)
                self._count(rows_dropped_by_aliases=given - len(edges.source))
            number = np.empty(len(edges.ids), np.int32)
            for start in range(0, len(number), CELLS_PER_CALL):
                self.ids.add(edges.ids.slice(start, CELLS_PER_CALL), number[start : start + CELLS_PER_CALL])
            source, target = look_up(number, edges.source), look_up(number, edges.target)
            self.rows_naming.resize((self.ids.count, 2), refcheck=False)
            for side, end in enumerate((edges.source, edges.target)):
                self.rows_naming[number, side] += np.bincount(end, minlength=len(number))
            weight = np.ones(len(source)) if edges.weight is None else edges.weight
            if weight.min(initial=0) < 0:
                self.notes["Signs are ignored: an edge of weight -2 counts as one of weight 2."] = None
            is_loop, is_edge = source == target, (source != target) & (weight != 0)
            self._count(rows=len(source), self_loops=is_loop.sum(), zero_weights=(~is_loop & ~is_edge).sum())
            yield source[is_edge], target[is_edge], np.abs(weight[is_edge])

    def dataset(self, source: Ints, target: Ints, weight: Floats, note: str) -> Dataset:
        """All the nodes, with these edges alone. The `note` says which they are."""
        assert self.account is not None
        ids, self.ids = pa.concat_arrays(self.ids.ids), IdTable()
        ids, (number,) = sort_ids(ids, [np.arange(len(ids), dtype=np.int32)])
        is_end, degrees = np.empty((2, len(ids)), bool), np.empty(len(ids), np.int32)
        is_end[:, number], degrees[number] = self.rows_naming.T > 0, self.rows_naming.sum(axis=1).clip(max=1 << 30)
        self.rows_naming.resize((0, 2), refcheck=False)
        kept = replace(self.account, ids=ids, source=number[source], target=number[target], weight=weight)
        options: ReadOptions = {**self.options, "directed": False}
        dataset = from_edges(
            replace(kept, notes=(*self.notes, note)), options, {}, False, Standing(("",), is_end[None])
        )
        network, reading = replace(dataset.network, full_degrees=degrees), replace(dataset.reading, counts=self.counts)
        return replace(dataset, network=network, reading=reading, aliases=self.aliases, relations=())

    def _count(self, **more: int) -> None:
        self.counts |= {name: self.counts.get(name, 0) + int(count) for name, count in more.items()}

    def _pieces(self) -> Iterator[EdgeList]:
        """The first piece settles what the columns mean, by the rules for any table."""
        expect_kernels()
        options = {**self.options, "stream": True}
        how = (self.options.get("header"), self.options.get("decimal"), self.options.get("encoding"))
        tables = read_table_in_pieces(self.files, HEADER_WORDS, *how)
        table = next(tables)
        typed, table = table.columns, without_size_line(with_names_on_top(table, options))
        edges, columns, announced = edges_unless_log(table, options), table.columns, edges_announced(table)
        if edges is None:
            raise InputError(
                f"{_NOT_EDGES}, and {table.name} is a log. To read its rows as edges, add `time_column='none'`."
            )
        if (read_more := edges.read_more) is None:
            raise InputError(
                f"{_NOT_EDGES}, and {table.name} is a matrix or has lists of contacts. Leave `stream` out."
            )
        if columns != typed and self.files.parts[1:]:
            raise table.error(0, "the row above seems to be a header. Add `header=True` or `header=False`.")
        yield self._noted(edges)
        for table in tables:
            arrow = table.arrow.select(typed).rename_columns(columns)
            yield self._noted(read_more(replace(table, arrow=arrow, header_is_guessed=False)))
        if announced == self.counts["rows"] - 1:
            raise InputError(
                f"{self.files.name}: the first line seems to hold the numbers of nodes and edges. "
                "To pass over it, add `header=True`. If it is an edge, add `header=False`."
            )

    def _noted(self, edges: EdgeList) -> EdgeList:
        """Adds a piece to the account. Of the notes that differ only in their counts, the first stands for all."""
        nothing = pa.array([], pa.large_string())
        known = self.account or replace(
            edges.take(np.arange(0)), name=self.files.name, ids=nothing, relation=None, values={}
        )
        sides = known.sides
        if bool(sides and sides.prefixed) != bool(edges.sides and edges.sides.prefixed):
            raise InputError(
                f"{edges.name}: only some rows show kinds of node. Add `two_mode=False`, or omit `stream`."
            )
        if sides and edges.sides and sides != edges.sides:
            sides = replace(sides, names=tuple(sorted({*sides.names, *edges.sides.names})))
        self.account = replace(known, sides=sides, encoding=known.encoding or edges.encoding)
        topics = {note.partition(": ")[0] for note in self.notes}
        for note in edges.notes:
            if note.partition(": ")[0] not in topics:
                self.notes[re.sub(r"(?<=: )(?=[\d,]+( \(|\.$))", "at least ", note, count=1)] = None
        return edges
