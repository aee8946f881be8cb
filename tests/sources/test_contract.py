"""What holds for every source and head, on a graph that has everything: no row's own label reaches its features."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import nodelabel as nl
from nodelabel import simulate
from nodelabel.core.graph import Relation
from nodelabel.core.labels import Known
from nodelabel.core.targets import LabelSets, Values
from nodelabel.heads.stack import HEADS, HEADS_FOR_TIMED_LABELS, Stack
from nodelabel.sources import registry, walks
from nodelabel.sources.gather import gather
from nodelabel.sources.source import Task
from nodelabel.validation.losses import loss_for
from nodelabel.validation.splitters import Folds

SIZE, LABELLED, FOLDS = 300, 240, 8
RNG = np.random.default_rng(0)
MADE = simulate.network(SIZE, 1500, classes=3, directed=True, weighted=True, seed=5)
CODES = MADE.truth.per_node(SIZE)[:LABELLED].astype(np.int64)
NODES = np.arange(LABELLED)


@pytest.fixture(scope="module")
def graph():
    classes = MADE.truth.per_node(SIZE)
    attributes = pd.DataFrame({"node": MADE.network.ids.to_pylist(), "age": classes + RNG.normal(size=SIZE)})
    attributes["city"] = RNG.choice(["Rome", "Oslo"], SIZE)
    attributes["bio"] = [f"w{code} " + " ".join(f"w{word}" for word in RNG.integers(30, size=4)) for code in classes]
    source, target, weight = MADE.network.edges()
    relations = tuple(
        Relation(
            name, source[part::2], target[part::2], None, True, np.arange(750) * 10**10, {"amount": weight[part::2]}
        )
        for part, name in enumerate(["pays", "calls"])
    )
    return replace(nl.load(MADE.network, attributes=attributes), relations=relations)


def target_of(kind, changed):
    """Where `changed`, the first node's label is another."""
    codes = CODES.copy()
    codes[0] = (codes[0] + changed) % 3
    if kind == "several labels":
        return LabelSets(NODES, np.column_stack([codes == 0, codes > 0, codes == 2]), ("a", "b", "c"))
    if kind == "numbers":
        return Values(NODES, codes + np.sin(NODES))
    return nl.Labels(NODES, codes, ("a", "b", "c"), times=(NODES % FOLDS + 1) * 10**12 if kind == "timed" else None)


def task_of(graph, kind, changed):
    target = target_of(kind, changed)
    folds = Folds(target, NODES % FOLDS, forward=kind == "timed")
    rows = target if kind == "timed" else Known(np.arange(SIZE))
    return Task(graph, folds, loss_for(target_of(kind, False)), rows)


def gathered(task):
    chosen = [own for own in registry.SOURCES if (own.untimed if task.rows.times is None else own.timed)]
    fitted = list(filter(None, (source.fit(task, np.random.default_rng(0)) for source in chosen)))
    return fitted, gather(fitted, task)


KINDS = pytest.mark.parametrize("kind", ["classes", "several labels", "numbers", "timed"])


def test_every_source_takes_part(graph):
    used = {type(source) for kind in ("classes", "timed") for source in gathered(task_of(graph, kind, False))[0]}
    assert used == set(map(type, registry.SOURCES))


@KINDS
def test_no_feature_depends_on_its_own_rows_label(graph, kind, monkeypatch):
    monkeypatch.setattr(walks, "NEGLIGIBLE_FAR_SHARE", -1)  # so that the harmonic function is there too
    before, after = (gathered(task_of(graph, kind, changed))[1] for changed in (False, True))
    assert before.described.names == after.described.names
    np.testing.assert_array_equal(before.described.values[0], after.described.values[0])
    moved = not np.array_equal(before.described.values, after.described.values, equal_nan=True)
    for signal, values in before.amounts.items():
        if kind != "timed" or signal.name != "class sizes":  # with times that is one constant, and never exported
            np.testing.assert_allclose(values[0], after.amounts[signal][0], rtol=1e-4, atol=1e-6, err_msg=signal.name)
        moved |= not np.allclose(values, after.amounts[signal])
    assert moved  # the label does reach other rows


@KINDS
@pytest.mark.parametrize("heads", [HEADS, HEADS_FOR_TIMED_LABELS])
def test_no_head_passes_on_what_it_made_of_a_rows_own_label(graph, kind, heads, monkeypatch):
    """The blend weighs each head's out-of-fold logits, and those must not have seen the row's label."""
    task, passed = task_of(graph, kind, False), []
    table = gathered(task)[1].table(task)[:LABELLED]

    def spy(parts, truth, *_):
        passed.append(parts)
        return np.ones(parts.shape[-1]), truth

    monkeypatch.setattr("nodelabel.heads.stack._blend", spy)
    first = task.folds.splits_of_hidden(4)[0].test
    order = np.roll(NODES, first[0])  # it brings the changed label to the first row that is tested
    for changed in (False, True):
        Stack.fit(
            table,
            replace(task.folds, target=target_of(kind, changed)[order]),
            task.loss,
            np.random.default_rng(0),
            heads,
        )
    np.testing.assert_array_equal(passed[0][: len(first)], passed[1][: len(first)])
    assert not np.array_equal(*passed)


def test_the_source_that_the_manual_adds_works(monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], added := {})
    monkeypatch.setattr(registry, "SOURCES", (*registry.SOURCES, added["SameDomain"]()))
    ids = pa.array([f"{node}@{node % 20}.org" for node in range(SIZE)], pa.large_string())
    network = replace(MADE.network, ids=ids)
    result = nl.predict(network, nl.Labels(NODES, NODES % 20 % 3, ("a", "b", "c")))
    assert (result.probabilities.argmax(axis=1) == result.nodes % 20 % 3).all()
    assert next(iter(result.summary["evidence"])) == "same domain"
    assert result.table["reason"][0].as_py().startswith("addresses at its domain lean ")
