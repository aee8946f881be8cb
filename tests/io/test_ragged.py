"""The quick readers against the exact one, on lines that are padded or end in spare delimiters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.core.errors import InputError
from nodelabel.io.formats import delimited

CELLS = st.sampled_from(["a", "b1", "é", "7", "source"])
ROWS = st.lists(st.tuples(st.lists(CELLS, min_size=2, max_size=4), st.integers(0, 2), st.integers(0, 2)), max_size=8)


def read(content):
    try:
        table = next(delimited.read_delimited("f", [(content, lambda: content)], {"source", "target"}, None, True))
    except InputError as error:
        return str(error)
    return [table.text(column).to_pylist() for column in table.columns]


@given(ROWS, st.sampled_from([",", ";", "\t", " ", "   "]), st.sampled_from(["\n", "\r\n", "\n\n", "\n \n"]))
def test_they_give_the_same_cells_or_the_same_error(rows, mark, end):
    lines = [mark.join(["source", "target", "kind"])] + [mark.join("xyz") + mark] * 9
    lines += [" " * indent + mark.join(cells) + mark * spare for cells, indent, spare in rows]
    content = end.join(lines).encode()
    quick = read(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_parse_quickly", lambda *_: None)
        assert quick == read(content)


@pytest.mark.parametrize("content", [b"source,target\na,b,\nc,d,,\n", b"source target\n a  b \nc\td\n"])
def test_the_exact_reader_is_not_needed(content, monkeypatch):
    monkeypatch.delattr(delimited, "_body_rows")
    assert read(content) == [["a", "c"], ["b", "d"]]
