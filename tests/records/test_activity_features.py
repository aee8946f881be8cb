import csv
import io

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import nodelabel as nl
from tests.records.reference import slow_features

TOY = """From\tTo\tTime\tType
hugh\ttim\tThu Dec 20 1:17pm\tTo
hugh\tsue\tThu Dec 20 1:17pm\tCC
tim\tsue\tThu Dec 20 5:05pm\tTo
tim\thugh\tThu Dec 20 5:27pm\tTo
hugh\ttim\tSat Dec 22 7:12am\tTo
"""
TALK = """WeekdayIn WeekendIn WeekdayOut WeekendOut InVolume OutVolume PercentOut UniqueDays DaysIn DaysOut
InDegree OutDegree Lifespan OutRatio AvgDegree AvgRecip RelActivity InActivity OutActivity HiActivity LoActivity
DiffIn DiffOut"""


def by_node(result):
    return {row.pop("node"): row for row in result.table.to_pylist()}


def test_the_talks_toy_table(cli, file):
    rows = list(csv.DictReader(io.StringIO(cli("features", file("toy.tsv", TOY)).out)))
    assert list(rows[0])[:24] == ["node", *TALK.split()]
    shown = ("InDegree", "InVolume", "OutDegree", "AvgRecip", "WeekdayOut")
    assert {row["node"]: [float(row[name]) if row[name] else None for name in shown] for row in rows} == {
        "hugh": [1, 1, 2, 1.5, 50],
        "tim": [1, 2, 2, 1, 100],
        "sue": [2, 2, 0, None, None],
    }


people = st.sampled_from("abcd")
moments = st.builds(
    lambda day, hour: 86_400 * day + 3600 * hour,
    st.sampled_from([*range(9), 62, 63, 124]),
    st.sampled_from([6, 7, 19, 23]),
)


@settings(max_examples=15, phases=[Phase.generate])  # shrinking would take minutes
@given(
    st.lists(st.tuples(people, people, moments, st.booleans()), min_size=8, max_size=60), st.sampled_from([-5, 12_000])
)
def test_against_plain_loops(rows, first_day):
    rows = [(sender, recipient, time + 86_400 * first_day, copy) for sender, recipient, time, copy in rows]
    sender, recipient, time, copy = zip(*rows, strict=True)
    kinds = ["bcc" if flag else "to" for flag in copy]
    table = pa.table(
        {"sender": sender, "recipient": recipient, "time": pa.array(time, pa.timestamp("s")), "type": kinds}
    )
    for node, found in by_node(nl.features(table)).items():
        expected = slow_features(rows, node).items()
        assert found == {name: value and pytest.approx(value, rel=1e-4) for name, value in expected}


def test_amounts_and_types():
    log = {
        "payer": ["a", "a", "a", "b"],
        "payee": ["b", "b", "c", "c"],
        "time": ["2024-03-01 09:00"] * 4,
        "type": ["wire", "wire", "cash out", "wire"],
        "amount": ["5", "5", "-1", ""],
        "branch_id": [1, 2, 3, 4],
    }
    found = by_node(nl.features(log))
    assert [found["a"][f"AmountOut{how}"] for how in ("Total", "Mean", "Min", "Max")] == [9, 3, -1, 5]
    assert [found["b"][name] for name in ("AmountInTotal", "AmountOutTotal", "AmountOutMean")] == [10, 0, None]
    assert (found["c"]["AmountInMean"], found["c"]["CashoutIn"], found["a"]["OutVolume"]) == (-1, 50, 3)
    assert not any("Branch" in name for name in found["a"])


def test_dates_without_a_clock_give_no_hours():
    found = by_node(nl.features({"from": ["a", "a"], "to": ["b", "b"], "date": ["2024-03-02"] * 2}))["a"]
    assert (found["OutVolume"], found["WeekendOut"], "HourOut" in found) == (2, 100, False)


def test_neither_threads_nor_row_order_matter(monkeypatch):
    table, results = nl.simulate.log(200, 300_000).table, []
    for threads, rows in (("1", table), ("3", table.sort_by("recipient"))):
        monkeypatch.setenv("NODELABEL_THREADS", threads)
        results.append(nl.features(rows).table)
    assert results[0].equals(results[1])


def test_too_little_memory_is_a_message(monkeypatch):
    monkeypatch.setenv("NODELABEL_MEMORY", "1MB")
    with pytest.raises(nl.NodelabelError, match="Raise NODELABEL_MEMORY"):
        nl.features(nl.simulate.log(200, 100_000).table)


def layer_edges(dataset):
    ids = dataset.network.ids
    return [
        {(ids[source].as_py(), ids[target].as_py()) for source, target, _ in zip(*layer.edges(), strict=True)}
        for layer in dataset.records.layers(ids)
    ]


def test_layers_part_messages_by_their_number_of_recipients():
    rng = np.random.default_rng(0)
    messages = [rng.permutation(30)[: size + 1].astype(str).tolist() for size in rng.integers(1, 14, size=60)]
    senders, recipients = [people[0] for people in messages], [people[1:] for people in messages]
    log = pa.table({"sender": senders, "recipients": recipients, "time": 1_700_000_000 + 3601 * np.arange(60)})
    expected = [
        {(people[0], other) for people in messages if least <= len(people) - 1 <= most for other in people[1:]}
        for least, most in ((1, 1), (2, 3), (4, 10), (11, 99))
    ]
    assert layer_edges(nl.load(pa.concat_tables([log, log]))) == expected
    assert layer_edges(nl.load(log, directed=False)) == []
    assert layer_edges(nl.load(log.set_column(1, "recipient", [[people[1] for people in messages]]))) == []
