"""What `audit`, `suggest` and `explain` say."""

import pytest

import nodelabel as nl


@pytest.fixture(scope="module")
def made():
    return nl.simulate.network(200, 800, 2, homophily=0.9)


def test_an_audit_needs_no_unlabelled_node(made):
    prediction = nl.predict(made.table, made.labels, method="vote")
    audit = prediction.audit()
    assert audit.summary["warnings"] == []
    assert "nothing to predict" not in repr(audit)
    assert "nothing to predict" in repr(prediction)
