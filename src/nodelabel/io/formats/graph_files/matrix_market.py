"""Matrix Market, through SciPy. Node i is named "i", counting from 1 as the file does."""

import io
import re
import warnings
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from nodelabel.core.errors import InputError
from nodelabel.io.edge_list import LARGEST_WEIGHT, first_bad_weight
from nodelabel.io.formats.graph_files.parts import GraphFile, check_node_count
from nodelabel.io.formats.graph_objects import edges_from_object


def read(name: str, text: str, weight: str | None) -> GraphFile:
    if weight not in (None, "none"):
        raise InputError(f"{name} is a matrix, and has no column {weight!r}. Leave `weight_column` out, or give none.")
    text = re.sub(r"(?i)\A\s*%+ ?MatrixMarket", "%%MatrixMarket", text, count=1)  # Network Repository writes one %
    data = f"{text.rstrip()}\n".replace("\u00a0", " ").encode()
    top = next(re.finditer(rb"(?:\s*+%[^\n]*+)*+", data)).end()
    # SciPy stops reading a number at a sign that it does not know: Fortran's 1.5D+02 would be 1.5, and 2,5 would be 2.
    data = data[:top] + data[top:].translate(bytes.maketrans(b"dD", b"ee"))
    if data.find(b",", top) >= 0:
        raise InputError(f"{name} has commas among its entries. Write decimal points, and spaces between numbers.")
    try:
        rows, columns, entries, layout, field, _ = mminfo(io.BytesIO(data))
        if rows != columns or field == "complex":
            raise InputError(f"{name} is a {rows:,} by {columns:,} {field} matrix. A network needs a square, real one.")
        check_node_count(name, rows, len(data))
        if (rows * rows // 4 if layout == "array" else entries) > len(data):
            raise InputError(f"{name} declares more entries than it has bytes. It may be cut off: copy it again.")
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of the type that it returns
            matrix = coo_array(mmread(io.BytesIO(data)), dtype=float)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name} is not valid Matrix Market: {str(error).rstrip('.')}. Correct it.") from None
    if weight == "none":
        matrix.data = (matrix.data != 0).astype(float)
    if (entry := first_bad_weight(matrix.data)) is not None:
        raise InputError(
            f"{name}: the entry {matrix.row[entry] + 1} {matrix.col[entry] + 1} is {matrix.data[entry]:g}, not a "
            f"weight from 0 to {LARGEST_WEIGHT:g}. Correct it, or ignore weights with `weight_column='none'`."
        )
    edges = edges_from_object(matrix, None)
    assert edges is not None
    ids = pa.array(np.arange(1, rows + 1)).cast(pa.large_string())
    return GraphFile(**vars(replace(edges, name=name, ids=ids, kind="Matrix Market")))
