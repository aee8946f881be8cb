"""`compare` and studies with several labels, numbers and times."""

import json
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.errors import InputError
from nodelabel.io.formats.output import write_table
from tests.kinds_of_target import timed, untimed

STUDY = """
repeats = 2
[[network]]
data = "log.csv"
labels.timed = { file = "timed.csv", label_time_column = "day" }
labels.numbers = "numbers.csv"
labels.sets = { file = "sets.csv", task = "multilabel" }
"""


def as_times(times):
    return pa.array(times, pa.timestamp("us"))


def rows(result):
    return {row["method"]: row for row in result.table.to_pylist()}


def predicted_on_the_split(kind, method):
    dataset, labels = untimed(kind, known=1)
    result = nl.compare(dataset, labels, methods=method, repeats=1)
    (split,) = result.splits
    return rows(result)[method], nl.predict(dataset, labels[split.train], method=method), labels[split.test]


@pytest.mark.parametrize("method", ["vote", "wta-mst", "auto"])
def test_sets_are_scored_as_predict_chooses_them(method):
    row, prediction, test = predicted_on_the_split("sets", method)
    chosen = [[name in text.split(";") for name in test.classes] for text in prediction.table["label"].to_pylist()]
    for column, average in (("f1", "samples"), ("micro_f1", "micro"), ("macro_f1", "macro")):
        assert row[column] == pytest.approx(metrics.f1_score(test.member, chosen, average=average), abs=0.005)
    auc = metrics.roc_auc_score(test.member, prediction.probabilities)
    assert row["auc_prime"] == pytest.approx(2 * auc - 1, abs=0.005)


@pytest.mark.parametrize("method", ["harmonic", "auto"])
def test_numbers_are_scored_as_predict_gives_them(method):
    row, prediction, test = predicted_on_the_split("numbers", method)
    values, mean = prediction.table["value"].to_numpy(), prediction.model.target.values.mean()
    assert row["mae"] == pytest.approx(metrics.mean_absolute_error(test.values, values))
    assert row["r2"] == pytest.approx(metrics.r2_score(test.values, values))
    assert row["baseline_mae"] == pytest.approx(np.abs(test.values - mean).mean())


@pytest.mark.parametrize(("kind", "key", "sign"), [("sets", "f1", -1), ("numbers", "mae", 1)])
def test_the_usual_methods_apply_and_get_gaps_and_verdicts(kind, key, sign):
    result = nl.compare(*untimed(kind), repeats=2)
    found, best = rows(result), rows(result)[result.summary["best"]]
    assert [(name, row["status"]) for name, row in found.items()] == [
        (name, "ok") for name in ("auto", "harmonic", "vote")
    ]
    for row in found.values():
        if row != best:
            assert row["gap_low"] < row["gap"] == pytest.approx(sign * (row[key] - best[key]), rel=1e-3)
            assert 0 < row["gap"] < row["gap_high"]
    assert result.summary["beats_guessing"]
    assert result.repeats[key].to_numpy()[:2].mean() == pytest.approx(found["auto"][key])
    json.dumps(result.summary, allow_nan=False)


@pytest.mark.parametrize("unit", [1e-13, 1e9])
def test_verdicts_do_not_depend_on_the_unit(unit):
    dataset, labels = untimed("numbers")
    plain, scaled = (
        rows(nl.compare(dataset, replace(labels, values=labels.values * factor), methods="vote,harmonic", repeats=3))
        for factor in (1, unit)
    )
    (loser,) = (name for name, row in plain.items() if not row["best"])
    assert scaled[loser]["verdict"] == plain[loser]["verdict"]
    assert scaled[loser]["p_value"] == pytest.approx(plain[loser]["p_value"], rel=0.01)


def test_shuffled_numbers_do_not_beat_guessing():
    dataset, labels = untimed("numbers")
    shuffled = replace(labels, values=np.random.default_rng(0).permutation(labels.values))
    result = nl.compare(dataset, shuffled, methods="vote,wta-mst", repeats=3)
    assert "not clearly better than guessing" in repr(result)
    assert rows(result)["wta-mst"]["status"] == "not applicable"


def test_one_of_several_labels_is_a_task_for_the_papers_methods():
    assert len(rows(nl.compare(*untimed("sets"), target="law", repeats=1))) == 15
    each = nl.compare(*untimed("sets"), methods="vote", one_vs_rest=True, repeats=1)
    assert each.table["task"].to_pylist() == list(untimed("sets")[1].classes)


@pytest.mark.parametrize(("protocol", "methods"), [("inductive", "auto,vote"), ("online", "vote")])
@pytest.mark.parametrize("kind", ["classes", "sets", "numbers"])
def test_other_protocols_come_near_the_transductive_one(kind, protocol, methods):
    made = simulate.network(300, 1800, 4, homophily=0.85)
    data = (made.network, made.labels) if kind == "classes" else untimed(kind, known=1)
    usual, other = (
        nl.compare(*data, methods=methods, repeats=1, protocol=own, refits=3).setting.results
        for own in ("transductive", protocol)
    )
    for before, after in zip(usual, other, strict=True):
        assert abs(after.value - before.value) < 0.25 * abs(before.baseline - before.value)


@dataclass
class TimedSpy:
    takes_any_target = True
    log: list = field(default_factory=list)

    def fit(self, dataset, labels, rng, asked):
        self.log.append((labels, asked))
        return self

    def scores(self, places):
        assert places.tolist() == list(range(len(self.log[-1][1])))
        return nl.Scores.from_mass(np.zeros((len(places), 2)))


def test_timed_labels_are_tested_forward_and_each_once():
    (dataset, labels), spy = timed("classes"), TimedSpy()
    result = nl.compare(dataset, labels, methods=[spy, "auto", "vote"], repeats=3)
    for known, asked in spy.log:
        assert len(known) == (labels.times < asked.times.min()).sum()
        assert known.times.max() < asked.times.min()
        assert not hasattr(asked, "codes")
    assert len(spy.log[0][0]) + sum(len(asked) for _, asked in spy.log) == len(labels)
    assert [(row["verdict"], row["status"]) for row in rows(result).values()] == [
        ("worse", "ok"),
        ("best", "ok"),
        (None, "not applicable"),
    ]
    assert "the newest 50% of 1,080 labels, in 3 periods" in repr(result)
    assert result.splits_table().column_names == ["node", "time", "part", "repeat"]


@pytest.mark.parametrize(("kind", "options"), [("sets", {}), ("numbers", {}), ("classes", {"target": "late"})])
def test_auto_beats_guessing_on_every_kind_of_timed_label(kind, options):
    result = nl.compare(*timed(kind), repeats=2, **options)
    assert (list(rows(result)), result.summary["beats_guessing"]) == (["auto"], True)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (lambda: untimed("numbers"), {"target": "5"}, "numbers, so `target` cannot"),
        (lambda: untimed("sets"), {"stratify": True}, "so `stratify` cannot"),
        (lambda: untimed("numbers"), {"protocol": "online", "train_share": 0}, "above 0"),
        (lambda: timed("classes"), {"protocol": "inductive", "groups": {"n1": 1}}, "`protocol` and `groups` cannot"),
        (lambda: (timed("classes")[0], timed("classes")[1][:60]), {}, "have one time"),
    ],
)
def test_what_cannot_apply_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        nl.compare(*data(), **options)


def test_a_study_gives_each_kind_of_label_its_own_methods_and_resumes(tmp_path, file, cli):
    dataset, labels = timed("numbers")
    (payments,), ids = dataset.relations, dataset.network.ids
    log = {"from": ids.take(payments.source), "to": ids.take(payments.target), "time": as_times(payments.times)}
    write_table(pa.table(log), tmp_path / "log.csv")
    known = pa.table({"node": ids.take(labels.nodes), "score": labels.values, "day": as_times(labels.times)})
    write_table(known, tmp_path / "timed.csv")
    write_table(known.drop_columns("day")[:60], tmp_path / "numbers.csv")
    file(
        "sets.csv",
        "node,label\n" + "".join(f"n{node},{node // 20}\nn{node},{'xy'[node // 30]}\n" for node in range(60)),
    )
    study = file("study.toml", STUDY)
    first, again = nl.run_study(study), nl.run_study(study)
    assert [len(own.ranked) for own in first.settings] == [1, 3, 3]
    assert [own.measure.key for own in first.settings] == ["mae", "mae", "f1"]
    assert (first.trials_run, again.trials_resumed, again.table) == (14, 14, first.table)
    assert cli("compare", "--study", study, "--out", tmp_path / "all.md", "--report", tmp_path / "all.html").status == 0
