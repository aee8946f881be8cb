"""Fit once, and score later."""

import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import nodelabel as nl
from nodelabel.cli.main import main
from nodelabel.sklearn import GraphFeatures, NodeClassifier


def company(seed, size=1500):
    made, rng = nl.simulate.network(size, 4 * size, homophily=0.55, seed=seed), np.random.default_rng(seed)
    truth = made.labels.to_pandas().set_index("node").label
    code = truth.map("ABC".index)
    people = pd.DataFrame(
        {"age": 40 + 6 * code + 8 * rng.standard_normal(size), "city": rng.choice(["Rome", "Oslo"], size)}
    )
    people["memo"] = [
        f"secretword{own if rng.random() < 0.3 else 9} w{rng.integers(99)} w{rng.integers(99)}" for own in code
    ]
    return made.table.to_pandas(), truth, people


EDGES, TRUTH, PEOPLE = company(1)
NEW = TRUTH.index[::5]
OLD_EDGES = EDGES[~EDGES.source.isin(NEW) & ~EDGES.target.isin(NEW)]
KNOWN = TRUTH.drop(NEW)[::2]


def accuracy(result, truth):
    return (pd.Series(result.to_dict()).reindex(truth.index) == truth).mean()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "teams.model"
    nl.predict(OLD_EDGES, KNOWN, attributes=PEOPLE.drop(NEW), save=path)
    return path


def test_new_nodes_are_scored_as_well_as_by_a_new_fit(saved, monkeypatch):
    refitted = nl.predict(EDGES, KNOWN, attributes=PEOPLE)
    monkeypatch.setattr("nodelabel.heads.stack.Stack.fit", None)
    applied = nl.predict(EDGES, KNOWN, attributes=PEOPLE, model=saved)
    assert accuracy(applied, TRUTH[NEW]) > accuracy(refitted, TRUTH[NEW]) - 0.03
    assert applied.table.column_names == refitted.table.column_names
    assert max(applied.summary["drift"][name] for name in PEOPLE) < 0.05


def test_the_file_gives_what_the_model_in_memory_does(tmp_path):
    model = nl.fit(OLD_EDGES, KNOWN, attributes=PEOPLE.drop(NEW))
    model.save(tmp_path / "m")
    first, second = (own.predict(EDGES, KNOWN, attributes=PEOPLE) for own in (model, nl.load_model(tmp_path / "m")))
    assert first.table.equals(second.table)
    assert first.summary == second.summary


@pytest.mark.parametrize("labelled", [0, 5, 30, 600])
def test_on_another_network_the_estimate_holds_however_few_the_labels(saved, labelled):
    edges, truth, people = company(2)
    result = nl.load_model(saved).predict(edges, truth[:labelled] if labelled else None, attributes=people)
    table = result.to_pandas().set_index("node").query("supported")
    low, high = result.accuracy_interval
    assert low - 0.02 < (table.label == truth[table.index]).mean() < high + 0.1
    assert accuracy(result, truth[labelled:]) > 0.45


def test_drifted_values_are_reported_and_unsupported(saved):
    people = PEOPLE.assign(age=PEOPLE.age + 500 * PEOPLE.index.isin(NEW))
    result = nl.predict(EDGES, KNOWN, attributes=people, model=saved)
    assert result.summary["drift"]["age"] == pytest.approx(0.2, abs=0.03)
    assert not result.to_pandas().set_index("node").supported[NEW].any()


def test_it_holds_no_id_no_word_and_no_pickle(saved):
    with zipfile.ZipFile(saved) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
        assert all(
            np.load(archive.open(name)).dtype.kind in "biuf" for name in archive.namelist() if name != "model.json"
        )
    assert b"secretword" not in content
    assert not any(f'"{node}"'.encode() in content for node in TRUTH.index)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"attributes": PEOPLE.drop(columns="age")}, "needs the attributes 'age'"),
        ({"attributes": PEOPLE.assign(age=PEOPLE.city)}, "held numbers"),
        ({"directed": True}, "`directed=False`"),
        ({"labels": KNOWN.replace("A", "Z")}, "does not know the classes 'Z'"),
        ({"data": EDGES.assign(time="2024-01-01 10:00"), "directed": False}, "edges without times"),
        ({"method": "vote"}, "cannot apply"),
    ],
)
def test_data_that_does_not_match_is_refused(saved, change, message):
    with pytest.raises(nl.InputError, match=message):
        nl.predict(**{"data": EDGES, "labels": KNOWN, "attributes": PEOPLE, "model": saved} | change)


def test_a_damaged_foreign_or_newer_file_gets_a_message(saved, tmp_path):
    content, path = saved.read_bytes(), tmp_path / "m"
    middle = len(content) // 2
    for broken in (b"", content[:middle], content[:middle] + bytes(99) + content[middle + 99 :], pickle.dumps(TRUTH)):
        path.write_bytes(broken)
        with pytest.raises(nl.InputError, match="not a saved model, or is damaged"):
            nl.load_model(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "nodelabel model", "version": 99}))
    with pytest.raises(nl.InputError, match="newer nodelabel"):
        nl.load_model(path)


def test_the_command_saves_applies_and_exports(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    EDGES.to_csv("edges.csv", index=False)
    KNOWN.to_csv("labels.csv")
    main(["predict", "edges.csv", "labels.csv", "--save", "m", "--export-features", "x.parquet", "--json"])
    main(["predict", "edges.csv", "labels.csv", "--model", "m", "--json"])
    assert [json.loads(line)["predicted"] for line in capsys.readouterr().out.splitlines()] == [900, 900]
    assert pd.read_parquet("x.parquet").node.tolist() == sorted(TRUTH.index)
    with pytest.raises(SystemExit):
        main(["predict", "edges.csv", "labels.csv", "--save", "labels.csv"])
    assert "would be overwritten" in capsys.readouterr().err


def test_exported_features_do_not_give_random_labels_away():
    labels = pd.Series(np.random.default_rng(0).integers(2, size=1500), TRUTH.index)
    table = nl.predict(EDGES, labels[:1200], attributes=PEOPLE).features().to_pandas().set_index("node")
    assert (
        cross_val_score(
            HistGradientBoostingClassifier(max_iter=30), table.loc[labels.index[:1200]], labels[:1200], cv=3
        ).mean()
        < 0.56
    )


def test_graph_features_serve_a_model_of_ones_own():
    pipeline = make_pipeline(GraphFeatures(EDGES), HistGradientBoostingClassifier(max_iter=30))
    assert (
        pipeline.fit(KNOWN.index, KNOWN).score(NEW, TRUTH[NEW]) > accuracy(nl.predict(EDGES, KNOWN), TRUTH[NEW]) - 0.07
    )


@pytest.mark.parametrize("method", ["auto", "harmonic"])
def test_a_pickled_estimator_scores_nodes_that_joined_later(method, tmp_path):
    OLD_EDGES.to_csv(path := tmp_path / "edges.csv", index=False)
    known = KNOWN[KNOWN.index.isin(OLD_EDGES.source) | KNOWN.index.isin(OLD_EDGES.target)]
    stored = pickle.dumps(NodeClassifier(path, method).fit(known.index, known))
    assert pickle.loads(stored).set_params(network=EDGES).score(NEW, TRUTH[NEW]) > 0.55
    EDGES.to_csv(path, index=False)
    assert pickle.loads(stored).score(NEW, TRUTH[NEW]) > 0.55


def test_an_attribute_that_copies_the_label_cannot_flatter_cross_validation():
    dataset = nl.load(EDGES, attributes=pd.DataFrame({"verdict": KNOWN}, TRUTH.index))
    with pytest.warns(UserWarning, match="'verdict'"):
        assert cross_val_score(NodeClassifier(dataset), list(KNOWN.index), KNOWN, cv=3).mean() < 0.8


def test_a_logs_column_that_only_labelled_accounts_set_is_left_out():
    log = nl.simulate.log(300, 6000)
    rows, known = log.table.to_pandas(), log.labels.to_pandas().set_index("node").label[:200]
    rows["flag"] = rows.iloc[:, 0].isin(known.index[known == "A"]).astype(int)
    flagged, clean = (nl.predict(data, known) for data in (rows, rows.drop(columns="flag")))
    assert flagged.summary["attributes_left_out"] == ["flag"]
    assert flagged.table.equals(clean.table)
