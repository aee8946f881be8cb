"""Attributes that give the label away, and honest ones that do not."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import datasets

import nodelabel as nl
from nodelabel.dataset.load import load_labelled
from nodelabel.validation.leaks import leak_warnings, without_leaks

MADE = nl.simulate.network(400, 1000, 3, homophily=0.7)
TRUTH = MADE.labels.to_pandas().set_index("node").label
KNOWN = TRUTH.sample(200, random_state=0)
IS_KNOWN = pd.Series(TRUTH.index.isin(KNOWN.index), TRUTH.index)
CODE = TRUTH.map({"A": 0, "B": 1, "C": 2})
NOISE = pd.Series(np.random.default_rng(0).normal(size=len(TRUTH)), TRUTH.index)
HONEST = pd.DataFrame({"age": CODE + NOISE, "city": np.where(NOISE > 0, "Rome", "Oslo")})


def screen(dataset, labels):
    rest = np.setdiff1d(np.arange(dataset.size), labels.nodes)
    screened = without_leaks(dataset, labels, rest, 0)
    return screened, leak_warnings(screened.dataset, labels, rest)


def checked(attributes, known=KNOWN, edges=MADE.table):
    dataset, labels = load_labelled(edges, known, {"attributes": attributes})
    screened, warnings = screen(dataset, labels)
    return screened.left_out + screened.thinned, " ".join(warnings)


@pytest.mark.parametrize(
    "column",
    [
        (CODE + NOISE / 2).where(IS_KNOWN),
        (CODE + NOISE / 2).where(IS_KNOWN | (NOISE > 2.5)),
        CODE.where(IS_KNOWN, -1),
        TRUTH.where(IS_KNOWN),
        TRUTH.where(IS_KNOWN, "pending"),
        TRUTH.where(IS_KNOWN & (TRUTH == "B"), "NA"),
        NOISE.where(IS_KNOWN & (TRUTH == "B")),
        (IS_KNOWN & (TRUTH == "B")).astype(int),
        IS_KNOWN & (TRUTH == "B"),
    ],
)
def test_a_column_that_only_labelled_nodes_have_is_left_out(column):
    assert checked(HONEST.assign(review=column)) == (["review"], "")


@pytest.mark.parametrize("others", [HONEST, None])
@pytest.mark.parametrize("verb", [nl.predict, lambda *data, **how: nl.rank(*data, target="B", **how)])
def test_the_answer_is_as_without_that_column(verb, others):
    leaking = pd.DataFrame(others, TRUTH.index).assign(score=CODE.where(IS_KNOWN), verdict=KNOWN)
    result, clean = (verb(MADE.table, KNOWN, attributes=attributes) for attributes in (leaking, others))
    assert result.table.equals(clean.table)
    assert result.summary.get("estimated_accuracy") == clean.summary.get("estimated_accuracy")
    assert result.summary["attributes_left_out"] == ["score", "verdict"]
    assert "hardly any unlabelled node has a value: 'score', 'verdict'" in repr(result)


SCORE = CODE + NOISE / 3
LUCK = np.random.default_rng(1).random(len(TRUTH))


@pytest.mark.parametrize(("share", "filler"), [(0.1, np.nan), (0.5, np.nan), (0.3, 0)])
def test_the_estimate_holds_with_a_column_that_few_of_the_rest_have(share, filler):
    attributes = pd.DataFrame({"score": SCORE.where(IS_KNOWN | (share > LUCK), filler)})
    result = nl.predict(MADE.table, KNOWN, attributes=attributes)
    low, high = result.accuracy_interval
    by_chance = 0.03  # the truth too is measured on only 200 nodes
    assert low - by_chance < TRUTH.eq(pd.Series(result.to_dict())).sum() / len(result) < high + by_chance
    assert result.summary["attributes_thinned"] == ["score"]
    assert "blanked for the same share" in repr(result)


@pytest.mark.parametrize("filler", [None, "NA", "pending"])
def test_thinning_blanks_the_same_nodes_in_each_column_and_spares_the_others(filler):
    has = IS_KNOWN | (LUCK < 0.3)
    attributes = HONEST.assign(score=SCORE.where(has), verdict=TRUTH.mask(NOISE > 1, "A").where(has, filler))
    dataset, labels = load_labelled(MADE.table, KNOWN, {"attributes": attributes})
    thinned = screen(dataset, labels)[0].dataset.attributes
    filled = ~np.isnan(thinned["score"].values)
    assert filled[labels.nodes].mean() == pytest.approx(np.delete(filled, labels.nodes).mean(), abs=0.01)
    assert ((thinned["verdict"].codes >= 0) == filled).all()
    assert all(thinned[name] is dataset.attributes[name] for name in HONEST)
    assert not np.isnan(dataset.attributes["score"].values[labels.nodes]).any()


def test_known_positives_keep_a_column_that_they_have_more_often():
    attributes = pd.DataFrame({"loss": NOISE.where((TRUTH == "B") | (LUCK < 0.1))})
    result = nl.rank(MADE.table, KNOWN.index[KNOWN == "B"].tolist(), attributes=attributes)
    assert not result.summary["attributes_thinned"]
    assert "than for the rest: 'loss'" in repr(result)


def test_known_positives_alone_are_not_tested_by_their_own_mark():
    positives = KNOWN.index[KNOWN == "B"].tolist()
    result = nl.rank(MADE.table, positives, attributes={"node": positives, "loss": range(1, len(positives) + 1)})
    assert result.auc_prime == nl.rank(MADE.table, positives).auc_prime


def test_a_matrix_that_lacks_rows_for_unlabelled_nodes():
    edges, known = [(node, node + 1) for node in range(99)], {node: node % 2 for node in range(40)}
    assert checked(csr_array(np.eye(40)), known, edges) == (["the sparse columns"], "")
    assert checked(csr_array(np.eye(60)), known, edges) == (["the sparse columns"], "")


def test_an_audit_uses_what_only_labelled_nodes_have_and_a_comparison_does_not():
    attributes = pd.DataFrame({"score": (CODE + NOISE / 4).where(IS_KNOWN)})
    with_score, without = (nl.predict(MADE.table, KNOWN, attributes=given).audit() for given in (attributes, None))
    assert with_score.summary["disputed"] < without.summary["disputed"] / 2
    comparison = nl.compare(MADE.table, KNOWN, methods="vote", repeats=1, attributes=attributes)
    assert "hardly any unlabelled node has a value: 'score'" in repr(comparison)


@pytest.mark.parametrize(
    ("column", "warning"),
    [
        (CODE + NOISE / 20, "'x' repeats the label"),
        ((CODE + 1) % 3 + NOISE / 20, "'x' repeats the label"),
        (NOISE.where(TRUTH == "B"), "'x' repeats the label"),
        (NOISE.where(TRUTH != "B"), "'x' repeats the label"),
        (NOISE.where(TRUTH == "B", 0), "'x' repeats the label"),
        (HONEST.city.where(IS_KNOWN, "Rome"), "than for the rest: 'x'"),
    ],
)
def test_a_doubtful_column_is_kept_and_pointed_out(column, warning):
    left_out, warnings = checked(HONEST.assign(x=column))
    assert not left_out
    assert warning in warnings


def test_gaps_that_come_with_a_class_or_by_chance_are_no_leak():
    mostly_b = TRUTH[IS_KNOWN & ((TRUTH == "B") | (NOISE > 0.8))]
    assert checked(HONEST.assign(x=NOISE.where((TRUTH == "B") & (NOISE.abs() < 1))), mostly_b) == ([], "")
    assert checked(HONEST.where(NOISE.abs() < 0.2)) == ([], "")
    assert checked(HONEST, TRUTH[1:]) == ([], "")


def assert_no_alarm(dataset, labels):
    for share in (0.05, 0.2, 0.5, 0.9):
        known = labels[np.random.default_rng(0).random(len(labels)) < share]
        screened, warnings = screen(dataset, known)
        assert (screened.warnings, warnings) == ([], [])


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_strong_measurements_raise_no_alarm(name):
    values, classes = getattr(datasets, f"load_{name}")(return_X_y=True)
    edges = [(node, node + 1) for node in range(len(classes) - 1)]
    for labels in (classes, classes == 0):
        assert_no_alarm(*load_labelled(edges, dict(enumerate(labels)), {"attributes": values}))


@pytest.mark.parametrize("name", ["cora", "tolokers", "wisconsin"])
def test_real_attributes_raise_no_alarm(shared, name):
    folder = shared / "graphs" / name
    options = {"attributes": folder / "features.npz"}
    assert_no_alarm(*load_labelled(folder / "edges.csv.gz", folder / "labels.csv", options))
