"""Streaming XML, for GraphML and GEXF. Namespaces are ignored, since each version and program has its own."""

from collections.abc import Callable
from xml.parsers import expat

from nodelabel.io.formats.graph_files.parts import Parts

Element = dict[str, str]
NUMBER_TYPES = ("float", "double")
_PIECE = 1 << 20


class Markup:
    """Calls `starts[tag](attributes)` and `ends[tag]()`, and gathers text between `listen` and `heard`."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.pieces: list[str] = []

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber

    def listen(self) -> None:
        self.pieces.clear()
        self.parser.CharacterDataHandler = self.pieces.append

    def heard(self) -> str:
        self.parser.CharacterDataHandler = None
        return "".join(self.pieces)

    def parse(
        self, text: str, starts: dict[str, Callable[[Element], None]], ends: dict[str, Callable[[], None]]
    ) -> None:
        def start(tag: str, element: Element) -> None:
            if handler := starts.get(tag) or starts.get(tag.rpartition(":")[2]):
                handler(element)

        def end(tag: str) -> None:
            if handler := ends.get(tag) or ends.get(tag.rpartition(":")[2]):
                handler()

        def doctype(name: str, system: str | None, public: str | None, has_declarations: bool) -> None:
            if has_declarations:
                problem = "the DOCTYPE has declarations, which can expand without limit. Remove it."
                raise self.parts.error(self.line, problem)

        parser, blank = self.parser, len(text) - len(text.lstrip())
        parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, doctype
        skipped = text.count("\n", 0, blank)  # XML forbids blank lines on top, but editors add them
        self.parts.line_of = lambda line: line + skipped
        try:
            for first in range(blank, len(text), _PIECE):
                parser.Parse(text[first : first + _PIECE], False)
            parser.Parse("", True)
        except expat.ExpatError as error:
            problem = f"not well-formed XML ({expat.ErrorString(error.code)}). Correct it, or export the file again."
            raise self.parts.error(error.lineno, problem) from None


def without_nan(value: str) -> str:
    """Programs write a missing number as NaN."""
    return "" if value.strip().lower() == "nan" else value
