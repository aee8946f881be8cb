"""Labels that belong to a time, and nodes that are newer than the labelled ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nodelabel as nl

START, DAY = pd.Timestamp("2024-01-01"), pd.Timedelta(days=1)


def payments(rng, accounts=60, days=200, size=6000):
    """An account is bad for a while after its payments grow."""
    spells = np.repeat(rng.random((accounts, days // 20)) < 0.3, 20, axis=1)
    source, target, day = rng.integers(accounts, size=size), rng.integers(20, size=size), rng.integers(days, size=size)
    log = pd.DataFrame({"source": [f"a{n}" for n in source], "target": [f"shop{n}" for n in target]})
    log["time"] = START + day * DAY + pd.to_timedelta(rng.integers(86_400, size=size), "s")
    log["amount"] = rng.lognormal(3 + 2 * spells[source, day]).round(2)
    node, day = (grid.ravel() for grid in np.meshgrid(np.arange(accounts), np.arange(15, days, 20)))
    labels = pd.DataFrame({"node": [f"a{n}" for n in node], "time": START + day * DAY})
    return log, labels.assign(label=np.where(spells[node, day], "bad", "ok"))


def asking_from(labels, day):
    return labels.assign(label=labels.label.where(labels.time < START + day * DAY))


def test_recent_records_predict_and_the_estimate_runs_forward():
    log, labels = payments(np.random.default_rng(0), 150, size=20_000)
    result = nl.predict(log, asking_from(labels, 160), label_time_column="time")
    table = (
        result.to_pandas().assign(time=lambda rows: rows.time.dt.tz_localize(None)).merge(labels, on=["node", "time"])
    )
    assert list(result.table.column_names[:3]) == ["node", "time", "label"]
    assert len(table) == len(result) == 300
    low, high = result.accuracy_interval
    assert low < (table.label_x == table.label_y).mean() < high
    assert low > 0.8
    assert result.summary["tested_forward"]
    assert table.reason.str.contains("amount").mean() > 0.5
    assert len(result.audit()) < len(labels)
    assert nl.rank(log, asking_from(labels, 160), target="bad", label_time_column="time").auc_prime > 0.8


def test_the_next_days_records_cannot_flatter_it():
    rng = np.random.default_rng(1)
    log, labels = payments(rng)
    labels["label"] = rng.permutation(labels.label)
    later = labels.query("label == 'bad'").rename(columns={"node": "source"}).drop(columns="label")
    log = pd.concat([log, later.assign(target="police", time=later.time + DAY, amount=1e6)]).query("time < '2030'")
    assert nl.predict(log, asking_from(labels, 160), label_time_column="time").estimated_accuracy < 0.8


@settings(max_examples=8, deadline=None)
@given(st.integers(0, 999), st.integers(70, 150), st.sampled_from(["add", "remove", "change"]))
def test_nothing_after_a_rows_time_changes_its_features(seed, day, edit):
    rng, cut = np.random.default_rng(seed), START + day * DAY
    (log, labels), (other_log, other_labels) = (payments(rng, 20 + 5 * more, size=1000) for more in range(2))
    parts = {"add": [log, other_log], "remove": [log[::2]], "change": [log.assign(amount=log.amount * 7, target="x")]}[
        edit
    ]
    new_log = pd.concat([log[log.time <= cut], *(part[part.time > cut] for part in parts)])
    new_labels = pd.concat([labels[labels.time <= cut], other_labels[other_labels.time > cut]])

    def features(log, labels):
        table = nl.predict(log, asking_from(labels, 190), label_time_column="time").features().to_pandas()
        return (
            table[table.time <= cut.tz_localize("UTC")]
            .set_index(["node", "time"])
            .sort_index()
            .dropna(axis=1, how="all")
        )

    before = features(log, labels)
    assert before.shape[1] > 50
    pd.testing.assert_frame_equal(before, features(new_log, new_labels), check_like=True, check_exact=True)


def test_other_methods_refuse_and_one_time_is_no_test():
    log, labels = payments(np.random.default_rng(0))
    with pytest.raises(nl.NotApplicableError, match="Only auto"):
        nl.predict(log, labels, label_time_column="time", method="harmonic")
    with pytest.raises(nl.InputError, match="one time"):
        nl.predict(log, labels[:60], label_time_column="time")


def test_a_saved_model_scores_tomorrow(tmp_path):
    log, labels = payments(np.random.default_rng(2), 150, size=20_000)
    early = labels[labels.time < START + 160 * DAY]
    nl.fit(log[log.time < START + 160 * DAY], early, label_time_column="time").save(tmp_path / "model")
    tomorrow = labels[labels.time == labels.time.max()]
    for given_labels in (pd.concat([early, tomorrow.assign(label=None)]), tomorrow.assign(label=None)):
        found = nl.predict(log, given_labels, model=tmp_path / "model", label_time_column="time").to_pandas()
        assert (found.set_index("node").label == tomorrow.set_index("node").label.loc[found.node]).mean() > 0.85


def test_newer_nodes_are_estimated_by_the_newest_labels():
    """Large payments once marked the bad accounts, and have meant less and less since."""
    rng, joined = np.random.default_rng(0), np.arange(1500)
    bad = rng.random(1500) < 0.5
    source = np.repeat(joined, 6)
    log = pd.DataFrame({"source": source, "target": rng.integers(source + 1), "time": START + source * DAY / 5})
    log["amount"] = rng.lognormal(3 + 3 * bad[source] * (source < 600)).round(2)
    result = nl.predict(log, dict(enumerate(bad[:1000].tolist())))
    truth = np.where(bad[result.to_pandas().node.astype(int)], "true", "false")
    assert result.summary["tested_forward"]
    assert result.estimated_accuracy == pytest.approx((result.to_pandas().label.str.lower() == truth).mean(), abs=0.08)
    assert result.to_pandas().confidence.mean() < 0.62
