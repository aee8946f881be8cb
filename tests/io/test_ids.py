import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodelabel.io import ids


def reference(columns):
    numbers = {}
    codes = [[numbers.setdefault(cell, len(numbers)) for cell in column] for column in columns]
    return list(numbers), codes


@given(
    st.lists(st.lists(st.text("ab\0é", max_size=20), min_size=1, max_size=60), min_size=1, max_size=3),
    st.integers(1, 3),
    st.sampled_from([0, 1000]),
    st.booleans(),
)
def test_each_way_numbers_like_a_dict(columns, threads, fewest_to_hash, repetitive):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ids, "FEWEST_CELLS_TO_HASH", fewest_to_hash)
        patch.setattr(ids, "CELLS_PER_CALL", 7)
        patch.setenv("NODELABEL_THREADS", str(threads))
        sliced = [pa.array(["skipped", *column]).slice(1) for column in columns]
        distinct, codes = ids.number_ids(*sliced, repetitive=repetitive)
    assert (distinct.to_pylist(), [part.tolist() for part in codes]) == reference(columns)


def test_enough_ids_for_hashes_to_collide_stay_distinct(monkeypatch):
    names = pa.array(np.random.default_rng(0).integers(10**6, size=600_000)).cast(pa.string())
    monkeypatch.setattr(ids, "FEWEST_CELLS_TO_HASH", 0)
    distinct, (codes,) = ids.number_ids(names)
    assert len(distinct) == len(names.unique())
    assert distinct.take(codes).cast(pa.string()).equals(names)


@given(
    st.lists(
        st.one_of(st.text("ab0é", max_size=12), st.text("ab", max_size=3).map("a long prefix".__add__)), unique=True
    )
)
def test_ids_sort_as_text(names):
    ordered, (codes,) = ids.sort_ids(pa.array(names, pa.large_string()), [np.arange(len(names), dtype=np.int32)])
    assert ordered.take(codes).to_pylist() == names
    assert ordered.to_pylist() == sorted(names) or all(map(str.isdecimal, names))


def test_digits_sort_as_numbers():
    assert ids.sort_ids(pa.array(["10", "9", "100"]), [])[0].to_pylist() == ["9", "10", "100"]
