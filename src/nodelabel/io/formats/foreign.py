"""Formats that are known and not read. Taken for tables, they would give nonsense or a puzzling message."""

import re

from nodelabel.core.errors import InputError

_TO_TABLE = "Save its edges as CSV or Parquet"
_THROUGH_GEPHI = "Open it in Gephi, and export GraphML"
_THROUGH_CYTOSCAPE = "Open it in Cytoscape, and export GraphML"
_TRIPLES = "Save its triples as a table of source, relation and target, as rdflib can"
_UNPACK = "Unpack it first"


def _with_igraph(form: str) -> str:
    return f"Convert it with igraph: Graph.Read(path, format={form!r}).write_graphml('network.graphml')"


# Each is (how its content starts, its suffixes, what it is, the way out). The first that fits is named.
_FORMATS = (
    (rb"SQLite format 3\0|.{8}DUCK[\0-\xff]\0", "", "a database", "Only DATA may be one, as a file that is not packed"),
    (rb"\x80[\x02-\x05]", "", "a Python pickle, which can run code when it is opened", _TO_TABLE),
    (rb"\x93NUMPY", "", "a NumPy array", "Pass numpy.load(path) from Python, or save it with numpy.savetxt"),
    (None, ".npz", "a NumPy archive", "Pass the matrix from Python, or save it with scipy.io.mmwrite"),
    (None, ".pt .pth", "a PyTorch file", _TO_TABLE),
    (rb"MATLAB \d", "", "a MATLAB file", "Read it with scipy.io.loadmat, and save the matrix with scipy.io.mmwrite"),
    (rb"\x89HDF", "", "an HDF5 file", _TO_TABLE),
    (rb"RD[AX]\d\n|X\n\0\0\0", ".rds .rda .rdata", "an R data file", "In R, save its edges with write.csv"),
    (rb"\$FL[23]@|<stata_dta>", ".sav .dta .sas7bdat", "a file of SPSS, Stata or SAS", _TO_TABLE),
    (rb"ARROW1\0|FEA1.*\0|ORC[\0-\x1f].*\0|Obj\x01", "", "an Arrow, Feather, ORC or Avro file", _TO_TABLE),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18", "", "packed with zstd, 7-Zip, RAR or LZ4", _UNPACK),
    (rb"\xd4\xc3\xb2\xa1|\n\r\r\n.*\0", "", "a packet capture", "Export its packets as CSV, as Wireshark can"),
    (rb"%PDF-", ".docx .doc", "a document", _TO_TABLE),
    (None, ".##h .##d", "a binary UCINET file", "In UCINET, export it as DL"),
    (None, ".gephi", "a Gephi project", _THROUGH_GEPHI),
    (None, ".cys .cx .cx2 .nnf .xgmml", "a Cytoscape file", _THROUGH_CYTOSCAPE),
    (rb"\xe2\x9b\xbe gt", "", "a graph-tool file", "Save it as GraphML with graph-tool"),
    (
        rb'(?i)(\s|//[^\n]*+|\#[^\n]*+|/\*.*?\*/)*+(strict\s+)?(di)?graph(\s+(\w+|"[^"]*"))?\s*\{',
        ".dot .gv",
        "Graphviz DOT",
        "Convert it with Graphviz's gv2gml, or open it in Gephi and export GraphML",
    ),
    (rb"(?i)\s*nodedef>", "", "GUESS GDF", _THROUGH_GEPHI),
    (rb"(?i)\s*\*(node|tie) (data|properties)", "", "NetDraw VNA", _THROUGH_GEPHI),
    (rb"\s*\(tlp ", "", "Tulip TLP", _THROUGH_GEPHI),
    (None, ".tgf", "Trivial Graph Format", "Open it in yEd, and save it as GraphML"),
    (None, ".lgl", "an LGL file", _with_igraph("lgl")),
    (rb"(c[^\n]*+\n)*+p (edge|col|sp|max|min) +\d+ +\d", "", "a DIMACS file", "Keep only its lines of edges"),
    (rb"(\#[^\n]*+\n)*+LEDA\.GRAPH", "", "a LEDA file", "Pass networkx.read_leda(path) from Python"),
    (rb">>(graph|sparse)6<<", ".g6 .s6", "graph6 or sparse6", "Pass networkx.read_graph6(path) from Python"),
    (None, ".metis", "a METIS file", "Start each line with the number of its node, and name the file .adjlist"),
    (rb"(?i)\s*(@prefix|@base|prefix) \S*[:>]|<http[^>\s]*+> <http|<.*<rdf:RDF", ".ttl .nt .nq .n3", "RDF", _TRIPLES),
    (rb"(?i)\s*(:begin\s+)?(create|merge) \(", ".cypher", "a Cypher script", "Run it in Neo4j, and export CSV"),
    (rb"\s*@\w+\{|TY  - |PMID- |FN (Clarivate|Thomson)", "", "a bibliography", "Export it as CSV, and run cooccur"),
    (
        rb"\[?\d{1,4}[./-]\d\d?[./-]\d{2,4},? \d\d?[:.]\d\d[^\n,;\t]{0,10}(\] | - )\S",
        "",
        "a chat export, and no table",
        "It does not say who answers whom: make a table of sender, recipient and time",
    ),
    (rb"\d+::\d+::", "", "a table with '::' between its cells", "Replace each '::' by a tab"),
    (
        rb"\[?\([^()\n]+,[^()\n]+\)(,\s*|\r?\n)\(",
        "",
        "a list of Python tuples",
        "Remove the brackets, with one edge a line",
    ),
    (rb"(?i)\s*<(!doctype html|html[\s>])", "", "a web page", "If it should be data, download the raw file"),
    (rb"\s*<\?xml\s", "", "XML, but neither GraphML nor GEXF", f"{_TO_TABLE}, or export GraphML"),
)


def refuse_foreign(name: str, suffix: str, head: bytes) -> None:
    """Refuse a file in a known format that cannot be read, given its suffix and its first bytes."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    for start, suffixes, what, way_out in _FORMATS:
        if suffix in suffixes.split() or (start and re.match(start, head, re.DOTALL)):
            raise InputError(f"{name} is {what}. nodelabel does not read that. {way_out}.")
