import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.io.formats.float_text import MILLION, spell_floats


def test_every_probability_is_spelled_as_arrow_spells_it():
    values = pa.array(np.arange(MILLION + 1) / MILLION)
    assert spell_floats(values).equals(values.cast(pa.string()))


@given(st.lists(st.one_of(st.floats(), st.floats(0, 1), st.none(), st.sampled_from([0.0, 0.5, 1.0]))))
def test_any_floats_read_back(values):
    found = [float(text or "nan") for text in spell_floats(pa.array(values, pa.float64())).to_pylist()]
    np.testing.assert_array_equal(found, np.array(values, float))
