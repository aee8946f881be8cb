import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nodelabel as nl
from nodelabel import simulate
from nodelabel.sources import budget, gather


def accuracy(result, truth):
    expected = truth.per_node(result.dataset.network.size)[result.nodes]
    return np.mean(result.probabilities.argmax(axis=1) == expected)


def with_codes(labels, codes):
    return nl.Labels(labels.nodes, np.asarray(codes, np.int64), labels.classes[: max(codes) + 1])


def random_network(size, rng):
    """Node ids are row numbers. It also gives each node's row."""
    network = nl.load(np.column_stack([np.arange(3 * size) % size, rng.integers(size, size=3 * size)])).network
    return network, np.array(network.ids.to_pylist(), int)


@pytest.mark.parametrize("homophily", [0.6, 0.02])
def test_it_matches_the_best_single_method_whether_like_or_unlike_nodes_link(homophily):
    made = simulate.network(1500, 7500, homophily=homophily, seed=1)
    methods = ("auto", "vote", "harmonic", "poisson", "link")
    auto, *others = (accuracy(nl.predict(made.network, made.truth[:300], method=name), made.truth) for name in methods)
    assert auto >= max(others)


def test_it_finds_roles_and_names_them():
    made = simulate.network(1000, 5000, classes=2, homophily=0.5, seed=2)
    degrees = made.network.adjacency.degrees[made.truth.nodes]
    truth = with_codes(made.truth, degrees > np.median(degrees))
    result = nl.predict(made.network, truth[:100])
    assert accuracy(result, truth) > 0.95
    assert next(iter(result.summary["evidence"])) == "own profile"
    busy = result.to_pandas().query("label == 'B' and confidence > 0.9")
    assert busy.reason.str.contains("many contacts|central|dense core").mean() > 0.8


def test_one_label_for_each_class_is_enough():
    made = simulate.network(1200, 9000, classes=24, homophily=0.85, seed=3)
    result = nl.predict(made.network, made.truth[np.unique(made.truth.codes, return_index=True)[1]])
    assert accuracy(result, made.truth) > 0.85
    assert result.estimated_accuracy is None


def test_unlabelled_nodes_amplify_faint_communities(monkeypatch):
    monkeypatch.setattr(budget, "MOST_WORK", 0)  # as on a large network
    made = simulate.network(10_000, 100_000, classes=5, homophily=0.5, seed=3)
    assert accuracy(nl.predict(made.network, made.truth[:100]), made.truth) > 0.68


def chain_of_classes(noise):
    """Each of four classes links to the next, except for a share of edges that go anywhere."""
    rng, codes = np.random.default_rng(0), np.arange(1200) % 4
    source = rng.integers(1200, size=6000)
    wanted = np.where(rng.random(6000) < noise, rng.integers(4, size=6000), (codes[source] + 1) % 4)
    target = 4 * rng.integers(300, size=6000) + wanted
    network = nl.Network.from_edges(list(map(str, range(1200))), source, target, directed=True)
    return network, nl.Labels(np.arange(1200), codes, tuple("abcd"))


def test_weak_attributes_and_a_faint_pattern_of_links_strengthen_each_other():
    network, truth = chain_of_classes(0.68)
    attributes = 1.3 * np.eye(4)[truth.codes] + np.random.default_rng(1).standard_normal((1200, 4))
    assert accuracy(nl.predict(network, truth[:60], attributes=attributes), truth) > 0.7


def test_from_few_labels_it_learns_a_chain_of_classes_that_link_one_way():
    network, truth = chain_of_classes(0.5)
    result = nl.predict(network, truth[:100])
    assert accuracy(result, truth) > 0.8
    assert next(iter(result.summary["evidence"])) == "likely classes of contacts"


def test_labels_reach_along_a_path_however_long():
    path = [(step, step + 1) for step in range(400)]
    found = nl.predict(path, {0: "A", 10: "A", 390: "B", 400: "B"}).to_pandas()
    place = found.node.astype(int)
    assert (found.label[place < 180] == "A").all()
    assert (found.label[place > 220] == "B").all()


def test_with_two_labels_a_node_follows_its_labelled_neighbour():
    path = [("ann", "bob"), ("bob", "cat"), ("cat", "dan"), ("dan", "eve")]
    assert nl.predict(path, {"ann": "A", "dan": "B"}).to_dict() == {"bob": "A", "cat": "B", "eve": "B"}


@pytest.mark.parametrize(("classes", "labels"), [(2, 40), (5, 200)])
def test_on_noise_the_estimate_is_not_flattered(classes, labels):
    made = simulate.network(500, 2000, classes, seed=4)
    dataset, excess = nl.Dataset(made.network), []
    for seed in range(20):
        noise = with_codes(made.truth, np.random.default_rng(seed).integers(classes, size=500))
        result = nl.predict(dataset, noise[:labels])
        excess.append(result.estimated_accuracy - result.baseline_accuracy)
    assert np.mean(excess) < 0.02
    assert max(excess) < 0.2


def test_batches_of_folds_give_the_same_answers(monkeypatch):
    made = simulate.network(300, 1500, seed=6)
    whole = nl.predict(made.network, made.truth[:100]).probabilities
    monkeypatch.setattr(gather, "CELLS_PER_BATCH", 2000)
    np.testing.assert_allclose(nl.predict(made.network, made.truth[:100]).probabilities, whole, atol=0.02)


def test_attributes_join_the_evidence_and_a_copy_of_the_label_is_pointed_out():
    made, rng = simulate.network(600, 1800, homophily=0.34, seed=7), np.random.default_rng(0)
    people = made.labels.to_pandas()
    age = (people.label == "A") * 3 + rng.standard_normal(600)
    city = np.where((people.label == "B") == (rng.random(600) < 0.93), "Rome", "Oslo")
    attributes = pd.DataFrame({"node": people.node, "age": age.mask(rng.random(600) < 0.05), "city": city})
    result = nl.predict(made.table, made.known(0.4), attributes=attributes)
    assert result.estimated_accuracy > 0.8 > 0.5 > nl.predict(made.table, made.known(0.4)).estimated_accuracy
    assert "repeats the label" not in repr(result)
    leaky = nl.predict(made.table, made.known(0.4), attributes=attributes.assign(team=people.label.str.lower()))
    assert "'team' repeats the label" in repr(leaky)


def test_a_useless_network_does_not_blur_attributes_that_matter_only_together():
    network, rng = simulate.network(900, 2700, seed=7).network, np.random.default_rng(0)
    places = rng.uniform(0, 3, (900, 2))
    attributes = pd.DataFrame({"node": network.ids.to_pylist(), "x": places[:, 0], "y": places[:, 1]})
    chequered = nl.Labels(np.arange(900), places.astype(int).sum(axis=1) % 2, ("a", "b"))
    assert accuracy(nl.predict(network, chequered[:300], attributes=attributes), chequered) > 0.9


def test_one_telling_word_among_hundreds_is_found_and_named():
    rng = np.random.default_rng(0)
    network, row = random_network(900, rng)
    words = rng.random((900, 600)) < np.linspace(0.3, 0.1, 600)
    truth = nl.Labels(np.arange(900), words[row, 500].astype(int), ("plain", "marked"))
    result = nl.predict(network, truth[:300], attributes=words)
    assert accuracy(result, truth) > 0.99
    named = result.to_pandas().query("label == 'marked'").reason
    assert named.str.contains("has attribute 500").mean() > 0.95


def test_a_word_that_is_used_over_and_over_does_not_drown_the_rest():
    rng, topic = np.random.default_rng(0), np.arange(600) % 3
    counts = rng.poisson(np.where(np.arange(300) % 3 == topic[:, None], 0.15, 0.03))
    counts[np.arange(600), rng.integers(300, size=600)] = 60
    network, row = random_network(600, rng)
    truth = nl.Labels(np.arange(600), topic[row], ("a", "b", "c"))
    assert accuracy(nl.predict(network, truth[:30], attributes=counts), truth) > 0.68


class TestAnswers:
    made = simulate.network(800, 4000, homophily=0.65, seed=9)

    @pytest.fixture
    def result(self):
        return nl.predict(self.made.network, self.made.truth[:300])

    def test_counts_in_reasons_are_true_and_the_evidence_adds_up(self, result):
        counted = result.to_pandas().query("reason.str.match('[0-9]+ of')")
        assert len(counted) > 100
        for row in counted.head(20).itertuples():
            detail = result.explain(row.node).summary
            contacts = detail["labelled_contacts"]
            assert row.reason.startswith(f"{contacts[row.label]} of {sum(contacts.values())} labelled contacts")
            runner_up, best = sorted(detail["probabilities"].values())[-2:]
            assert sum(detail["log_odds"].values()) == pytest.approx(np.log(best / runner_up), abs=1e-3)

    def test_doubtful_nodes_can_be_left_unanswered(self, result):
        strict = nl.predict(self.made.network, self.made.truth[:300], min_confidence=0.9)
        table = strict.to_pandas()
        assert ((table.label == "") == (table.confidence < 0.9)).all()
        assert table.query("label == ''").reason.str.startswith("too doubtful").all()
        assert strict.summary["accuracy_when_answered"] > result.estimated_accuracy

    @pytest.mark.parametrize("method", ["auto", "harmonic"])
    def test_an_audit_finds_flipped_labels(self, method):
        truth = self.made.truth
        flipped = with_codes(truth, (truth.codes + (np.arange(800) < 40)) % 3)
        audit = nl.predict(self.made.network, flipped, method=method).audit().table
        assert len(audit) == 800
        assert np.isin(truth.nodes[:40], self.made.network.index_of(audit["node"][:80])).mean() >= 0.75

    def test_suggestions_are_distinct_unlabelled_and_doubtful(self, result):
        confidence = result.to_pandas().set_index("node").confidence
        suggested = result.suggest(20).to_pandas()
        assert suggested.node.nunique() == 20
        assert suggested.score.is_monotonic_decreasing
        assert confidence[suggested.node].mean() < confidence.mean() - 0.2
        assert len(result.suggest(10_000)) == 500


@settings(max_examples=25)
@given(st.integers(2, 25), st.integers(0, 50), st.integers(2, 6), st.booleans(), st.integers(0, 999))
def test_any_small_network_gets_proper_probabilities(size, edges, classes, directed, seed):
    rng = np.random.default_rng(seed)
    ends, weights = rng.integers(size, size=(2, edges)), rng.lognormal(0, 5, edges)
    network = nl.Network.from_edges(list(map(str, range(size))), *ends, weights, directed=directed)
    nodes = rng.permutation(size)[: rng.integers(2, size + 1)]
    result = nl.predict(network, nl.Labels(nodes, rng.integers(classes, size=len(nodes)), tuple("abcdef"[:classes])))
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)
    assert result.table["reason"].null_count == 0


def test_labels_in_other_components_are_never_the_reason():
    stars = [(f"{star}", f"{star}-{leaf}") for star in range(90) for leaf in range(3)]
    known = {node: "ab"[node == hub] for hub, leaf in stars[:120] for node in (hub, leaf)}
    result = nl.predict(stars, known)
    assert (result.to_pandas().label == "b").eq(~result.to_pandas().node.str.contains("-")).all()
    assert result.to_pandas().reason.str.startswith("no path leads to a labelled node; ").all()
    assert not result.to_pandas().reason.str.contains("lean|labelled contact|classes that").any()
    assert result.explain("50").summary["log_odds"].get("labels nearby", 0) == 0


def test_weights_tell_classes_apart_where_the_contacts_are_the_same():
    rng, codes = np.random.default_rng(0), np.arange(240) % 2
    source, target = np.divmod(np.arange(240 * 20), 20)
    weights = rng.lognormal(0.7 * ((codes[source] + target) % 2))
    network = nl.Network.from_edges(list(map(str, range(260))), source, 240 + target, weights)
    result = nl.predict(network, nl.Labels(np.arange(120), codes[:120], ("a", "b")))
    assert np.mean(result.probabilities[:120].argmax(axis=1) == codes[120:]) > 0.75


def test_attributes_that_count_flagged_contacts_give_those_away():
    made, rng = simulate.network(1500, 4500, shape="uniform", seed=1), np.random.default_rng(0)
    truth = nl.Labels(np.arange(1500), (rng.random(1500) < 0.3).astype(int), ("plain", "flagged"))
    flagged = made.network.adjacency @ truth.codes.astype(float) / made.network.adjacency.degrees
    attributes = {"node": made.network.ids.to_pylist(), "flagged share": flagged}
    assert accuracy(nl.predict(made.network, truth[:1000], attributes=attributes), truth) > 0.95


def test_a_reason_gives_its_number_and_what_is_usual():
    made = simulate.network(1000, 5000, classes=2, homophily=0.5, seed=2)
    degrees = made.network.adjacency.degrees
    truth = nl.Labels(np.arange(1000), (degrees > np.median(degrees)).astype(int), ("quiet", "busy"))
    result = nl.predict(made.network, truth[:300])
    cited = result.to_pandas().reason.str.extract(r"has (?:many|few) contacts \((\d+), usually ([\d.]+)\)").dropna()
    assert len(cited) > 50
    assert (cited[0].astype(int) == degrees[result.nodes[cited.index]]).all()
    assert (cited[1].astype(float) == np.median(degrees[:300])).all()
