import subprocess
import sys
from pathlib import Path

import pytest

import nodelabel as nl
from nodelabel.datasets import FOLDER


@pytest.mark.parametrize("name", nl.datasets.NAMES)
def test_a_packaged_network_is_one_that_predict_does_well_on(name):
    people = nl.datasets.load(name)
    assert people.labels.num_rows >= 200
    assert len(people.labels["label"].unique()) == 5
    assert {tuple(row.values()) for row in people.labels.to_pylist()} <= {
        tuple(row.values()) for row in people.topics.to_pylist()
    }
    assert nl.predict(people.edges, people.labels).model.assessed.estimate.accuracy > 0.85
    assert "model-labelled" in people.credit


def test_together_they_are_under_a_megabyte():
    assert 0 < sum(path.stat().st_size for path in FOLDER.rglob("*.csv")) < 1_000_000


def test_an_unknown_name_is_refused():
    with pytest.raises(nl.InputError, match="Choose from 'bbc', 'allsides'"):
        nl.datasets.load("cnn")


def test_the_demo_writes_what_predict_takes(cli, tmp_path):
    subprocess.run([sys.executable, Path(__file__).parents[1] / "examples/people_in_the_news.py", tmp_path], check=True)
    assert cli("predict", tmp_path / "edges.csv", tmp_path / "labels.csv").out.count("\n") > 100
