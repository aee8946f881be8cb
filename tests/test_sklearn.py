import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import nodelabel as nl
from nodelabel import simulate
from nodelabel.sklearn import ActivityFeatures, LatentPositions, NodeClassifier

PATH = [(1, 2), (2, 3), (3, 4), (4, 5), (8, 9)]


@pytest.fixture(scope="module")
def world():
    made = simulate.network(150, 900, 3, homophily=0.9)
    return made.table, np.array(made.labels["node"].to_pylist()), np.array(made.labels["label"].to_pylist())


def test_cross_validation_finds_real_structure_and_no_other(world):
    edges, ids, labels = world
    model = NodeClassifier(edges, method="harmonic")
    assert is_classifier(model)
    assert cross_val_score(model, ids, labels).mean() > 0.9
    assert cross_val_score(model, ids, np.random.default_rng(0).permutation(labels)).mean() < 0.5


def test_agrees_with_predict(world):
    edges, ids, labels = world
    expected = nl.predict(edges, dict(zip(ids[:15], labels[:15], strict=True)), method="harmonic").to_dict()
    model = NodeClassifier(edges, method="harmonic").fit(ids[:15], labels[:15])
    assert model.predict(list(expected)).tolist() == list(expected.values())


def test_grid_search_reads_the_network_once(world):
    edges, ids, labels = world
    model = NodeClassifier(edges, method="latent-lda")
    grid = {"params": [{"dims": 1}, {"dims": 3}]}
    search = GridSearchCV(model, grid, cv=3, scoring="neg_log_loss").fit(ids[:, None], labels)
    assert search.best_params_ == {"params": {"dims": 3}}
    assert search.best_estimator_.dataset_ is clone(model).set_params(method="vote").fit(ids, labels).dataset_


def test_another_network_is_read_after_set_params():
    model = NodeClassifier(PATH, method="vote").fit([1, 5], ["a", "b"])
    assert model.set_params(network=[(1, 4), (5, 2)]).fit([1, 5], ["a", "b"]).predict([2, 4]).tolist() == ["b", "a"]


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pd.DataFrame, lambda ids: np.array(ids, float)[:, None]])
def test_ids_and_classes_keep_their_types(column):
    model = NodeClassifier(PATH, method="vote").fit(column([1, 5]), [-1, 12])
    assert model.predict(column([4, 2, 4, 1])).tolist() == [12, -1, 12, -1]


def test_predicting_for_ids_of_which_none_matches_is_pointed_out():
    model = NodeClassifier(PATH, method="vote").fit([1, 5], ["a", "b"])
    with pytest.warns(UserWarning, match="No id in X is in the network. X has 'u2', 'u4'"):
        model.predict(["u2", "u4"])


def test_without_evidence_the_training_shares_are_given():
    with pytest.warns(UserWarning, match="'77'"):
        model = NodeClassifier(PATH, method="vote").fit([1, 4, 5, 77], ["a", "b", "b", "a"])
    np.testing.assert_allclose(model.predict_proba([8, 99]), [[1 / 3, 2 / 3]] * 2)


@pytest.mark.parametrize(
    ("ids", "labels", "message"),
    [
        (["x", "y"], [0, 1], "No id in X"),
        ([1, 1, 2], [0, 1, 1], "two labels"),
        ([[1, 2], [3, 4]], [0, 1], "one column"),
        ([1, 2], [0, 0], "one class"),
        ([1, 2, 3], [0, 1], "inconsistent"),
        ([1, 2], [0.5, 1.7], "continuous"),
    ],
)
def test_bad_input(ids, labels, message):
    with pytest.raises(ValueError, match=message):
        NodeClassifier(PATH, method="vote").fit(ids, labels)


def test_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        clone(NodeClassifier(PATH)).predict([1])


@pytest.mark.parametrize("method", ["auto", "harmonic", "latent-svm"])
def test_a_fitted_model_survives_pickling_as_joblib_needs(world, method):
    edges, ids, labels = world
    model = NodeClassifier(nl.load(edges), method=method).fit(ids[:40], labels[:40])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(ids), model.predict_proba(ids))


@pytest.mark.parametrize("inductive", [False, True])
def test_positions_in_a_pipeline(world, inductive):
    edges, ids, labels = world
    pipeline = make_pipeline(LatentPositions(edges, inductive=inductive), LinearDiscriminantAnalysis())
    assert GridSearchCV(pipeline, {"latentpositions__dims": [1, 3]}, cv=3).fit(ids, labels).best_score_ > 0.9


def test_inductive_positions_do_not_depend_on_the_other_nodes():
    kept = [(1, 2), (2, 3), (3, 1), (3, 4)]
    alone, among = (
        LatentPositions(edges, inductive=True).fit_transform([1, 2, 3, 4]) for edges in (kept, [*kept, (1, 9), (4, 9)])
    )
    np.testing.assert_array_equal(alone, among)


def test_activity_beside_other_columns():
    log = simulate.log(80, 4000)
    people = log.labels.to_pandas().assign(age=1.0)
    dataset = nl.load(log.table)
    columns = make_column_transformer(
        (ActivityFeatures(dataset), ["node"]), (LatentPositions(dataset), "node"), ("passthrough", ["age"])
    ).set_output(transform="pandas")
    pipeline = make_pipeline(columns, RandomForestClassifier(20, random_state=0))
    assert cross_val_score(pipeline, people[["node", "age"]], people["label"], cv=3).mean() > 0.8
    names = list(pipeline.fit(people[["node", "age"]], people["label"])[-1].feature_names_in_)
    assert names[-3:] == ["latentpositions__z1", "latentpositions__z2", "passthrough__age"]
    assert len(names) == len(dataset.activity().names) + 3


def test_activity_needs_times():
    with pytest.raises(nl.NotApplicableError, match="log or mail"):
        ActivityFeatures(PATH).fit([1])


def test_ids_may_be_tuples_as_in_a_networkx_grid():
    model = NodeClassifier(nx.grid_2d_graph(4, 4), method="harmonic").fit(pd.Series([(0, 0), (3, 3)]), [0, 1])
    assert model.predict(pd.Series([(0, 1), (3, 2)])).tolist() == [0, 1]


def test_fitting_again_reads_a_network_that_has_changed():
    graph = nx.Graph(PATH)
    model = NodeClassifier(graph, method="vote").fit([1, 5], ["a", "b"])
    graph.add_edge(5, 99)
    assert model.fit([1, 5], ["a", "b"]).predict([99]).tolist() == ["b"]
    assert clone(model).fit([1, 5], ["a", "b"]).dataset_ is model.dataset_


@pytest.mark.parametrize("labels", [["a", None, "b"], pd.Series(["a", np.nan, "b"]), [0, np.nan, 1]])
def test_unlabelled_rows_are_refused_with_advice(labels):
    with pytest.raises(nl.InputError, match="Leave unlabelled nodes out"):
        NodeClassifier(PATH, method="vote").fit([1, 2, 5], labels)
