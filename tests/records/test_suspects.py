import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.records.suspects import suspected_repeats


@given(st.integers(0, 3000), st.sampled_from([2, 20, 2**40]), st.integers(0, 99))
def test_every_repeat_is_suspected_and_hardly_anything_else(size, spread, seed):
    columns = np.random.default_rng(seed).integers(-spread, spread, (3, size))
    rows = pa.concat_tables([pa.table(list(part), list("abc")) for part in np.array_split(columns, 3, axis=1)])
    repeated, suspected = rows.to_pandas().duplicated(keep=False).to_numpy(), suspected_repeats(rows)
    assert suspected[repeated].all()
    assert suspected[~repeated].sum() <= 10
