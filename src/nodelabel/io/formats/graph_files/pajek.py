"""Pajek networks (.net), and projects (.paj) of one network with its partitions and vectors."""

import re

from nodelabel.io.formats.graph_files.parts import GraphFile, Parts, check_node_count

_VERTEX = re.compile(r'(\S+)\s*(?:"((?:[^"\\]|\\.)*|[^"]*)"|(\S*))')
_NUMBER = re.compile(r"[-+.\d]|(?i:nan|inf)")
_EDGE_SECTIONS = {"arcs": True, "edges": False, "arcslist": True, "edgeslist": False, "matrix": True}  # is it directed?
_VALUE_SECTIONS = ("partition", "vector")
_SKIPPED_SECTIONS = ("cluster", "permutation", "hierarchy")


def read(name: str, text: str, weight: str | None) -> GraphFile:
    reader = _Reader(Parts(name, "Pajek", len(text)), keep_negative=weight == "none")
    for line, content in enumerate(text.split("\n"), 1):
        words = content.split()
        if not words or words[0].startswith("%"):
            continue
        if words[0].startswith("*"):
            reader.begin(line, words)
        elif reader.section in ("arcs", "edges"):
            reader.edge(line, words)
        elif reader.section == "vertices":
            reader.vertex(line, content.strip())
        elif reader.section and reader.section not in _SKIPPED_SECTIONS:
            reader.row(line, words)
    reader.end_section()
    reader.check_sizes()
    if reader.dotted:
        reader.parts.notes.append(
            f"Drawn lines with a negative value, left out since they may mean dislike: {reader.dotted:,}. "
            "To keep them, use `weight_column='none'`."
        )
    return reader.parts.finish(weight, "label", by_name=True)


class _Reader:
    def __init__(self, parts: Parts, keep_negative: bool) -> None:
        self.parts, self.keep_negative = parts, keep_negative
        self.section, self.title, self.section_line = "", "", 0
        self.first_mode = 0  # the vertices of the first kind, in a two-mode network
        self.filled = 0  # cells of the current matrix, or values of the current partition
        self.dotted = 0
        self.relation = ""  # of the current section
        self.sizes: list[tuple[str, int, int]] = []  # each section, its line and its number of values

    def begin(self, line: int, words: list[str]) -> None:
        section, parts = words[0][1:].lower(), self.parts
        if section == "vertices" and self.section in (*_VALUE_SECTIONS, *_SKIPPED_SECTIONS):
            return
        self.end_section()
        if section == "vertices":
            counts = [int(word) for word in words[1:3] if word.isdecimal() and len(word) < 20]
            if parts.nodes:
                raise parts.error(line, "a second network begins. Save each network in a file of its own.")
            if not counts:
                raise parts.error(line, "*Vertices needs the number of vertices. Add it.")
            check_node_count(parts.name, counts[0], parts.size)
            parts.nodes, parts.node_places = list(map(str, range(1, counts[0] + 1))), [line] * counts[0]
            self.first_mode = counts[1] if len(counts) > 1 else 0
        elif section == "network":
            section = ""
        elif section not in (*_EDGE_SECTIONS, *_VALUE_SECTIONS, *_SKIPPED_SECTIONS):
            raise parts.error(line, f"{words[0][:40]!r} is not a section that can be read. Correct or remove it.")
        self.section, self.section_line, self.filled = section, line, 0
        self.title = " ".join(words[1:]).strip('"') or section
        self.relation = self.title if self.title.startswith(":") else ""

    def end_section(self) -> None:
        self.sizes.append((self.section, self.section_line, self.filled))

    def check_sizes(self) -> None:
        """At the end, since a project may list a partition before its network."""
        size = len(self.parts.nodes)
        cells = (self.first_mode or size) * (size - self.first_mode)
        for section, line, filled in self.sizes:
            if filled != (wanted := cells if section == "matrix" else size if section in _VALUE_SECTIONS else 0):
                problem = f"the {section} has {filled:,} values where {wanted:,} are needed. Correct it."
                raise self.parts.error(line, problem)

    def vertex(self, line: int, content: str) -> None:
        number, quoted, bare = (_VERTEX.findall(content) or [("", "", "")])[0]
        if not (number.isdecimal() and len(number) < 20 and 1 <= int(number) <= len(self.parts.nodes)):
            problem = f"{number[:40]!r} is not a vertex number from 1 to {len(self.parts.nodes):,}. Correct it."
            raise self.parts.error(line, problem)
        labels = self.parts.node_attributes.values["label"]
        if int(number) - 1 in labels:
            raise self.parts.error(line, f"vertex {number} is listed twice. Check for a missing *Edges or *Arcs line.")
        labels[int(number) - 1] = quoted.replace('\\"', '"') or bare

    def edge(self, line: int, words: list[str]) -> None:
        if re.fullmatch(r"\d+:", words[0]):  # the number of the edge's relation
            self.relation, words = words[0][:-1], words[1:]
        if len(words) < 2:
            raise self.parts.error(line, "an edge needs two vertex numbers. Correct the row.")
        value = words[2] if len(words) > 2 and _NUMBER.match(words[2]) else None
        if value and value.startswith("-") and len(words) > 3 and not self.keep_negative:
            value = "0"  # among drawing parameters, a minus sign asks Pajek for a dotted line
            self.dotted += 1
        self._add(words[0], words[1], value, line)

    def row(self, line: int, words: list[str]) -> None:
        """A row of a list, matrix, partition or vector."""
        if self.section.endswith("list"):
            for target in words[1:]:
                self._add(words[0], target, None, line)
            return
        width = max(1, len(self.parts.nodes) - self.first_mode)
        for cell, word in enumerate(words, self.filled):
            if self.section != "matrix":
                self.parts.node_attributes.values[self.title][cell] = word
            elif word.strip("0."):
                self._add(str(cell // width + 1), str(cell % width + 1 + self.first_mode), word, line)
        self.filled += len(words)

    def _add(self, source: str, target: str, value: str | None, line: int) -> None:
        edge = self.parts.add_edge(source.lstrip("0") or source, target.lstrip("0") or target, line)
        self.parts.own_directions[edge] = _EDGE_SECTIONS[self.section]
        if self.relation:
            self.parts.edge_attributes.values["relation"][edge] = self.relation
        if value is not None:
            self.parts.edge_attributes.values["weight"][edge] = value
