import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nodelabel.validation.normal_scores import NormalScores, normal_scores


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2000), st.integers(0, 4), st.integers(0, 1000))
def test_scores_lie_between_the_marks_as_numpy_interpolates_them(rows, decimals, seed):
    rng = np.random.default_rng(seed)
    known, asked = (rng.standard_cauchy((size, 3)).round(decimals).astype(np.float32) for size in (rows, 200))
    known[rng.random(known.shape) < 0.1] = np.nan
    asked = np.vstack([asked, known, np.full((1, 3), np.inf), np.full((1, 3), -np.inf)])
    scale = NormalScores.fit(known)
    expected = [np.interp(*column) for column in zip(asked.T, scale.marks, scale.levels, strict=True)]
    np.testing.assert_allclose(scale(asked), np.nan_to_num(expected).T, atol=1e-6)


def test_rows_are_contiguous_and_the_input_is_left_alone():
    """NumPy's `take` copies the whole of any other layout, once for each chunk of nodes."""
    values = np.asfortranarray(np.arange(12, dtype=np.float32).reshape(4, 3))
    assert normal_scores(values).flags.c_contiguous
    assert values.ravel().tolist() == list(range(12))
