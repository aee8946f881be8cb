"""Several labels, numbers, and labels that have times."""

import json
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodelabel as nl
from nodelabel.core.labels import Labels
from nodelabel.core.targets import LabelSets, Values
from nodelabel.dataset.load import load_for_model, load_labelled, load_target
from nodelabel.model.answers import known_names

EDGES = [("ann", "bob"), ("bob", "cat"), ("cat", "dan"), ("dan", "eve")]
PATH = [(node, node + 1) for node in range(400)]
SETS = {"ann": {"art", "law"}, "bob": {"law"}, "cat": {"art", "war"}}
LOG = {"from": ["ann", "bob", "cat"], "to": ["bob", "cat", "ann"], "time": ["2024-01-01", "2024-02-01", "2024-03-01"]}


def sets_of(source, edges=EDGES, **options):
    dataset, target = load_target(edges, source, options)
    assert isinstance(target, LabelSets)
    ids = dataset.network.ids.take(target.nodes).to_pylist()
    return {node: set(np.array(target.classes)[row]) for node, row in zip(ids, target.member, strict=True)}


def rows_of(dataset, rows):
    days = np.datetime_as_string(rows.times.astype("M8[us]"), "h").tolist()
    return list(zip(dataset.network.ids.take(rows.nodes).to_pylist(), days, strict=True))


@pytest.mark.parametrize(
    ("content", "task"),
    [
        ("node,label\nann,art;law\nbob,law\ncat,war; art\ndan,\n", None),
        ("node,topics\nann,art|law\nbob,law\ncat,war|art\n", None),
        ('node,label\nann,"art, law"\nbob,law\ncat,"war, art"\n', None),
        ("node,label\nann,\"['art', 'law']\"\nbob,['law']\ncat,\"['war', 'art']\"\n", None),
        ('node,label\nann,"{art,law}"\nbob,{law}\ncat,"{war,art}"\n', None),
        ("node,art,law,war\nann,1,1,0\nbob,0,1,0\ncat,1,0,1\ndan,,,\n", None),
        ("node,art,law,war\nann,x,x,\nbob,,x,\ncat,x,,x\n", None),
        ("node,art,law,age,war\nann,TRUE,TRUE,3,FALSE\nbob,FALSE,TRUE,4,FALSE\ncat,TRUE,FALSE,5,TRUE\n", "multilabel"),
        ("node,label\nann,art\nann,law\nbob,law\ncat,war\ncat,art\ncat,art\ndan,\n", "multilabel"),
        ("node,themes,\nann,art;law,\nbob,law,\ncat,war;art,\n", None),
        ("node,topic1,topic2\nann,art,law\nbob,law,\ncat,war,art\n", "multilabel"),
    ],
)
def test_several_labels_as_people_save_them(file, content, task):
    assert sets_of(file("labels.csv", content), task=task) == SETS


def test_several_labels_from_python():
    lists = {node: sorted(labels) for node, labels in SETS.items()}
    frame = pd.DataFrame({"node": [*lists, "dan"], "label": [*lists.values(), None]})
    mixed = {"ann": frozenset(SETS["ann"]), "bob": "law", "cat": ("art", "war"), "dan": None}
    for source in SETS, lists, mixed, frame, pl.from_pandas(frame), pd.Series(SETS), list(lists.items()):
        assert sets_of(source) == SETS
    assert sets_of({"art": ["ann", "cat"], "law": ["ann", "bob"], "war": ["cat"]}, task="multilabel") == SETS
    assert sets_of({0: [1, 2], 1: [2], 2: [1], 3: []}, PATH) == {"0": {"1", "2"}, "1": {"2"}, "2": {"1"}, "3": set()}


def test_a_comma_in_a_name_is_kept_where_each_label_has_a_row():
    rows = [("ann", "Director, IT"), ("ann", "Board"), ("bob", "Board")]
    assert sets_of(rows, task="multilabel") == {"ann": {"Director, IT", "Board"}, "bob": {"Board"}}


def test_columns_that_mark_one_class_each_are_classes(file):
    path = file("l.csv", "node,art,law,war\nann,1,0,0\nbob,0,0,1\ncat,0,1,0\n")
    assert known_names(load_labelled(EDGES, path, {})[1]).to_pylist() == ["art", "war", "law"]
    assert sets_of(path, label_column="art,law") == {"ann": {"art"}, "bob": set(), "cat": {"law"}}


@given(st.lists(st.sets(st.sampled_from(["a;b", "a", "b", '"q"', "c, d"]), min_size=1), min_size=2, max_size=5))
def test_joined_labels_read_back_as_they_were(sets):
    given_sets = {str(node): labels for node, labels in enumerate([*sets, {"y", "z"}])}
    target = load_target(PATH, given_sets, {})[1]
    assert (
        sets_of(dict(zip(given_sets, known_names(target).to_pylist(), strict=True)), PATH, task="multilabel")
        == given_sets
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("node,label\nann,a\nbob,b\nann,b\n", "rows 2 and 4.*`task='multilabel'`"),
        ("node,label,day\nann,a,2024-01-01\nbob,b,2024-01-01\nann,b,2024-02-01\n", "`label_time_column='day'`"),
        ("node,label\nann,R&D; Asia\nbob,R&D; Europe\n", "one class or several labels.*`task"),
        ("node,fraud,active\nann,1,1\nbob,0,1\n", "`label_column`.*`task='multilabel'`"),
        ("node,label\nann,0.31\nbob,1.7\ncat,2.25\n", "amounts or classes.*`task"),
    ],
)
def test_where_the_task_is_unclear_it_asks(file, content, message):
    with pytest.raises(nl.InputError, match=message):
        load_target(EDGES, file("labels.csv", content), {})


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (np.linspace(1, 9, 240), Values),
        (900 * np.arange(80), Values),
        (np.arange(300) % 70, Labels),
        (np.arange(300) % 15 + 1994, Labels),
        (np.arange(300) % 9 / 2, Labels),
        (np.arange(300) % 60 + 18, None),
        (np.arange(300) % 60 * 37 + 10_000, None),
    ],
)
def test_which_numbers_are_amounts(values, kind):
    if kind:
        assert isinstance(load_target(PATH, dict(enumerate(values)), {})[1], kind)
    else:
        with pytest.raises(nl.InputError, match="`task='numeric'` or `task='classes'`"):
            load_target(PATH, dict(enumerate(values)), {})
    assert load_target(PATH, dict(enumerate(values)), {"task": "numeric"})[1].values.tolist() == values.tolist()


def test_amounts_as_people_type_them(file):
    rows = "".join(f"{node};{node}.{node:03},50 €\n" for node in range(1, 60))
    dataset, target = load_target(PATH, file("l.csv", f"node;label\n0;unknown\n{rows}60;\n"), {})
    assert target.values.tolist() == [1001 * node + 0.5 for node in range(1, 60)]
    assert dataset.reading.asked.nodes.tolist() == [0, 60]
    for last, message in ("60;12,5x", "row 61.*not a number"), ("1;7,5", "rows 2 and 61.*'1001.5' and '7.5'"):
        with pytest.raises(nl.InputError, match=message):
            load_target(PATH, file("l.csv", f"node;label\n{rows}{last}\n"), {})


def test_labels_with_times_are_sorted_and_may_ask_for_new_nodes(file):
    rows = ["bob,b,2024-03-01", "ann,a,2024-03-01", "ann,b,2024-02-01T02:00+01:00", "ann,,2024-03-01"]
    rows += ["zed,,2024-04-01", "ann,,2024-04-01", "ann,,2024-04-01", "abe,a,2024-01-01"]
    for order in rows, rows[::-1]:
        path = file("l.csv", "\n".join(["node,label,at", *order]))
        dataset, target = load_target(LOG, path, {"label_time_column": "at"})
        assert rows_of(dataset, target) == [
            ("abe", "2024-01-01T00"),
            ("ann", "2024-02-01T01"),
            ("ann", "2024-03-01T00"),
            ("bob", "2024-03-01T00"),
        ]
        assert target.codes.tolist() == [0, 1, 0, 1]
        assert rows_of(dataset, dataset.reading.asked) == [("ann", "2024-04-01T00"), ("zed", "2024-04-01T00")]
        assert dataset.network.ids.take(dataset.network.edges()[0]).to_pylist() == LOG["from"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ann,a,2024-01-01\nbob,b,\n", "row 3.*is no time"),
        ("ann,a,2024-01-01\nann,b,2024-01-01\n", "two labels at one time"),
        ("ann,a,5\nbob,b,6\n", "Write both in the same way"),
    ],
)
def test_bad_times_are_refused(file, rows, message):
    with pytest.raises(nl.InputError, match=message):
        load_target(LOG, file("l.csv", "node,label,time\n" + rows), {"label_time_column": "time"})


def test_times_that_are_plain_numbers_are_on_the_scale_of_the_log():
    labels = {"node": ["ann", "bob"], "label": ["a", "b"], "date": [30_000, 40_000]}
    dataset, target = load_target(LOG | {"time": [10, 30_000, 90_000]}, labels, {"label_time_column": "date"})
    assert target.times[0] == dataset.records.relations(dataset.network.ids)[0].times[1]


@pytest.mark.parametrize(
    ("time", "written"), [("2024-04-01", "2024-04-01"), ("2024-04-01 09:30", "2024-04-01T09:30:00Z")]
)
def test_times_in_each_output_format(cli, file, tmp_path, time, written):
    log = file("log.csv", pd.DataFrame(LOG).to_csv(index=False))
    labels = file("l.csv", f"node,label,time\nann,a,2024-02-01\nbob,b,2024-03-01\ncat,,{time}\n")
    for suffix in "csv", "jsonl", "xlsx", "parquet":
        run = cli("predict", log, labels, "--label-time-column", "time", "--out", tmp_path / f"out.{suffix}")
        assert run.status == 0, run.err
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith(f"cat,{written},")
    assert json.loads((tmp_path / "out.jsonl").read_text())["time"] == written
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].value == datetime.fromisoformat(time)
    assert pd.read_parquet(tmp_path / "out.parquet").time[0] == pd.Timestamp(time, tz="UTC")


def test_labels_for_a_saved_model_are_read_as_it_learned_them():
    nothing = np.arange(0)
    values, sets = Values(nothing, nothing), LabelSets(nothing, np.zeros((0, 2), bool), ("art", "law"))
    assert load_for_model(EDGES, {"ann": 3}, {}, values, False)[1].values.tolist() == [3]
    assert load_for_model(EDGES, {"ann": "art"}, {}, sets, False)[1].member.tolist() == [[True]]
    for asking in {"new": None}, ["new", "ann"], pa.table({"node": ["new"]}):
        dataset, target = load_for_model(EDGES, asking, {}, sets, False)
        assert isinstance(target, LabelSets) and not len(target)
        assert "new" in dataset.network.ids.take(dataset.reading.asked.nodes).to_pylist()
    timed = Labels(nothing, nothing, ("a", "b"), times=nothing)
    dataset, target = load_for_model(LOG, {"node": ["ann"], "time": ["2024-05-01"]}, {}, timed, True)
    assert len(target.times) == 0 and rows_of(dataset, dataset.reading.asked) == [("ann", "2024-05-01T00")]


def test_verbs_for_classes_refuse_other_labels():
    with pytest.raises(nl.InputError, match="one class for each node"):
        load_labelled(EDGES, SETS, {})


def test_a_slip_among_a_few_amounts_does_not_make_them_classes():
    with pytest.raises(nl.InputError, match=r"row 1.*not a number"):
        load_target(PATH, {node: f"{node}.25" if node else "#DIV/0!" for node in range(20)}, {})
