"""Labels that are not a random sample."""

import numpy as np
import pandas as pd
import pytest

import nodelabel as nl
from nodelabel.sklearn import NodeClassifier
from nodelabel.validation.support import nearness, sampled_nearness

SIZE = 2400


@pytest.fixture(scope="module")
def towns():
    """Six towns, each mostly of one class, with few links between them."""
    rng, town = np.random.default_rng(0), np.arange(SIZE) // 400
    codes = np.where(rng.random(SIZE) < 0.85, town % 3, rng.integers(3, size=SIZE))
    source, target = rng.integers(SIZE, size=(2, 400_000))
    chance = np.where(town[source] == town[target], 0.05, 0.0003) * np.where(codes[source] == codes[target], 4, 1)
    kept = rng.random(len(source)) < chance
    network = nl.Network.from_edges(list(map(str, range(SIZE))), source[kept], target[kept])
    return network, nl.Labels(np.arange(SIZE), codes, ("a", "b", "c"))


def judged(result, truth):
    table = result.to_pandas()
    return table.assign(right=table.label == np.array(truth.classes)[truth.codes[result.nodes]])


@pytest.mark.parametrize("method", ["auto", "harmonic", "vote", "link", "wta-mst"])
def test_labels_from_one_town_speak_only_for_that_town(towns, method):
    network, truth = towns
    result = nl.predict(network, truth[:200], method=method)
    table, (low, high) = judged(result, truth), result.accuracy_interval
    assert table.supported[result.nodes < 400].mean() > 0.8 > 0.1 > table.supported[result.nodes >= 400].mean()
    assert low < table.right[table.supported].mean() < high
    assert table.right[table.confidence >= 0.9].mean() > 0.85 or not (table.confidence >= 0.9).any()
    assert result.summary["supported_share"] == table.supported.mean()
    assert "the rest are guesses" in result.summary_lines()[1]


@pytest.mark.parametrize("method", ["auto", "harmonic"])
def test_a_random_sample_supports_everyone(towns, method):
    network, truth = towns
    result = nl.predict(network, truth[::12], method=method)
    assert result.supported_share > 0.99
    assert not result.summary["warnings"]


def test_the_estimators_probabilities_fall_there_too(towns):
    network, truth = towns
    chances = NodeClassifier(network).fit(truth.nodes[:200], truth.codes[:200]).predict_proba(truth.nodes[400:])
    assert (chances.max(axis=1) >= 0.9).mean() < 0.02


def test_suggestions_go_first_to_where_no_label_is(towns):
    network, truth = towns
    suggested = nl.predict(network, truth[:200]).suggest(30).to_pandas()
    assert set(suggested.node.astype(int) // 400) == {1, 2, 3, 4, 5}
    assert suggested.reason.str.startswith("the labels do not speak for it").all()


def test_the_best_known_nodes_do_not_speak_for_the_least_known():
    made = nl.simulate.network(2000, 8000, homophily=0.6, seed=8)
    degrees = made.network.adjacency.degrees
    result = nl.predict(made.network, made.truth[np.sort(np.argsort(-degrees[made.truth.nodes])[:150])])
    assert not result.table["supported"].to_numpy()[degrees[result.nodes] <= 3].any()
    assert "they typically have" in repr(result)


def test_labels_from_one_department_do_not_speak_for_another():
    made = nl.simulate.network(1000, 4000, seed=1)
    is_sales = np.random.default_rng(0).random(1000) < 0.5
    attributes = pd.DataFrame({"node": made.network.ids, "unit": np.where(is_sales, "sales", "legal")})
    result = nl.predict(made.network, made.truth[is_sales[made.truth.nodes]][:200], attributes=attributes)
    assert result.table["supported"].to_pylist() == is_sales[result.nodes].tolist()
    assert "miss some values of 'unit'" in repr(result)


def test_an_oversampled_class_is_corrected():
    made, rng = nl.simulate.network(4000, 16_000, homophily=0.55, seed=2), np.random.default_rng(0)
    result = nl.predict(made.network, made.truth[rng.random(4000) < np.where(made.truth.codes == 1, 0.25, 0.05)])
    codes = made.truth.per_node(4000)[result.nodes]
    assert result.probabilities[:, 1].mean() == pytest.approx(np.mean(codes == 1), abs=0.07)
    assert result.estimated_accuracy == pytest.approx(np.mean(result.probabilities.argmax(axis=1) == codes), abs=0.06)


def test_a_ranking_is_not_tested_on_positives_that_led_to_one_another(towns):
    network, truth = towns
    found = [0 if truth.codes[0] == 0 else int(truth.codes.argmin())]
    for node in found:
        found += [other for other in network.adjacency.row(node)[0] if truth.codes[other] == 0 and other not in found][
            : 40 - len(found)
        ]
    assert nl.rank(network, list(map(str, found))).auc_prime is None
    assert nl.rank(network, list(map(str, np.flatnonzero(truth.codes == 0)[::20]))).auc_prime > 0.2


def test_sets_cover_as_asked_and_are_wide_without_support(towns):
    made = nl.simulate.network(4000, 12_000, 6, homophily=0.5, seed=3)
    result = nl.predict(made.network, made.truth[:2000], coverage=0.9)
    sets = result.to_pandas().label_set.str.split(";")
    truth = np.array(made.truth.classes)[made.truth.per_node(4000)[result.nodes]]
    assert np.mean([own in names for own, names in zip(truth, sets, strict=True)]) == pytest.approx(0.9, abs=0.025)
    assert (sets.str[0] == result.to_pandas().label).all()
    table = nl.predict(towns[0], towns[1][:200], coverage=0.9).to_pandas()
    assert (table.label_set[~table.supported].str.count(";") == 2).all()


def test_sampled_walks_estimate_the_exact_nearness(towns):
    adjacency, labelled, others = towns[0].adjacency, np.arange(200), np.arange(200, 800)
    np.testing.assert_allclose(
        sampled_nearness(adjacency, labelled, others), nearness(adjacency, labelled)[others], atol=0.12
    )
