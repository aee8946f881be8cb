import re
import sys

import numpy as np
import pytest
from sklearn.svm import SVC

import nodelabel as nl
from nodelabel.methods.vote import Vote
from nodelabel.sklearn import LatentPositions, NodeClassifier

EDGES = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "f")]
LABELS = {"a": "x", "b": "x", "e": "y", "f": "y"}
WITH_A_METHOD = {
    "predict": lambda **how: nl.predict(EDGES, LABELS, **how),
    "rank": lambda **how: nl.rank(EDGES, ["a"], **how),
    "compare": lambda method, **how: nl.compare(EDGES, LABELS, methods=[method], **how),
    "classifier": lambda **how: NodeClassifier(EDGES, **how).fit(list(LABELS), list(LABELS.values())),
}
WITH_A_SEED = {name: lambda seed, call=call: call(method="vote", seed=seed) for name, call in WITH_A_METHOD.items()} | {
    "embed": lambda seed: nl.embed(EDGES, seed=seed),
    "positions": lambda seed: LatentPositions(EDGES, seed=seed).fit(["a"]),
    "network": lambda seed: nl.simulate.network(20, 30, seed=seed),
    "known": lambda seed: nl.simulate.network(20, 30).known(0.5, seed),
    "log": lambda seed: nl.simulate.log(20, 30, seed=seed),
}


@pytest.mark.parametrize("verb", WITH_A_METHOD)
def test_what_is_no_method_is_refused(verb):
    for method in (SVC(), None, Vote):
        with pytest.raises(nl.InputError, match=r"fit\(dataset, labels, rng\)"):
            WITH_A_METHOD[verb](method=method)


@pytest.mark.parametrize("verb", WITH_A_SEED)
def test_what_is_no_seed_is_refused(verb):
    for seed in (-1, None, 1.5, "1"):
        with pytest.raises(nl.InputError, match="The seed is"):
            WITH_A_SEED[verb](seed)


def test_what_is_no_seed_for_a_tree():
    with pytest.raises(nl.InputError, match="The seed is"):
        nl.spanning_tree(EDGES, seed=-1)
    for seed in (None, np.int64(1), np.random.default_rng(0)):
        assert len(nl.spanning_tree(EDGES, seed=seed)) == 5


@pytest.mark.parametrize(
    "call",
    [
        nl.load,
        nl.LatentSpace.load,
        lambda path: nl.predict(EDGES, path),
        lambda path: nl.predict(EDGES, LABELS, method="vote").write(path),
    ],
)
def test_a_nul_in_a_path_is_a_message(call):
    with pytest.raises(nl.InputError, match="NUL character"):
        call("a\0.csv")


@pytest.mark.parametrize(
    ("method", "module", "remedy"),
    [
        ("to_pandas", "pandas", "pandas"),
        ("to_polars", "polars", "polars"),
        ("to_networkx", "networkx", "networkx"),
    ],
)
def test_a_missing_package_is_named_with_its_remedy(monkeypatch, method, module, remedy):
    result = nl.spanning_tree(EDGES)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(nl.NodelabelError, match=re.escape(f"Run: pip install {remedy}")):
        getattr(result, method)()
