"""The public name of the writer of graph files."""

from nodelabel.io.formats.graph_files import write_graph_file

__all__ = ["write_graph_file"]
