"""UCINET's DL: full and half matrices, edge lists and node lists, of one mode or two. Several matrices add up."""

import re
from collections.abc import Iterator

from nodelabel.io.edge_list import kept_apart
from nodelabel.io.formats.graph_files.parts import GraphFile, Parts, check_node_count

_WORD = re.compile(r'"([^"]*)"|([^\s,"]+)')
_LABELS = re.compile(r"(?i)\b(?:(row|col\w*|matrix|level)\s+)?labels\s*:")
_EMBEDDED = re.compile(r"(?i)\b(?:(row|col\w*)\s+)?labels\s*=?\s*embedded\s*:?|\bembedded\b")
_SHORT_FORMS = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf", "el": "edgelist", "nl": "nodelist"}

Line = tuple[int, list[str]]
Entry = tuple[int, int, str, int]  # row, column, value and line


def read(name: str, text: str, weight: str | None) -> GraphFile:
    parts = Parts(name, "UCINET DL", len(text))
    if not (data := re.search(r"(?i)\bdata\s*:", text)):
        raise parts.error(1, "the line 'data:' is missing. Add it above the data.")
    reader = _Reader(parts, text[: data.start()])
    rows = enumerate(text[data.end() :].split("\n"), text.count("\n", 0, data.end()) + 1)
    lines = [(number, words) for number, line in rows if (words := _words(line)) not in ([], ["!"])]
    entries = list(reader.listed(lines) if reader.form.endswith("list") else reader.cells(lines))
    sources, targets = reader.rows.names(), reader.columns.names()
    if reader.two_mode:
        sources, targets = kept_apart(sources, targets, parts.notes)
    parts.nodes = sources + targets if reader.two_mode else sources
    parts.node_places = [1] * len(parts.nodes)
    parts.directed = not reader.two_mode and not reader.form.endswith("half")
    if parts.directed and sorted(entry[:3] for entry in entries) == sorted((j, i, v) for i, j, v, _ in entries):
        parts.directed, entries = False, [entry for entry in entries if entry[0] <= entry[1]]
    for row, column, value, line in entries:
        parts.edge_attributes.values["weight"][parts.add_edge(sources[row], targets[column], line)] = value
    if reader.matrices > 1:
        parts.notes.append(f"Matrices that were added up: {reader.matrices:,}.")
    return parts.finish(weight, None, by_name=False)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


class _Side:
    """The nodes of the rows or of the columns. With `embedded` labels, the data calls them by name."""

    def __init__(self, parts: Parts, size: int, labels: list[str], embedded: bool) -> None:
        check_node_count(parts.name, size, parts.size)
        if labels and not embedded and not len(labels) == len(set(labels)) == size:
            raise parts.error(1, f"there are {len(set(labels)):,} different labels for {size:,} nodes. Correct that.")
        self.parts, self.size, self.embedded = parts, size, embedded
        self.labels = {label: place for place, label in enumerate(dict.fromkeys(labels))}

    def place(self, word: str, line: int) -> int:
        if self.embedded:
            return self.labels.setdefault(word, len(self.labels))
        if not (word.isdecimal() and len(word) < 20 and 1 <= int(word) <= self.size):
            problem = f"{word[:40]!r} is not a node from 1 to {self.size:,}. If it is a name, add 'labels embedded'."
            raise self.parts.error(line, problem)
        return int(word) - 1

    def names(self) -> list[str]:
        return list(self.labels) or [str(node + 1) for node in range(self.size)]


class _Reader:
    def __init__(self, parts: Parts, header: str) -> None:
        self.parts = parts
        embedded = {(side or "").lower()[:3] for side in _EMBEDDED.findall(header)}
        settings, *blocks = _LABELS.split(_EMBEDDED.sub(" ", header))
        labels: dict[str, list[str]] = {}
        for side, block in zip(blocks[::2], blocks[1::2], strict=True):
            block, *later = re.split(r"(?im)(?=^\s*(?:format|diagonal)\b)", block, maxsplit=1)
            labels[(side or "").lower()[:3]], settings = _words(block), " ".join([settings, *later])
        settings = settings.lower()
        counts = {key: int(count) for key, count in re.findall(r"\b(n[rcm]?)[\s=,]*(\d{1,18})", settings)}
        form, modes = (re.findall(r"format[\s=]*([a-z]+)(\w*)", settings) or [("fullmatrix", "")])[0]
        self.form = _SHORT_FORMS.get(form, form)
        if self.form not in _SHORT_FORMS.values() or modes not in ("", "1", "2"):
            raise parts.error(1, f"the format {form + modes!r} cannot be read. Export it as fullmatrix or edgelist1.")
        height, width = (counts.get(key, counts.get("n", 0)) for key in ("nr", "nc"))
        if not (height and width):
            raise parts.error(1, "the number of nodes is missing. Add n=, or nr= and nc=.")
        self.matrices, self.has_diagonal = counts.get("nm", 1), not re.search(r"diagonal[\s=]*absent", settings)
        row_labels, column_labels = (labels.get(side, labels.get("", [])) for side in ("row", "col"))
        differ = bool(row_labels and column_labels) and set(row_labels) != set(column_labels)
        self.two_mode = modes == "2" or height != width or differ or (not modes and "n" not in counts)
        self.embedded_rows, self.embedded_columns = (bool(embedded & {"", side}) for side in ("row", "col"))
        if self.two_mode:
            self.rows = _Side(parts, height, row_labels, self.embedded_rows)
            self.columns = _Side(parts, width, column_labels, self.embedded_columns)
        elif row_labels and column_labels and row_labels != column_labels:
            raise parts.error(1, "the rows and columns have their labels in different orders. Give them one order.")
        else:
            self.rows = self.columns = _Side(parts, height, row_labels or column_labels, bool(embedded))

    def listed(self, lines: list[Line]) -> Iterator[Entry]:
        for line, (first, *rest) in lines:
            row, is_edge = self.rows.place(first, line), self.form == "edgelist"
            if is_edge and len(rest) > 2:
                raise self.parts.error(line, "an edge has two nodes and perhaps a value. Correct the row.")
            for word in rest[:1] if is_edge else rest:
                yield row, self.columns.place(word, line), rest[1] if is_edge and rest[1:] else "1", line

    def cells(self, lines: list[Line]) -> Iterator[Entry]:
        """The rows of a matrix may run over any number of lines."""
        words = ((word, line) for line, row in lines for word in row)

        def take() -> tuple[str, int]:
            if (found := next(words, None)) is None:
                raise self.parts.error(lines[-1][0] if lines else 1, "the matrix is cut off. Check its size.")
            return found

        height, width = self.rows.size, self.columns.size
        columns: list[int] = []
        for _, index in ((matrix, index) for matrix in range(self.matrices) for index in range(height)):
            if not index:
                columns = [self.columns.place(*take()) if self.embedded_columns else j for j in range(width)]
            row = self.rows.place(*take()) if self.embedded_rows else index
            span = {"upperhalf": range(index, width), "lowerhalf": range(index + 1)}.get(self.form, range(width))
            for value, line, column in ((*take(), j) for j in span if j != index or self.has_diagonal):
                if value.strip("0."):
                    yield row, columns[column], value, line
        if spare := next(words, None):
            raise self.parts.error(spare[1], "there are more values than the matrix has cells. Check its size.")
